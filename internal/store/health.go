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

// healthLasts is how long a finding about the database's health is relied on.
const healthLasts = time.Second

var errTooSlow = errors.New("the database took too long")

// sharedWrite returns the context for a write that serves several callers, so
// that none of them can cancel it. Its deadline is the only one whose passing
// counts as an outage.
func sharedWrite() (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(context.Background(), 15*time.Second, errTooSlow)
}

// A probe is a record that is put and deleted as a session's would be. A disk
// that is all but full still takes small ones. So a process whose write is
// refused leaves a warning for the others, and from then on only a probe larger
// than any batch will do.
const (
	smallProbe, largeProbe = 8, 256 << 10

	probeID, warningID ID = -1, -2 // below those that backups and rotations read
)

// health is what recent writes have shown of the database.
type health struct {
	mu                               sync.Mutex
	written, refused, warned, probed time.Time
	failure                          error // the latest, until a probe begun after it succeeds
	probes                           singleflight.Group
}

// note reports whether it is time to warn other processes.
func (h *health) note(err error) (warn bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	now := time.Now()
	if err == nil {
		h.written = now
	} else if errors.Is(err, ErrUnavailable) {
		h.refused, h.failure = now, err
		if warn = now.Sub(h.warned) >= healthLasts; warn {
			h.warned = now
		}
	}
	return warn
}

// verdict returns the database's health, unless it takes a probe to know.
func (h *health) verdict() (known bool, failure error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.failure != nil {
		return time.Since(h.refused) < healthLasts, h.failure
	}
	return time.Since(h.probed) < healthLasts, nil
}

// noteWrite takes in the outcome of a write.
func (s *Store) noteWrite(err error) {
	if !s.health.note(err) {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), healthLasts)
	defer cancel()
	// If even this is refused, so are the others' probes.
	_ = s.backend.write(ctx, scope{generation: s.keys.Load().generation}, func(tx transaction) error {
		return tx.putRecord(ctx, recordRow{id: warningID, kind: probe, body: []byte{0}})
	})
}

// Writable returns [ErrUnavailable] unless the store is taking writes, from this
// process and from the others. Reads can outlast writes, as on a full disk, and
// then show a state that is out of date.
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

func (s *Store) probe() (err error) {
	ctx, cancel := sharedWrite()
	defer cancel()
	h, start := &s.health, time.Now()
	h.mu.Lock()
	doubted, asOf := h.failure != nil, h.written
	h.mu.Unlock()

	if !doubted && start.Sub(asOf) >= healthLasts {
		asOf, err = start, s.writeProbe(ctx, smallProbe)
	}
	if !doubted && err == nil {
		var warnings []recordRow
		warnings, err = s.backend.record(ctx, probe, warningID)
		doubted = len(warnings) > 0
	}
	if doubted {
		asOf, err = start, s.writeProbe(ctx, largeProbe)
	}

	h.mu.Lock()
	defer h.mu.Unlock()
	if err == nil && h.refused.Before(start) {
		h.failure, h.probed, h.warned = nil, asOf, time.Time{}
	}
	return cmp.Or(unavailable(err), h.failure)
}

func (s *Store) writeProbe(ctx context.Context, size int) error {
	return s.write(ctx, []string{""}, func(tx transaction, _ *keyring) error {
		filler := make([]byte, size)
		_, _ = rand.Read(filler) // never fails
		if err := tx.putRecord(ctx, recordRow{id: probeID, kind: probe, body: filler}); err != nil {
			return err
		}
		if err := tx.deleteRecord(ctx, probeID); err != nil || size < largeProbe {
			return err
		}
		return tx.deleteRecord(ctx, warningID)
	})
}
