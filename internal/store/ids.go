package store

import (
	"context"
	"sync"
	"time"
)

// A reservation spares most new records a write of their own. It is given up
// after a while, so that the IDs of all processes rise roughly with time.
const (
	idsPerReservation = 1024
	reservationLasts  = 10 * time.Second
)

// An idRange holds the IDs that this process has reserved and not yet used.
type idRange struct {
	mu         sync.Mutex
	used, last ID
	reserved   time.Time
}

// NewID returns an ID that no record has ever had. Those of one process rise.
func (s *Store) NewID(ctx context.Context) (ID, error) {
	s.ids.mu.Lock()
	defer s.ids.mu.Unlock()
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
