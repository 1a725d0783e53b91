package store

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strings"
	"time"
)

// A HistoryFilter picks events or summaries. Its zero value picks all.
type HistoryFilter struct {
	Account      string
	Session      ID
	Since, Until time.Time // from the first, and before the second
	Tags         []Tags    // a row must have at least one of the bits of each
}

// conditions builds the WHERE clause of a query. Only those that apply are in its text,
// since a plan is kept for each text.
type conditions struct {
	terms []string
	args  []any
}

// add takes a term with a %s for each argument.
func (c *conditions) add(term string, args ...int64) {
	places := make([]any, len(args))
	for i, arg := range args {
		c.args = append(c.args, arg)
		places[i] = fmt.Sprint("$", len(c.args))
	}
	c.terms = append(c.terms, fmt.Sprintf(term, places...))
}

func (c conditions) rows(ctx context.Context, from reader, selection, order string, limit int) ([]historyRow, error) {
	query := fmt.Sprintf("%s%s ORDER BY %s LIMIT $%d", selection, strings.Join(c.terms, " AND "), order, len(c.args)+1)
	return queryAll(ctx, from, (*historyRow).fields, query, append(c.args, limit)...)
}

// stateOf returns the ID of the filter's account, and whether it can pick anything.
func (s *Store) stateOf(ctx context.Context, f HistoryFilter) (_ ID, exists bool, _ error) {
	if f.Account == "" {
		return 0, true, nil
	}
	version, err := s.Version(ctx, f.Account)
	return version.id, version.id != 0, err
}

// column returns how to name an indexed column in a query that may be for one state.
func (s *Store) column(name string, state ID) string {
	if state == 0 {
		return name
	}
	return s.backend.withinState(name)
}

// conditions takes the expression for a row's time.
func (f HistoryFilter) conditions(state ID, time string) (c conditions) {
	if state != 0 {
		c.add("state = %s", int64(state))
	}
	if f.Session != 0 {
		c.add("session = %s", int64(f.Session))
	}
	if !f.Since.IsZero() {
		c.add(time+" >= %s", ceilMilli(f.Since))
	}
	if !f.Until.IsZero() {
		c.add(time+" < %s", ceilMilli(f.Until))
	}
	for _, tags := range f.Tags {
		c.add("tags & CAST(%s AS bigint) != 0", int64(tags))
	}
	return c
}

func ceilMilli(t time.Time) int64 { return t.Add(time.Millisecond - 1).UnixMilli() }

// readHistory returns the rows that read does, and what open makes of those that are
// intact, since one bad row must not stop a reader for good.
func readHistory[T any](ctx context.Context, s *Store, read func() ([]historyRow, error), open func(historyOpener, historyRow) (T, error)) (rows []historyRow, _ []T, _ error) {
	opened, err := readIntact(ctx, s, func(k *keyring) (opened []T, damage error) {
		if rows, damage = read(); damage != nil {
			return nil, damage
		}
		opener := k.historyOpener()
		for _, r := range rows {
			item, err := open(opener, r)
			if damage = cmp.Or(damage, err); err == nil {
				opened = append(opened, item)
			}
		}
		return opened, damage
	})
	return rows, opened, err
}

// An EventQuery asks for one page of events, in the order of their numbers.
type EventQuery struct {
	HistoryFilter
	Cursor    int64 // zero, or the Next of the page before
	Backwards bool
	Limit     int
}

// An EventPage is the answer.
type EventPage struct {
	Events []Event

	// Next is the cursor that continues without a gap or a repeat, now or at any later
	// time. More says that the page is full.
	Next int64
	More bool
}

const (
	// maxClockSkew is how far the times of events may be out of the order of their numbers.
	maxClockSkew = time.Hour

	// numbersPerScan keeps each read short when few events match.
	numbersPerScan = 200_000
)

// Events returns a page of events. It has every one that was committed before the call.
func (s *Store) Events(ctx context.Context, q EventQuery) (page EventPage, _ error) {
	last, err := s.backend.lastEvent(ctx)
	if err != nil {
		return page, err
	}
	low, high := q.Cursor, last // of the numbers still to be read: above the first, and up to the second
	if page.Next = max(q.Cursor, last); q.Backwards {
		if low, page.Next = 0, 1; q.Cursor != 0 {
			high = min(high, q.Cursor-1)
		}
	}
	state, exists, err := s.stateOf(ctx, q.HistoryFilter)
	if err == nil && !q.Since.IsZero() {
		low, err = s.lastEventBefore(ctx, q.Since.Add(-maxClockSkew), low, high)
	}
	if err == nil && !q.Until.IsZero() {
		high, err = s.lastEventBefore(ctx, q.Until.Add(maxClockSkew), low, high)
	}
	for err == nil && exists && low < high && !page.More {
		low, high, err = s.scanEvents(ctx, q, state, low, high, &page)
	}
	return page, err
}

