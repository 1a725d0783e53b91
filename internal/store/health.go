package store

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"
)

const (
	// The outcome of a write stands for the database's health for this long.
	healthLasts = time.Second

	// longestWrite bounds the writes that no caller can cancel.
	longestWrite = 15 * time.Second

	// After a failure, a probe is larger than any batch. A disk that is all but
	// full still takes small writes.
	smallProbe, largeProbe = 8, 256 << 10
)

// health is what recent writes have shown of the database.
type health struct {
	mu               sync.Mutex
	written, refused time.Time
	failure          error // the latest, until a large probe begun after it succeeds
	probes           singleflight.Group
}

func (h *health) note(err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if err == nil {
		h.written = time.Now()
	} else if errors.Is(err, ErrUnavailable) {
		h.refused, h.failure = time.Now(), err
	}
}

// verdict returns the database's health, unless it takes a probe to know.
func (h *health) verdict() (known bool, failure error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.failure != nil {
		return time.Since(h.refused) < healthLasts, h.failure
	}
	return time.Since(h.written) < healthLasts, nil
}

// Writable returns [ErrUnavailable] unless the store is taking writes. Reads can
// outlast writes, as on a full disk, and then show a state that is out of date.
func (s *Store) Writable(ctx context.Context) error {
	if known, failure := s.health.verdict(); known {
		return failure
	}
	select {
	case result := <-s.health.probes.DoChan("", func() (any, error) { return nil, s.probe() }):
		return result.Err
	case <-ctx.Done():
		return unavailable(ctx.Err())
	}
}

func (s *Store) probe() error {
	ctx, cancel := context.WithTimeout(context.Background(), longestWrite)
	defer cancel()
	h, start, filler := &s.health, time.Now(), make([]byte, smallProbe)
	if _, failure := h.verdict(); failure != nil {
		filler = make([]byte, largeProbe)
	}
	_, _ = rand.Read(filler) // or the database might see that nothing changes
	err := s.write(ctx, nil, func(tx transaction, _ *keyring) error { return tx.putProbe(ctx, filler) })

	h.mu.Lock()
	defer h.mu.Unlock()
	if err == nil && h.refused.Before(start) {
		h.failure = nil
	}
	return cmp.Or(unavailable(err), h.failure)
}
