package account

import (
	"context"
	"slices"

	"github.com/tactus-auth/tactus/internal/decide"
	"github.com/tactus-auth/tactus/internal/evidence"
	"github.com/tactus-auth/tactus/internal/history"
	"github.com/tactus-auth/tactus/internal/session"
	"github.com/tactus-auth/tactus/internal/store"
)

// Restore is [store.Restore] that also repeats the removals of devices, the rejects and
// the marks of fraud since the backup, and leaves no session trusted or allowed. The channels and the model
// are as in [Config].
func Restore(ctx context.Context, channels evidence.Channels, model string, into store.Options, b *store.Backup, o store.RestoreOptions) (store.Restoration, error) {
	s := &Service{Config: Config{
		Channels: channels, Model: model, Policy: session.Policy{Fresh: decide.DefaultFresh},
		Now: b.Taken, About: func(_ string, err error) error { return err },
	}}
	o.Amend = func(a store.Account, stored store.State, since []store.Entry) (store.Edit, []store.Entry, error) {
		st, err := s.decodeRecords(a.Name, stored)
		if err != nil {
			return store.Edit{}, nil, err
		}
		st.validated = true
		tx := &transaction{state: st, service: s, ctx: ctx, now: s.now(), account: &a, detached: true}
		repeated := tx.amendRestored(since, stored.Summaries)
		tx.encode()
		return tx.edit, repeated, tx.err
	}
	return store.Restore(ctx, into, b, o)
}

// amendRestored returns the entries that found something to remove or reject.
func (tx *transaction) amendRestored(since []store.Entry, marked []store.Summary) (repeated []store.Entry) {
	// A device that was removed may have been made later, from input that a session holds.
	learn := !slices.ContainsFunc(since, func(e store.Entry) bool { return e.Action == store.DeviceRemoved })
	for _, live := range tx.sessions {
		live.ForgetEvidence(tx.env(live), learn)
		tx.save(live)
	}
	for _, e := range since {
		if live := tx.find(e.Session); live != nil && !live.Rejected && e.Action == store.Rejected {
			live.Reject(tx.env(live))
			repeated = append(repeated, e)
		}
		if i := slices.IndexFunc(marked, func(s store.Summary) bool { return s.Session == e.Session }); i >= 0 && e.Action == store.FraudMarked {
			summary, err := history.ParseSummary(marked[i].Data)
			if tx.fail(err); err == nil && tx.markFraud(e.Session, summary, e.Actor) {
				repeated = append(repeated, e)
			}
		}
	}
	for _, e := range since {
		if e.Device != 0 && tx.readProfile().Remove(e.Device) {
			tx.editProfile()
			repeated = append(repeated, e)
		}
	}
	return repeated
}
