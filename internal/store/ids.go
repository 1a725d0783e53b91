package store

import (
	"context"
	"time"

	"golang.org/x/sync/semaphore"
)

// IDs are reserved in ranges, so that most new records need no extra write. A range
// expires, so that IDs from different processes are roughly in order of time.
const (
	idsPerReservation = 1024
	reservationTTL    = 10 * time.Second
)

// idLimit is above every ID for centuries, since IDs follow the time in microseconds.
// Other keys than its own turn a handle into a number above it, but for one in a thousand.
const idLimit = 1 << 54

// An idRange holds the IDs that this process has reserved and not yet used.
type idRange struct {
	lock       *semaphore.Weighted // held during a write, so a context must be able to end the wait for it
	used, last ID
	reserved   time.Time
}

func newIDRange() idRange { return idRange{lock: semaphore.NewWeighted(1)} }

// NewID returns an ID that no record has ever had. Within one process, each is
// higher than the last.
func (s *Store) NewID(ctx context.Context) (ID, error) {
	if err := s.ids.lock.Acquire(ctx, 1); err != nil {
		return 0, unavailable(err)
	}
	defer s.ids.lock.Release(1)
	if now := time.Now(); s.ids.used == s.ids.last || now.Sub(s.ids.reserved) > reservationTTL {
		var last ID
		err := s.write(ctx, nil, func(tx transaction, _ *keyring) (err error) {
			// Starting from the time keeps two copies of a store from reserving the
			// same IDs, which a restore of one over the other would mix up.
			last, err = reserveIDs(ctx, tx, ID(now.UnixMicro()), idsPerReservation)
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

// reserveIDs reserves n consecutive IDs above floor, and returns the last.
func reserveIDs(ctx context.Context, tx transaction, floor ID, n int) (ID, error) {
	return queryOne(ctx, tx, oneColumn[ID], `UPDATE tactus_last_id SET id = CASE WHEN id > $1 THEN id ELSE $1 END + $2 RETURNING id`, floor, n)
}
