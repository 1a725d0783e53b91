package store

import (
	"context"
	"encoding/hex"
	"fmt"
	"time"
)

// The history is what happened in sessions: events, which are only ever appended, and
// a summary of each session, which is rewritten. Both belong to a state and are erased
// with it. They are sealed with the data key and with the secret in the state's
// [HistoryKey] record, which also holds the name.

// Tags are bits by which the history is searched. They are not encrypted.
type Tags int64

// The two tags of a summary that the store knows. The caller may use all other bits,
// but only one from [firstClass] up.
const (
	Notable Tags = 1 << iota // such summaries are few, and have an index of their own
	Live                     // its session has not ended, so it is never pruned
)

// firstClass is the lowest bit of the tags that put a summary in a class. Classes have an index too.
const firstClass = 24

// An Event is one thing that happened in a session.
type Event struct {
	Session ID
	Time    time.Time
	Tags    Tags // of which only the lowest 31 bits can be used
	Data    []byte

	// These are set when it is read. Summary is the Data of its session's, unless that
	// was removed as damaged.
	Number  int64
	Account string
	Summary []byte
}

// A Summary stands for a whole session. Every session that has an event needs one.
type Summary struct {
	Session ID
	Started time.Time
	Tags    Tags
	Data    []byte
	Account string // set when read

	// Count names the counts to raise by one, on the day of Started. It is not stored.
	Count []string
}

// A HistoryEdit is the part of an [Edit] that adds to the history.
type HistoryEdit struct {
	Secret    []byte // the Data of the state's [HistoryKey]
	Events    []Event
	Summaries []Summary // each in the place of any that its session has
}

// NewHistoryKey returns the record that a state needs before it can have a history.
// It takes the state's own ID, so that any row of the history leads to it.
func NewHistoryKey(of Version) Record {
	secret := newKey()
	return Record{ID: of.id, Kind: HistoryKey, Data: secret[:]}
}

// A historyRow is a row of either table. A summary's has the id zero.
type historyRow struct {
	id             int64
	state, session ID
	time           int64 // in Unix milliseconds
	tags           Tags
	body           []byte

	// The bodies of its state's key and of an event's summary. Only reads set them.
	key, summary []byte
}

func (r *historyRow) fields() []any {
	return []any{&r.id, &r.state, &r.session, &r.time, &r.tags, &r.body, &r.key, &r.summary}
}

// Each query brings along all that opening its rows takes, so that it sees an
// erasure wholly or not at all.
const (
	keyOfRow     = `(SELECT body FROM tactus_records WHERE id = h.state)`
	selectEvents = `SELECT id, state, session, time, tags, body, ` + keyOfRow +
		`, (SELECT body FROM tactus_summaries WHERE session = h.session) FROM tactus_events h WHERE `
	selectSummaries = `SELECT 0, state, session, time, tags, body, ` + keyOfRow + `, NULL FROM tactus_summaries h WHERE `
)

// A historyCipher seals the history of one state.
type historyCipher struct {
	account string
	cipher  rowCipher
}

func (k *keyring) historyCipher(account string, secret []byte) historyCipher {
	return historyCipher{account, newRowCipher("history "+hex.EncodeToString(secret), k.rows...)}
}

// These are authenticated with the ciphertext. Stored rows depend on their exact wording.

func (r historyRow) eventPart() string {
	return fmt.Sprintf("event (session %d, time %d, tags %d)", r.session, r.time, r.tags)
}
func (r historyRow) summaryPart() string { return fmt.Sprintf("summary (session %d)", r.session) }

// open keeps the cipher's name, which holds the secret, out of its error.
func (c historyCipher) open(part string, sealed []byte) ([]byte, error) {
	plain, err := c.cipher.open(part, sealed)
	if err != nil {
		return nil, fmt.Errorf("%w: the history's %s does not decrypt", ErrDamaged, part)
	}
	return plain, nil
}

// putEvent numbers the event, unless it has a number.
func (c historyCipher) putEvent(ctx context.Context, tx transaction, state ID, e Event) error {
	r := historyRow{session: e.Session, time: e.Time.UnixMilli(), tags: e.Tags}
	args := []any{int64(state), int64(r.session), r.time, int64(r.tags), c.cipher.seal(r.eventPart(), e.Data)}
	if e.Number == 0 {
		return tx.exec(ctx, `INSERT INTO tactus_events (state, session, time, tags, body) VALUES ($1, $2, $3, $4, $5)`, args...)
	}
	return tx.exec(ctx, `INSERT INTO tactus_events VALUES ($6, $1, $2, $3, $4, $5)`, append(args, e.Number)...)
}

func (c historyCipher) putSummary(ctx context.Context, tx transaction, state ID, s Summary) error {
	body := c.cipher.seal(historyRow{session: s.Session}.summaryPart(), s.Data)
	return tx.exec(ctx, `INSERT INTO tactus_summaries VALUES ($1, $2, $3, $4, $5) ON CONFLICT (session) DO UPDATE SET tags = $4, body = $5`,
		int64(s.Session), int64(state), s.Started.UnixMilli(), int64(s.Tags), body)
}

func (k *keyring) putHistory(ctx context.Context, tx transaction, state ID, h HistoryEdit) error {
	if len(h.Events)+len(h.Summaries) == 0 {
		return nil
	}
	c := k.historyCipher("", h.Secret)
	for _, s := range h.Summaries {
		if err := c.putSummary(ctx, tx, state, s); err != nil {
			return err
		}
		for _, name := range s.Count {
			if err := tx.count(ctx, countRow{dayOf(s.Started), name, 1}); err != nil {
				return err
			}
		}
	}
	for _, e := range h.Events {
		if err := c.putEvent(ctx, tx, state, e); err != nil {
			return err
		}
	}
	return nil
}

// A historyOpener opens one page of rows, and each state's key only once.
type historyOpener struct {
	keys    *keyring
	ciphers map[ID]historyCipher
}

func (k *keyring) historyOpener() historyOpener { return historyOpener{k, map[ID]historyCipher{}} }

func (o historyOpener) cipherOf(r historyRow) (historyCipher, error) {
	if c, known := o.ciphers[r.state]; known {
		return c, nil
	}
	key, err := o.keys.openRecord(recordRow{id: r.state, state: r.state, kind: HistoryKey, body: r.key})
	if err != nil {
		return historyCipher{}, err
	}
	o.ciphers[r.state] = o.keys.historyCipher(key.Account, key.Data)
	return o.ciphers[r.state], nil
}

func (o historyOpener) event(r historyRow) (Event, error) {
	c, err := o.cipherOf(r)
	e := Event{Session: r.session, Time: time.UnixMilli(r.time).UTC(), Tags: r.tags, Number: r.id, Account: c.account}
	if err == nil {
		e.Data, err = c.open(r.eventPart(), r.body)
	}
	if err == nil && r.summary != nil {
		e.Summary, err = c.open(r.summaryPart(), r.summary)
	}
	return e, err
}

func (o historyOpener) summary(r historyRow) (Summary, error) {
	c, err := o.cipherOf(r)
	s := Summary{Session: r.session, Started: time.UnixMilli(r.time).UTC(), Tags: r.tags, Account: c.account}
	if err == nil {
		s.Data, err = c.open(r.summaryPart(), r.body)
	}
	return s, err
}
