package search

import (
	"context"

	"golang.org/x/sync/semaphore"

	"github.com/tactus-auth/tactus/internal/store"
)

// A changeFeed passes the store's changes to an index. It holds its lock for one
// page of changes at a time, so no caller waits long for another, and a caller
// that gives up leaves its progress for the next.
type changeFeed struct {
	store *store.Store

	// apply may be given an erasure twice, or before changes that came earlier.
	apply func(store.Change) error

	lock     *semaphore.Weighted // guards the index and the fields below; a context can end the wait for it
	started  bool
	changes  store.Revision // every change up to here has been applied
	erasures store.Revision // every erasure up to here has been applied
}

func newChangeFeed(s *store.Store, apply func(store.Change) error) changeFeed {
	return changeFeed{store: s, apply: apply, lock: semaphore.NewWeighted(1)}
}

// repeat calls step under the lock until it has no more to do, and lets other
// callers in between the calls.
func (f *changeFeed) repeat(ctx context.Context, step func() (more bool, _ error)) (err error) {
	locked := func() (bool, error) {
		if err := f.lock.Acquire(ctx, 1); err != nil {
			return false, err
		}
		defer f.lock.Release(1)
		return step()
	}
	for more := true; more && err == nil; {
		more, err = locked()
	}
	return err
}

// applyNextPage is a step for repeat.
func (f *changeFeed) applyNextPage(ctx context.Context) (more bool, err error) {
	if !f.started {
		// An account that is already erased will never enter the index.
		if f.erasures, err = f.store.Latest(ctx); err != nil {
			return false, err
		}
		f.started = true
	}
	return f.readPage(ctx, &f.changes, f.apply)
}

// applyErasures skips all other changes, so it is quick even while the index is
// still being filled.
func (f *changeFeed) applyErasures(ctx context.Context) error {
	return f.repeat(ctx, func() (bool, error) {
		if !f.started {
			return false, nil
		}
		f.erasures = max(f.erasures, f.changes)
		return f.readPage(ctx, &f.erasures, func(change store.Change) error {
			if !change.Erased {
				return nil
			}
			return f.apply(change)
		})
	})
}

func (f *changeFeed) readPage(ctx context.Context, position *store.Revision, apply func(store.Change) error) (more bool, _ error) {
	return f.store.SomeChanges(ctx, *position, func(change store.Change) error {
		err := apply(change)
		if err == nil {
			*position = change.Revision
		}
		return err
	})
}
