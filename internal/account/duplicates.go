package account

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tactus-auth/tactus/internal/decide/duplicates"
	"github.com/tactus-auth/tactus/internal/store"
)

// keepSearch is how long a result is kept if some caller could not wait for it.
const keepSearch = 10 * time.Minute

// Duplicates are the pairs of accounts that are probably one person.
type Duplicates struct {
	Time     time.Time // when the search began
	Accounts int       // that were compared
	Pairs    []duplicates.Pair
}

// A duplicateSearch runs apart from its callers, and all of them share it.
type duplicateSearch struct {
	stop   context.CancelFunc
	missed atomic.Bool // whether a caller has stopped waiting

	done  chan struct{} // closed once the fields below are set
	found Duplicates
	err   error
}

type latestSearch struct {
	sync.Mutex
	search *duplicateSearch
}

// Duplicates waits for the search in progress, or starts one, and logs who saw its result.
func (s *Service) Duplicates(ctx context.Context) (Duplicates, error) {
	search := s.joinSearch(ctx)
	select {
	case <-ctx.Done():
	case <-search.done:
	}
	if ctx.Err() != nil {
		search.missed.Store(true)
		return Duplicates{}, ctx.Err()
	}
	if search.err != nil {
		return Duplicates{}, search.err
	}
	exists, err := s.Search.Existing(ctx)
	if err == nil {
		err = s.Store.NoteAll(ctx, store.Searched)
	}
	if err != nil {
		return Duplicates{}, err
	}
	found := search.found
	found.Pairs = slices.DeleteFunc(slices.Clone(found.Pairs), func(p duplicates.Pair) bool { return !exists[p.Accounts[0]] || !exists[p.Accounts[1]] })
	return found, nil
}

func (s *Service) joinSearch(ctx context.Context) *duplicateSearch {
	s.duplicates.Lock()
	defer s.duplicates.Unlock()
	if s.duplicates.search == nil {
		ctx, stop := context.WithCancel(context.WithoutCancel(ctx))
		s.duplicates.search = &duplicateSearch{stop: stop, done: make(chan struct{})}
		go s.runSearch(ctx, s.duplicates.search)
	}
	return s.duplicates.search
}

func (s *Service) runSearch(ctx context.Context, search *duplicateSearch) {
	defer close(search.done)
	now := s.now()
	var nearest map[string][]duplicates.Neighbour
	if search.err = s.flushAll(ctx); search.err == nil {
		nearest, search.err = s.Search.Neighbours(ctx, duplicates.Neighbours)
	}
	forget := func() {
		s.duplicates.Lock()
		defer s.duplicates.Unlock()
		s.duplicates.search = nil
	}
	if search.err == nil {
		search.found = Duplicates{now, len(nearest), duplicates.Find(nearest)}
	}
	if search.err == nil && search.missed.Load() {
		time.AfterFunc(keepSearch, forget)
	} else {
		forget()
	}
}

// StopSearch ends any search for duplicates, and waits for it.
func (s *Service) StopSearch() {
	s.duplicates.Lock()
	search := s.duplicates.search
	s.duplicates.Unlock()
	if search != nil {
		search.stop()
		<-search.done
	}
}
