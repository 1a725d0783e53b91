package server

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/tactus-auth/tactus"
)

// logError leaves out any account's name. An outage fails every request, so it
// is logged only now and then.
func (s *Server) logError(doing string, err error) {
	if named, ok := errors.AsType[*tactus.AccountError](err); ok {
		err = named.Err
	}
	switch {
	case errors.Is(err, context.Canceled): // the client has gone
	case !IsOutage(err):
		s.Log.Error(doing, "error", err)
	default:
		if count, due := s.outageLog.note(); due {
			s.Log.Error("the store is unavailable", "while", doing, "error", err, "failures", count)
			s.down.Store(true)
		}
	}
}

const logEvery = 10 * time.Second

// A throttle limits the log to one line about a frequent event in each logEvery.
type throttle struct {
	mu         sync.Mutex
	last, next time.Time // when the latest event came, and when the next line may be logged
	count      int
}

// note counts an event. If a line is due, it returns how many events there were since the last line.
func (t *throttle) note() (count int, due bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.count++
	if t.last = time.Now(); t.last.Before(t.next) {
		return 0, false
	}
	count, t.count, t.next = t.count, 0, t.last.Add(logEvery)
	return count, true
}

// quietFor reports whether there has been no event for so long.
func (t *throttle) quietFor(d time.Duration) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return time.Since(t.last) > d
}
