package account

import (
	"context"
	"errors"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/tactus-auth/tactus/internal/store"
)

// A stateCache spares most batches any reading or decoding. Each use of it is
// checked against the store.
type stateCache struct {
	mu       sync.Mutex
	entries  map[string]*cacheEntry
	accounts map[store.ID]string // of sessions, which never change account
}

// A cacheEntry's lock lets this process run one transaction on an account at a time.
type cacheEntry struct {
	lock      *semaphore.Weighted
	state     *state    // nil until loaded
	contended int       // how many more transactions read the store before they begin
	used      time.Time // guarded by the cache's lock
}

const (
	maxCached = 20_000 // accounts
	cachedFor = 10 * time.Minute

	// An account that another process has changed is likely to be changed again,
	// until this many transactions in a row have found that it was not.
	contendedFor = 4
)

// evictOne drops an arbitrary entry of a map that is full.
func evictOne[K comparable, V any](m map[K]V, limit int) {
	if len(m) < limit {
		return
	}
	for key := range m {
		delete(m, key)
		return
	}
}

func (c *stateCache) entry(name string, now time.Time) *cacheEntry {
	c.mu.Lock()
	defer c.mu.Unlock()
	e := c.entries[name]
	if e == nil {
		evictOne(c.entries, maxCached)
		e = &cacheEntry{lock: semaphore.NewWeighted(1)}
		c.entries[name] = e
	}
	e.used = now
	return e
}

// evict drops the accounts that unwanted picks.
func (c *stateCache) evict(unwanted func(name string, used time.Time) bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for name, e := range c.entries {
		if unwanted(name, e.used) {
			delete(c.entries, name)
		}
	}
	for id, name := range c.accounts {
		if c.entries[name] == nil {
			delete(c.accounts, id)
		}
	}
}

func (c *stateCache) addSession(id store.ID, account string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	evictOne(c.accounts, 4*maxCached)
	c.accounts[id] = account
}

// accountOf returns the account of a session, or ErrNoSession.
func (s *Service) accountOf(ctx context.Context, id store.ID) (string, error) {
	s.states.mu.Lock()
	account, known := s.states.accounts[id]
	s.states.mu.Unlock()
	if known {
		return account, nil
	}
	r, err := s.Store.Record(ctx, store.Session, id)
	if errors.Is(err, store.ErrNotFound) {
		return "", ErrNoSession
	} else if err == nil {
		s.states.addSession(id, r.Account)
	}
	return r.Account, err
}

// refresh gives an entry the state that the store has.
func (s *Service) refresh(ctx context.Context, e *cacheEntry, name string) error {
	old := e.state
	if old != nil && old.last != nil {
		_ = old.last.Wait(ctx) // The version will tell whether it succeeded.
	}
	stored, err := s.Store.State(ctx, name)
	if err != nil {
		return err
	}
	if old != nil && old.version == stored.Version {
		old.last, e.contended = nil, max(e.contended-1, 0)
		return nil
	}
	st, err := s.decodeState(name, stored)
	if err != nil {
		return err
	}
	if old != nil && *old.key == *st.key { // a restore may change it
		st.derived, e.contended = old.derived, contendedFor
		st.validated = old.validated && st.revision != 0 && st.revision == old.revision
	}
	e.state = st
	return nil
}
