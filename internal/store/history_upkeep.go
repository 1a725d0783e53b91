package store

import (
	"cmp"
	"context"
	"math"
	"time"
)

// PruneHistory deletes the history of each ended session that started before a time.
func (s *Store) PruneHistory(ctx context.Context, before time.Time) error {
	next := func(after historyRow) ([]historyRow, error) {
		return queryAll(ctx, s.backend, func(r *historyRow) []any { return []any{&r.state, &r.session, &r.time} }, `
			SELECT state, session, time FROM tactus_summaries WHERE (time, session) > ($1, $2) AND time < $3 AND tags & $4 = 0
			ORDER BY time, session LIMIT $5`, after.time, after.session, before.UnixMilli(), Live, rowsPerWrite)
	}
	return pages(historyRow{}, next, func(rows []historyRow) error {
		return s.write(ctx, nil, func(tx transaction, _ *keyring) error {
			for _, r := range rows {
				if err := r.deleteSession(ctx, tx); err != nil {
					return err
				}
			}
			return nil
		})
	})
}

// deleteSession deletes the summary and the events of the row's session.
func (r historyRow) deleteSession(ctx context.Context, tx transaction) error {
	return cmp.Or(tx.exec(ctx, `DELETE FROM tactus_events WHERE state = $1 AND session = $2`, r.state, r.session),
		tx.exec(ctx, `DELETE FROM tactus_summaries WHERE session = $1`, r.session))
}

func eventPages(ctx context.Context, from reader, last int64, do func([]historyRow) error) error {
	return pages(historyRow{}, func(after historyRow) ([]historyRow, error) {
		return queryAll(ctx, from, (*historyRow).fields, selectEvents+`id > $1 AND id <= $2 ORDER BY id LIMIT $3`, after.id, last, rowsPerRead)
	}, do)
}

func summaryPages(ctx context.Context, from reader, do func([]historyRow) error) error {
	return pages(historyRow{}, func(after historyRow) ([]historyRow, error) {
		return queryAll(ctx, from, (*historyRow).fields, selectSummaries+`session > $1 ORDER BY session LIMIT $2`, after.session, rowsPerRead)
	}, do)
}

// resealHistory follows resealRecords, so that the newest key opens every state's secret.
func (s *Store) resealHistory(ctx context.Context, done *keyring) error {
	reseal := func(part func(historyRow) string, update string, id func(historyRow) int64) func([]historyRow) error {
		return func(rows []historyRow) error {
			return s.write(ctx, nil, func(tx transaction, k *keyring) error {
				opener, newest := k.historyOpener(), done.historyOpener()
				for _, r := range rows {
					if c, err := newest.cipherOf(r); err == nil {
						if _, err := c.open(part(r), r.body); err == nil {
							continue
						}
					}
					c, err := opener.cipherOf(r)
					var plain []byte
					if err == nil {
						plain, err = c.open(part(r), r.body)
					}
					if err != nil {
						continue // Readers leave a damaged row out, under any key.
					}
					// A summary that was rewritten meanwhile is left alone.
					if err := tx.exec(ctx, update, c.cipher.seal(part(r), plain), id(r), r.body); err != nil {
						return err
					}
				}
				return nil
			})
		}
	}
	last, err := s.backend.lastEvent(ctx)
	if err == nil {
		err = eventPages(ctx, s.backend, last, reseal(historyRow.eventPart,
			`UPDATE tactus_events SET body = $1 WHERE id = $2 AND body = $3`, func(r historyRow) int64 { return r.id }))
	}
	if err != nil {
		return err
	}
	return summaryPages(ctx, s.backend, reseal(historyRow.summaryPart,
		`UPDATE tactus_summaries SET body = $1 WHERE session = $2 AND body = $3`, func(r historyRow) int64 { return int64(r.session) }))
}

func (sc *scanner) history(ctx context.Context) error {
	err := summaryPages(ctx, sc.from, func(rows []historyRow) error {
		opener := sc.keys.historyOpener()
		for _, r := range rows {
			if s, err := opener.summary(r); err != nil {
				sc.damaged = append(sc.damaged, DamagedRow{Kind: "summary", ID: r.session, Account: s.Account, remove: r.deleteSession})
			}
		}
		return nil
	})
	return cmp.Or(err, eventPages(ctx, sc.from, math.MaxInt64, func(rows []historyRow) error {
		opener := sc.keys.historyOpener()
		for _, r := range rows {
			r.summary = nil
			if e, err := opener.event(r); err != nil {
				sc.damaged = append(sc.damaged, DamagedRow{Kind: "event", ID: ID(r.id), Account: e.Account, remove: func(ctx context.Context, tx transaction) error {
					return tx.exec(ctx, `DELETE FROM tactus_events WHERE id = $1 AND body = $2`, r.id, r.body)
				}})
			}
		}
		return nil
	}))
}

// backupHistory is a row of the history in a backup, where it follows its state's key.
type backupHistory struct {
	State   ID
	Event   *Event
	Summary *Summary
}

func (d *dumper) history(ctx context.Context) error {
	var opener historyOpener
	dump := func(open func(historyRow) (backupHistory, error)) func([]historyRow) error {
		write := dumpPage(d, func(part *backupPart, r historyRow) error {
			h, err := open(r)
			if err == nil {
				part.History = append(part.History, h)
			}
			return err
		})
		return func(rows []historyRow) error {
			opener = d.keys.historyOpener()
			return write(rows)
		}
	}
	err := summaryPages(ctx, d.from, dump(func(r historyRow) (backupHistory, error) {
		s, err := opener.summary(r)
		s.Account = ""
		return backupHistory{State: r.state, Summary: &s}, err
	}))
	if err != nil {
		return err
	}
	return eventPages(ctx, d.from, math.MaxInt64, dump(func(r historyRow) (backupHistory, error) {
		r.summary = nil
		e, err := opener.event(r)
		e.Account = ""
		return backupHistory{State: r.state, Event: &e}, err
	}))
}

// loadHistory leaves out the rows of states that were left out.
func (l *loader) loadHistory(ctx context.Context, rows []backupHistory) (err error) {
	for _, h := range rows {
		secret, restored := l.secrets[h.State]
		switch {
		case err != nil || !restored:
		case h.Summary != nil:
			l.highest = max(l.highest, h.Summary.Session)
			err = l.keys.historyCipher("", secret).putSummary(ctx, l.tx, h.State, *h.Summary)
		case h.Event != nil:
			l.lastEvent = max(l.lastEvent, h.Event.Number)
			err = l.keys.historyCipher("", secret).putEvent(ctx, l.tx, h.State, *h.Event)
		}
	}
	return err
}

func (l *loader) markedSummaries(ctx context.Context, name string) (summaries []Summary, _ error) {
	for _, e := range l.since(name) {
		if e.Action != FraudMarked {
			continue
		}
		rows, err := queryAll(ctx, l.tx, (*historyRow).fields, selectSummaries+`session = $1`, e.Session)
		found, damage := openAll(rows, l.keys.historyOpener().summary) // There is one at most.
		if err = cmp.Or(err, damage); err != nil {
			return nil, err
		}
		summaries = append(summaries, found...)
	}
	return summaries, nil
}

// resumeEvents puts the next event's number above any that a cursor can hold, even one
// from another store that went on after the backup. The time in microseconds is, since
// no store takes a million events a second.
func (l *loader) resumeEvents(ctx context.Context) error {
	return l.tx.skipEvents(ctx, max(l.lastEvent, time.Now().UnixMicro()))
}
