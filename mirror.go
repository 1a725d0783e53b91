package tactus

import (
	"context"
	"errors"

	"golang.org/x/sync/semaphore"

	"github.com/tactus-auth/tactus/internal/store"
)

// A mirror keeps a view of the accounts in step with the store, whoever writes to
// it. Callers take turns to read a page of changes each, so that none waits long
// for another, and one that gives up leaves what it has read for the next.
type mirror struct {
	store *store.Store
	view  view

	turn    *semaphore.Weighted // held while someone uses the view or the fields below
	started bool
	read    store.Revision // every change up to here is in the view
	purged  store.Revision // no account erased up to here is
}

// A view is told of each erasure at least once, and perhaps ahead of earlier changes.
type view interface {
	apply(store.Change) error
}

func newMirror(s *store.Store, v view) mirror {
	return mirror{store: s, view: v, turn: semaphore.NewWeighted(1)}
}

// inTurns calls step, with the view to itself, for as long as it asks for more.
func (m *mirror) inTurns(ctx context.Context, step func() (more bool, _ error)) (err error) {
	inTurn := func() (bool, error) {
		if err := m.turn.Acquire(ctx, 1); err != nil {
			return false, err
		}
		defer m.turn.Release(1)
		return step()
	}
	for more := true; more && err == nil; {
		more, err = inTurn()
	}
	return err
}

// catchUp applies every change so far.
func (m *mirror) catchUp(ctx context.Context) error {
	return m.inTurns(ctx, func() (_ bool, err error) {
		if !m.started {
			// What was erased before now will never be read.
			if m.purged, err = m.store.Latest(ctx); err != nil {
				return false, err
			}
			m.started = true
		}
		return m.applyPage(ctx, &m.read, m.view.apply)
	})
}

// purge applies only the erasures, and so need not finish a first reading.
func (m *mirror) purge(ctx context.Context) error {
	return m.inTurns(ctx, func() (bool, error) {
		if !m.started {
			return false, nil
		}
		m.purged = max(m.purged, m.read)
		return m.applyPage(ctx, &m.purged, func(change store.Change) error {
			if !change.Erased {
				return nil
			}
			return m.view.apply(change)
		})
	})
}

func (m *mirror) applyPage(ctx context.Context, position *store.Revision, apply func(store.Change) error) (more bool, _ error) {
	changes, more, err := m.store.PageOfChanges(ctx, *position)
	for _, change := range changes {
		if err := apply(change); err != nil {
			return false, err
		}
		*position = change.Revision
	}
	return more, err
}

// forgetErased takes erased accounts out of this process's memory.
func (e *Engine) forgetErased(ctx context.Context) error {
	return errors.Join(e.gallery.purge(ctx), e.roster.purge(ctx))
}
