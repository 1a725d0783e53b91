package store

import (
	"context"
	"time"

	"golang.org/x/sync/semaphore"
)

// A reservation spares most new records a write of their own. It is given up
// after a while, so that the IDs of all processes rise roughly with time.
const (
	idsPerReservation = 1024
	reservationLasts  = 10 * time.Second
)

// An idRange holds the IDs that this process has reserved and not yet used.
type idRange struct {
	turn       *semaphore.Weighted // a lock whose wait has an end, as it is held over a write
	used, last ID
	reserved   time.Time
}

func newIDRange() idRange { return idRange{turn: semaphore.NewWeighted(1)} }

// NewID returns an ID that no record has ever had. Those of one process rise.
func (s *Store) NewID(ctx context.Context) (ID, error) {
	if err := s.ids.turn.Acquire(ctx, 1); err != nil {
		return 0, unavailable(err)
	}
	defer s.ids.turn.Release(1)
	if now := time.Now(); s.ids.used == s.ids.last || now.Sub(s.ids.reserved) > reservationLasts {
		var last ID
		err := s.write(ctx, nil, func(tx transaction, _ *keyring) (err error) {
			// Starting from the time keeps two copies of a store from reserving the
			// same IDs, which a restore of one over the other would mix up.
			last, err = tx.reserveIDs(ctx, ID(now.UnixMicro()), idsPerReservation)
			return err
		})
		if err != nil {
			return 0, err
		}
		s.ids.used, s.ids.last, s.ids.reserved = last-idsPerReservation, last, now
	}
	s.ids.used++
	return s.ids.used, nil
}