// scanEvents adds to a page from one end of a range of numbers, and returns the rest of the range.
func (s *Store) scanEvents(ctx context.Context, q EventQuery, state ID, low, high int64, page *EventPage) (int64, int64, error) {
	id, from, to := s.column("id", state), low, high
	order := id
	if q.Backwards {
		order += " DESC"
	}
	if state == 0 { // An account has an index.
		first, err := queryAll(ctx, s.backend, oneColumn[int64], `SELECT id FROM tactus_events WHERE id > $1 AND id <= $2 ORDER BY `+order+` LIMIT 1`, low, high)
		if len(first) == 0 {
			return 0, 0, err
		}
		from, to = max(low, first[0]-numbersPerScan), min(high, first[0]+numbersPerScan)
	}
	where, wanted := q.conditions(state, "time"), q.Limit-len(page.Events)
	where.add(id+" > %s AND "+id+" <= %s", from, to)
	rows, events, err := readHistory(ctx, s, func() ([]historyRow, error) {
		return where.rows(ctx, s.backend, selectEvents, order, wanted)
	}, historyOpener.event)
	if page.Events = append(page.Events, events...); len(rows) == wanted {
		page.Next, page.More = rows[wanted-1].id, true
	}
	if q.Backwards {
		return low, from, err
	}
	return to, high, err
}

// lastEventBefore searches a range of numbers for the last event before a time, or
// else returns low. That spares each event an entry in an index of times.
func (s *Store) lastEventBefore(ctx context.Context, t time.Time, low, high int64) (int64, error) {
	for low < high {
		middle := low + (high-low)/2
		next, err := queryAll(ctx, s.backend, func(r *historyRow) []any { return []any{&r.id, &r.time} },
			`SELECT id, time FROM tactus_events WHERE id > $1 AND id <= $2 ORDER BY id LIMIT 1`, middle, high)
		switch {
		case err != nil:
			return 0, err
		case len(next) > 0 && next[0].time < t.UnixMilli():
			low = next[0].id
		default:
			high = middle
		}
	}
	return low, nil
}

// A SummaryQuery asks for one page of summaries, the latest start first.
type SummaryQuery struct {
	HistoryFilter
	After SummaryCursor // zero, or the next of the page before
	Limit int
}

// A SummaryCursor is a place in the order of summaries.
type SummaryCursor struct {
	Started int64 // in Unix milliseconds
	Session ID
}

// Summaries returns a page of those that are not damaged. Next is zero after the last page.
func (s *Store) Summaries(ctx context.Context, q SummaryQuery) (_ []Summary, next SummaryCursor, _ error) {
	state, exists, err := s.stateOf(ctx, q.HistoryFilter)
	if err != nil || !exists {
		return nil, next, err
	}
	if q.After == (SummaryCursor{}) {
		q.After.Started = math.MaxInt64
	}
	started := s.column("time", state)
	where := q.conditions(state, started)
	where.add("("+started+", session) < (%s, %s)", q.After.Started, int64(q.After.Session))
	for _, tags := range q.Tags { // A partial index is used only if the query repeats its condition.
		if tags == Notable {
			where.add("tags & 1 != 0")
		} else if tags >= 1<<firstClass && tags&(tags-1) == 0 {
			where.add("tags >> 24 != 0 AND tags >> 24 = %s", int64(tags>>firstClass))
		}
	}
	rows, summaries, err := readHistory(ctx, s, func() ([]historyRow, error) {
		rows, err := where.rows(ctx, s.backend, selectSummaries, started+" DESC, session DESC", q.Limit+1)
		if len(rows) > q.Limit {
			rows, next = rows[:q.Limit], SummaryCursor{rows[q.Limit-1].time, rows[q.Limit-1].session}
		}
		return rows, err
	}, historyOpener.summary)
	if err == nil && q.Session != 0 && len(summaries) < len(rows) {
		err = fmt.Errorf("%w: the summary of session %d does not decrypt", ErrDamaged, q.Session)
	}
	return summaries, next, err
}
