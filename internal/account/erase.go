package account

import (
	"context"
	"errors"
	"time"

	"github.com/tactus-auth/tactus/internal/history"
	"github.com/tactus-auth/tactus/internal/store"
)

// RemoveDevice forgets a device. The sessions that were adding to it lose their
// trust, or they would bring it back.
func (s *Service) RemoveDevice(ctx context.Context, name string, id int) error {
	if _, err := s.load(ctx, name); err != nil {
		return err
	}
	return s.update(ctx, name, func(tx *transaction) error {
		if !tx.removeDevice(id) {
			return s.About(name, notFound("it has no device %d", id))
		}
		tx.edit.Log, tx.edit.Item.Device = store.DeviceRemoved, id
		return nil
	})
}

// removeDevice reports whether the profile had the device.
func (tx *transaction) removeDevice(id int) bool {
	tx.flush(nil)
	p := tx.editProfile()
	for _, live := range tx.sessions {
		for _, v := range live.Visitors {
			if p.Updates(sourceOf(live.id, v), id) {
				v.StopLearning()
				tx.save(live)
			}
		}
	}
	return p.Remove(id)
}

// Erase removes all that is kept under a name, from the store and from memory.
func (s *Service) Erase(ctx context.Context, name string) error {
	err := s.Store.Erase(ctx, name)
	s.states.evict(func(cached string, _ time.Time) bool { return cached == name })
	if err == nil {
		err = s.Search.ForgetErased(ctx)
	}
	return s.About(name, err)
}

// Sweep ends the sessions that have expired, and returns how many. It goes on past
// one that fails, unless the store itself is failing.
func (s *Service) Sweep(ctx context.Context) (ended int, _ error) {
	now := s.now()
	defer s.states.evict(func(_ string, used time.Time) bool { return now.Sub(used) > cachedFor })
	err := s.Store.EachDue(ctx, store.Session, now, func(r store.Record) error {
		var expired bool
		err := s.update(ctx, r.Account, func(tx *transaction) error {
			live := tx.find(r.ID)
			if expired = live != nil && tx.expired(live); expired {
				tx.end(live, history.Expired)
			} else if live != nil {
				tx.schedule(live)
			}
			return nil
		})
		if expired && err == nil {
			ended++
		}
		return err
	})
	if errors.Is(err, store.ErrUnavailable) {
		return ended, err
	}
	return ended, errors.Join(err, s.Search.ForgetErased(ctx))
}
