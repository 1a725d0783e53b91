package webhook

import (
	"errors"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"time"
)

// A pause holds back all of a process's posts, when the receiver has asked for that.
type pause struct {
	mu    sync.Mutex
	until time.Time
	gone  bool
}

var (
	errGone   = errors.New("the receiver answered 410, so nothing is sent to it until the server restarts")
	errPaused = errors.New("the receiver has asked for a pause")

	overloaded = []int{http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout}
)

// follow takes in a refusal.
func (p *pause) follow(refusal *http.Response, now time.Time) {
	wait := retryAfter(refusal.Header.Get("Retry-After"), now)
	if slices.Contains(overloaded, refusal.StatusCode) {
		wait = max(wait, shortestWait)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if until := now.Add(min(wait, longestRetryAfter)); wait > 0 && until.After(p.until) {
		p.until = until
	}
	p.gone = p.gone || refusal.StatusCode == http.StatusGone
}

// left returns how long the pause is known to last, and an error unless it is over.
func (p *pause) left(now time.Time) (time.Duration, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case p.gone:
		return 0, errGone
	case now.Before(p.until):
		return p.until.Sub(now), errPaused
	}
	return 0, nil
}

// retryAfter reads seconds or a date, and returns zero for anything else.
func retryAfter(header string, now time.Time) time.Duration {
	if date, err := http.ParseTime(header); err == nil {
		return date.Sub(now)
	}
	seconds, _ := strconv.ParseUint(header, 10, 32) // too many give the most that fit
	return time.Duration(seconds) * time.Second
}
