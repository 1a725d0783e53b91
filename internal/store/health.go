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

// healthTTL is how long a finding about the database's health is relied on.
const healthTTL = time.Second

var errTooSlow = errors.New("the database took too long")

// sharedWrite returns the context for a write that serves several callers, so
// that none of them can cancel it. Its deadline is the only one whose passing
// counts as an outage.
func sharedWrite() (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(context.Background(), 15*time.Second, errTooSlow)
}

// A probe tests the database by putting a record and deleting it. A nearly full disk
// still takes small records, so a small probe can pass while batches fail. A process
// whose write fails therefore stores a warning for the others. While the warning is
// there, only a probe larger than any batch counts as a success.
const (
	smallProbe, largeProbe = 8, 256 << 10

	probeID, warningID ID = -1, -2 // negative, so that backups and rotations skip them
)

// health is what recent writes have shown of the database.
type health struct {
	mu                               sync.Mutex
	written, refused, warned, probed time.Time
	failure                          error // the latest, until a probe begun after it succeeds
	probes                           singleflight.Group
}

// record takes the outcome of a write, and reports whether to warn other processes.
func (h *health) record(err error) (warn bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	now := time.Now()
	if err == nil {
		h.written = now
	} else if errors.Is(err, ErrUnavailable) {
		h.refused, h.failure = now, err
		if warn = now.Sub(h.warned) >= healthTTL; warn {
			h.warned = now
		}
	}
	return warn
}

// status returns the database's health. If it is not known, a probe is needed.
func (h *health) status() (known bool, failure error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.failure != nil {
		return time.Since(h.refused) < healthTTL, h.failure
	}
	return time.Since(h.probed) < healthTTL, nil
}

// recordWrite updates the database's health from the outcome of a write.
func (s *Store) recordWrite(err error) {
	if !s.health.record(err) {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), healthTTL)
	defer cancel()
	// If even this small write fails, so will the other processes' probes.
	_ = s.backend.write(ctx, scope{generation: s.Generation()}, func(tx transaction) error {
		return tx.putRecord(ctx, recordRow{id: warningID, kind: probe, body: []byte{0}})
	})
}

// Writable returns [ErrUnavailable] unless the store is taking writes, from this
// process and from the others. Reads may keep working when writes do not, as on a
// full disk, and would then show sessions that lack their latest batches.
func (s *Store) Writable(ctx context.Context) error {
	if known, failure := s.health.status(); known {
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
	suspect, asOf := h.failure != nil, h.written
	h.mu.Unlock()

	if !suspect && start.Sub(asOf) >= healthTTL {
		asOf, err = start, s.writeProbe(ctx, smallProbe)
	}
	if !suspect && err == nil {
		var warnings []recordRow
		warnings, err = selectRecords(ctx, s.backend, withID, warningID, probe)
		suspect = len(warnings) > 0
	}
	if suspect {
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
