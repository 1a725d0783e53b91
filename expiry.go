package tactus

import (
	"context"
	"errors"
	"time"

	"github.com/tactus-auth/tactus/internal/admin"
	"github.com/tactus-auth/tactus/internal/store"
)

// Sweep ends the sessions that have expired, and returns how many. They stop
// working without it, but their timings stay. It also forgets the accounts that
// other processes have erased. Call it every minute or so.
func (e *Engine) Sweep(ctx context.Context) (ended int, err error) {
	now := e.now()
	defer e.dossiers.evict(func(_ string, used time.Time) bool { return now.Sub(used) > cachedFor })
	err = e.eachDue(ctx, store.Session, now, func(r store.Record) error {
		expired, err := e.sweepSession(ctx, r)
		if expired && err == nil {
			ended++
		}
		return err
	})
	return ended, errors.Join(err, admin.Of(e).Sweep(ctx), e.search.ForgetErased(ctx))
}

// eachDue goes on past a record that fails, unless the store itself is failing.
func (e *Engine) eachDue(ctx context.Context, kind store.Kind, now time.Time, do func(store.Record) error) (failures error) {
	const perClaim, lease = 64, time.Minute
	for {
		due, err := e.store.Claim(ctx, kind, now, now.Add(lease), perClaim)
		if len(due) == 0 {
			return errors.Join(failures, err)
		}
		for _, r := range due {
			if err = do(r); errors.Is(err, ErrUnavailable) {
				return err
			}
			failures = errors.Join(failures, err)
		}
	}
}

func (e *Engine) sweepSession(ctx context.Context, r store.Record) (expired bool, err error) {
	err = e.update(ctx, r.Account, func(c *change) error {
		s := c.find(r.ID)
		if expired = s != nil && c.expired(s); expired {
			c.end(s)
		} else if s != nil {
			c.schedule(s)
		}
		return nil
	})
	return expired, err
}

// Expire applies Policy.Retention and Policy.LogRetention, and returns how many
// accounts it erased. With a Retention it reads the whole store, so call it daily.
func (e *Engine) Expire(ctx context.Context) (erased int, err error) {
	now := e.now()
	if e.policy.Retention > 0 {
		erased, err = e.store.EraseUnused(ctx, now.Add(-e.policy.Retention))
	}
	if erased > 0 {
		err = errors.Join(err, e.search.ForgetErased(ctx))
	}
	return erased, errors.Join(err, e.store.PruneLog(ctx, now.Add(-e.policy.LogRetention)))
}
