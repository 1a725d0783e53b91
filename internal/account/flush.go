package account

import (
	"context"
	"math"

	"github.com/tactus-auth/tactus/internal/session"
	"github.com/tactus-auth/tactus/internal/store"
)

// Rewriting a profile is costly, so a trusted session's latest input reaches it
// only when something is about to read it.

// flush brings the profile up to date with the sessions that started before one,
// or with all of them if that is nil.
func (tx *transaction) flush(before *liveSession) {
	for _, s := range tx.sessions {
		if s == before {
			return
		}
		if s.Dirty() {
			s.Flush(tx.env(s))
			tx.save(s)
		}
	}
}

func (s *Service) flush(ctx context.Context, name string) error {
	return s.updateIfUsed(ctx, name, func(tx *transaction) { tx.flush(nil) })
}

// flushAll flushes every account. It reads all live sessions.
func (s *Service) flushAll(ctx context.Context) error {
	return s.eachRecord(ctx, store.Session, func(r store.Record) error {
		live, err := session.Decode(s.Channels, r.Data, nil)
		if err == nil && live.Dirty() {
			err = s.Store.SkipDamage(s.flush(ctx, r.Account))
		}
		return s.About(r.Account, err)
	})
}

func (s *Service) eachRecord(ctx context.Context, kind store.Kind, do func(store.Record) error) error {
	const perRead = 64
	for before := store.ID(math.MaxInt64); ; {
		records, err := s.Store.Records(ctx, kind, before, perRead)
		if len(records) == 0 {
			return err
		}
		for _, r := range records {
			if err := do(r); err != nil {
				return err
			}
			before = r.ID
		}
	}
}
