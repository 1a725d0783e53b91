package account

import (
	"context"

	"github.com/tactus-auth/tactus/internal/decide"
	"github.com/tactus-auth/tactus/internal/history"
	"github.com/tactus-auth/tactus/internal/store"
)

// EndByAdmin is [Service.EndSession] for someone other than the site, and is logged.
func (s *Service) EndByAdmin(ctx context.Context, id string) error {
	return s.withID(ctx, id, func(tx *transaction, live *liveSession) error {
		tx.end(live, history.EndedByAdmin)
		tx.edit.Log, tx.edit.Item.Session = store.SessionEnded, live.id
		return nil
	})
}

// MarkFraud ends a session if it is live, and makes the profile forget all that it
// learnt from it. Doing so again changes nothing.
func (s *Service) MarkFraud(ctx context.Context, id string) error {
	summary, err := s.Summary(ctx, id)
	if err != nil {
		return err
	}
	return s.update(ctx, summary.Account, func(tx *transaction) error {
		// Only a summary that is read after the state can be written on top of it.
		tx.fail(tx.awaitLast(ctx))
		summary, err := s.Summary(ctx, id)
		if err == nil && tx.err == nil && tx.markFraud(summary.record, summary.Summary, store.ActorOf(ctx)) {
			tx.edit.Log, tx.edit.Item.Session = store.FraudMarked, summary.record
		}
		return err
	})
}

// markFraud reports whether the session was not marked before.
func (tx *transaction) markFraud(session store.ID, summary history.Summary, actor string) bool {
	if summary.Marks.Has(history.Fraudulent) {
		return false
	}
	if live := tx.find(session); live != nil {
		live.Abandon(tx.env(live))
		summary = tx.end(live, history.EndedByAdmin)
	}
	tx.forget(summary.Learnt)

	e := history.Event{Type: history.Fraud, Time: tx.now, Result: decide.Abstain(summary.Verdict), Action: "deny", Browser: summary.Browser, Flagged: true, Actor: actor}
	e.Keystrokes = summary.Keystrokes
	before := summary.Marks
	summary.Note(e)
	summary.Learnt, summary.Last = nil, tx.now
	tx.putSummary(session, summary, before)
	tx.putEvent(session, e.Tags(), e.Bytes())
	return true
}

// forget takes some input out of the profile, with any device that it made.
func (tx *transaction) forget(spans []history.Span) {
	for _, span := range spans {
		if span.MadeDevice() {
			tx.removeDevice(span.Device)
		} else {
			tx.editProfile().Forget(span)
		}
	}
}
