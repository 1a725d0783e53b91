package account

import (
	"slices"
	"time"

	"github.com/tactus-auth/tactus/internal/history"
	"github.com/tactus-auth/tactus/internal/session"
	"github.com/tactus-auth/tactus/internal/store"
)

// CountOf returns the name of the store's daily count of the sessions that have a mark.
// A session counts on the day that it started, whenever it gets the mark.
func CountOf(m history.Mark) string { return "sessions " + string(m) }

// event returns one of a type, for a session that has a status.
func (tx *transaction) event(t history.Type, s Status) history.Event {
	return history.Event{
		Type: t, Time: tx.now, Result: s.Result, Action: string(s.Action), Observed: tx.service.Observe,
		Visitor: s.Visitor, Browser: s.Browser, Evidence: s.Evidence, Vouched: s.Vouched, Trusted: s.Trusted, Flagged: s.Flagged,
	}
}

// record adds an event of a live session to the history, and to the outbox if it is wanted there.
func (tx *transaction) record(s *liveSession, status Status, e history.Event) {
	before := s.Notes.Marks
	if before == 0 && e.Type != history.Start { // The version that started it kept no history, but had counted it.
		if before = history.SetOf(history.Live, history.Started); s.Challenged {
			before |= history.SetOf(history.Challenged)
		}
	}
	unlisted := s.Notes.Marks != before
	if s.Notes.Marks = before; s.Notes.Note(e) || unlisted {
		tx.putSummary(s.id, tx.summary(s, status), before)
		s.Challenged = s.Notes.Marks.Has(history.Challenged)
		tx.save(s)
	}
	tx.putEvent(s.id, e.Tags(), e.Bytes())
	if status.Challenged = s.Challenged; e.Type != history.Verdict {
		tx.notify(s, status, e)
	}
}

func (tx *transaction) summary(s *liveSession, status Status) history.Summary {
	summary := history.Summary{Notes: s.Notes, ID: s.ID, Started: s.Started, Verdict: s.Reported, Keystrokes: s.Keystrokes(), Browser: status.Browser}
	if !s.Notes.Marks.Has(history.Live) {
		summary.Ended, summary.Last = slices.MinFunc([]time.Time{tx.now, status.Expires}, time.Time.Compare), tx.now
	}
	return summary
}

func (tx *transaction) notify(s *liveSession, status Status, e history.Event) {
	if slices.Contains(tx.service.Notify, e.Type) {
		message, err := tx.service.Message(tx.newID(), s.Reported, status, e)
		tx.fail(err)
		tx.edit.Put = append(tx.edit.Put, message)
	}
}

// report saves a session that was used, and records any change of its verdict.
func (tx *transaction) report(s *liveSession) {
	s.Used = tx.now
	tx.save(s)
	tx.putWindows(s, false)
	status := tx.status(s, session.Query{})
	changed := status.Verdict != s.Reported
	if !changed && history.AlarmsOf(status.Result)&^s.Notes.Marks == 0 {
		return
	}
	e := tx.event(history.Verdict, status)
	if at, ok := s.ChangedAt(status.Verdict, tx.now); ok && changed {
		e.Keystrokes = at // which may be well before the end of a long batch
	}
	if changed {
		tx.notify(s, status, e)
	}
	s.Reported = status.Verdict
	tx.record(s, status, e)
}

func (tx *transaction) putWindows(s *liveSession, all bool) {
	for _, run := range s.Archive(all) {
		tx.putEvent(s.id, history.WindowsTag, history.WindowBytes(run, tx.now))
	}
}

func (tx *transaction) putEvent(session store.ID, tags int64, data []byte) {
	h := tx.editHistory()
	h.Events = append(h.Events, store.Event{Session: session, Time: tx.now, Tags: store.Tags(tags), Data: data})
}

// putSummary also counts the marks that the session did not have before.
func (tx *transaction) putSummary(session store.ID, s history.Summary, before history.Marks) {
	h := tx.editHistory()
	row := store.Summary{Session: session, Started: s.Started, Tags: store.Tags(s.Marks), Data: s.Bytes()}
	for _, m := range (s.Marks &^ before &^ history.SetOf(history.Live)).List() {
		row.Count = append(row.Count, CountOf(m))
	}
	h.Summaries = append(h.Summaries, row)
}

func (tx *transaction) editHistory() *store.HistoryEdit {
	if tx.historySecret == nil {
		tx.needState()
		key := store.NewHistoryKey(tx.version)
		tx.historySecret, tx.edit.Put = key.Data, append(tx.edit.Put, key)
	}
	tx.edit.History.Secret = tx.historySecret
	return &tx.edit.History
}
