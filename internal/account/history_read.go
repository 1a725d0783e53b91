package account

import (
	"context"
	"crypto/subtle"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/tactus-auth/tactus/internal/history"
	"github.com/tactus-auth/tactus/internal/session"
	"github.com/tactus-auth/tactus/internal/store"
)

// An Event is one that was read from the history.
type Event struct {
	history.Event
	Number           int64
	Account, Session string
}

// Events returns a page of the events that a query picks, which never include windows.
func (s *Service) Events(ctx context.Context, q store.EventQuery) ([]Event, store.EventPage, error) {
	q.Tags = append(slices.Clip(q.Tags), store.Tags(history.TypeTags(history.Types...)))
	page, err := s.Store.Events(ctx, q)
	if err != nil {
		return nil, page, err
	}
	events := make([]Event, 0, len(page.Events))
	for _, stored := range page.Events {
		e, err := history.ParseEvent(stored.Data, stored.Time)
		var summary history.Summary
		if err == nil && stored.Summary != nil {
			summary, err = history.ParseSummary(stored.Summary)
		}
		if err != nil {
			return nil, page, err
		}
		events = append(events, Event{e, stored.Number, stored.Account, summary.ID})
	}
	return events, page, nil
}

// A Summary is one that was read from the history.
type Summary struct {
	history.Summary
	Account string
	record  store.ID
}

// Filter picks the session's events.
func (s Summary) Filter() store.HistoryFilter {
	f := store.HistoryFilter{Account: s.Account, Session: s.record, Since: s.Started.Add(-time.Hour)} // Replicas' clocks can differ.
	if !s.Last.IsZero() {
		f.Until = s.Last.Add(time.Hour)
	}
	return f
}

// Summaries returns a page of sessions, live or ended. Next is zero after the last.
func (s *Service) Summaries(ctx context.Context, q store.SummaryQuery) (_ []Summary, next store.SummaryCursor, _ error) {
	stored, next, err := s.Store.Summaries(ctx, q)
	summaries := make([]Summary, len(stored))
	for i, row := range stored {
		summary, parseErr := history.ParseSummary(row.Data)
		summaries[i], err = Summary{summary, row.Account, row.Session}, errors.Join(err, parseErr)
	}
	return summaries, next, err
}

// Summary returns that of the session that has an ID, or [ErrNoSession].
func (s *Service) Summary(ctx context.Context, id string) (Summary, error) {
	record := s.Store.Locate(ctx, id)
	if record == 0 {
		return Summary{}, ErrNoSession
	}
	found, _, err := s.Summaries(ctx, store.SummaryQuery{HistoryFilter: store.HistoryFilter{Session: record}, Limit: 1})
	if err != nil {
		return Summary{}, err
	}
	if len(found) == 0 || subtle.ConstantTimeCompare([]byte(found[0].ID), []byte(id)) != 1 {
		return Summary{}, ErrNoSession
	}
	return found[0], nil
}

// Status returns that of a live session, and changes nothing.
func (s *Service) Status(ctx context.Context, id string) (Status, error) {
	return s.withStatus(ctx, id, func(*transaction, *liveSession) error { return nil })
}

// Windows returns all that are kept of a session, live or ended, oldest first.
func (s *Service) Windows(ctx context.Context, id string) ([]history.Window, error) {
	var latest []history.Window
	var summary Summary
	archived := math.MaxInt
	err := s.withRecord(ctx, s.Store.Locate(ctx, id), func(tx *transaction, live *liveSession) error {
		if subtle.ConstantTimeCompare([]byte(live.ID), []byte(id)) != 1 {
			return ErrNoSession
		}
		latest, archived = live.Unarchived(), live.Archived
		summary = Summary{history.Summary{Started: live.Started}, tx.name, live.id}
		return nil
	})
	if errors.Is(err, ErrNoSession) {
		latest, archived = nil, math.MaxInt
		summary, err = s.Summary(ctx, id)
	}
	if err != nil || archived == 0 {
		return latest, err
	}
	q := store.EventQuery{HistoryFilter: summary.Filter(), Limit: session.MaxArchived}
	q.Tags = []store.Tags{history.WindowsTag}
	page, err := s.Store.Events(ctx, q)
	var windows []history.Window
	for _, stored := range page.Events {
		run, parseErr := history.ParseWindows(stored.Data, stored.Time)
		windows, err = append(windows, run...), errors.Join(err, parseErr)
	}
	// Any that were archived after the session was read are among its latest.
	return append(windows[:min(archived, len(windows))], latest...), err
}
