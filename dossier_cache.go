package tactus

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/tactus-auth/tactus/internal/session"
	"github.com/tactus-auth/tactus/internal/store"
)

// A dossierCache spares most batches any reading or decoding. It is never
// believed: each use of it is checked against the store.
type dossierCache struct {
	mu       sync.Mutex
	slots    map[string]*dossierSlot
	accounts map[store.ID]string // of sessions, which never change account
}

// A dossierSlot makes this process's operations on one account take turns.
type dossierSlot struct {
	turn    *semaphore.Weighted
	dossier *dossier  // nil until loaded
	wary    int       // how many more operations ask the store before they begin
	used    time.Time // guarded by the cache's lock
}

const (
	mostCached   = 20_000 // accounts
	cachedFor    = 10 * time.Minute
	mostAttempts = 100

	// An account that another process has changed is likely to be changed again,
	// until this many operations in a row have found that it was not.
	waryFor = 4
)

// makeRoom drops an arbitrary entry of a map that is full.
func makeRoom[K comparable, V any](m map[K]V, most int) {
	if len(m) < most {
		return
	}
	for key := range m {
		delete(m, key)
		return
	}
}

func (c *dossierCache) slot(name string, now time.Time) *dossierSlot {
	c.mu.Lock()
	defer c.mu.Unlock()
	slot := c.slots[name]
	if slot == nil {
		makeRoom(c.slots, mostCached)
		slot = &dossierSlot{turn: semaphore.NewWeighted(1)}
		c.slots[name] = slot
	}
	slot.used = now
	return slot
}

// evict drops the accounts that unwanted picks.
func (c *dossierCache) evict(unwanted func(name string, used time.Time) bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for name, slot := range c.slots {
		if unwanted(name, slot.used) {
			delete(c.slots, name)
		}
	}
	for id, name := range c.accounts {
		if c.slots[name] == nil {
			delete(c.accounts, id)
		}
	}
}

func (c *dossierCache) noteSession(id store.ID, account string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	makeRoom(c.accounts, 4*mostCached)
	c.accounts[id] = account
}

// accountOf returns the account of a session, or ErrNoSession.
func (e *Engine) accountOf(ctx context.Context, id store.ID) (string, error) {
	e.dossiers.mu.Lock()
	account, known := e.dossiers.accounts[id]
	e.dossiers.mu.Unlock()
	if known {
		return account, nil
	}
	r, err := e.store.Record(ctx, store.Session, id)
	if errors.Is(err, store.ErrNotFound) {
		return "", ErrNoSession
	} else if err == nil {
		e.dossiers.noteSession(id, r.Account)
	}
	return r.Account, err
}

// update runs do on an account's dossier as if nothing else used the store, and
// returns once its changes are durable. It may run do more than once. If do
// fails, it must not have changed anything.
func (e *Engine) update(ctx context.Context, account string, do func(*change) error) (err error) {
	for tries := range mostAttempts {
		var commit *store.Commit
		// The next operation need not wait for the disk: it fails if this one does.
		if commit, err = e.stage(ctx, account, tries > 0, do); commit != nil {
			err = commit.Wait(ctx)
		}
		if !errors.Is(err, store.ErrConflict) {
			return err
		}
		time.Sleep(rand.N(time.Duration(tries)*time.Millisecond + 1))
	}
	return fmt.Errorf("%w: %w, again and again", ErrUnavailable, err)
}

// updateOrCreate is update for an account that may have no dossier yet. The
// dossier is made first, since only then does its stamp cover the profile.
func (e *Engine) updateOrCreate(ctx context.Context, account string, do func(*change) error) error {
	return e.update(ctx, account, func(c *change) error {
		if c.stamp != (store.Version{}) {
			return do(c)
		}
		// With no record, a dossier would not know its own name.
		memory := store.Record{ID: c.newID(), Kind: store.Screening}
		if c.err != nil {
			return nil
		}
		commit, err := e.store.Submit(ctx, store.Edit{Name: account, Time: c.now, Put: []store.Record{memory}})
		if err == nil {
			err = commit.Wait(ctx)
		}
		if c.fail(err); err == nil {
			c.fail(store.ErrConflict)
		}
		return nil
	})
}

// stage runs do and submits its changes. If there are none, it checks that the
// dossier that do saw is the store's.
func (e *Engine) stage(ctx context.Context, account string, again bool, do func(*change) error) (_ *store.Commit, err error) {
	slot := e.dossiers.slot(account, e.now())
	if err := slot.turn.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer slot.turn.Release(1)
	if slot.dossier == nil || slot.wary > 0 || again {
		if err := e.refresh(ctx, slot, account); err != nil {
			return nil, err
		}
	}
	d := slot.dossier
	slot.dossier = nil // it is put back only if do leaves it whole

	c := &change{dossier: d, ctx: ctx, engine: e, now: e.now()}
	refusal := do(c)
	edit, changed := c.finish()
	switch {
	case c.err != nil:
		return nil, c.err
	case changed && refusal != nil:
		return nil, refusal
	case changed:
		if d.last, err = e.store.Submit(ctx, edit); err != nil {
			return nil, err
		}
		d.stamp, slot.dossier = d.last.Version, d
		return d.last, nil
	case d.stamp != store.Version{}:
		slot.dossier = d
	}

	if err := d.awaitLast(ctx); err != nil {
		return nil, err
	}
	stamp, err := e.store.Version(ctx, account)
	if err == nil && stamp != d.stamp {
		err = store.ErrConflict
	}
	return nil, cmp.Or(err, refusal)
}

// refresh gives the slot the dossier that the store has.
func (e *Engine) refresh(ctx context.Context, slot *dossierSlot, account string) error {
	old := slot.dossier
	if old != nil && old.last != nil {
		_ = old.last.Wait(ctx) // the stamp will tell how it went
	}
	stored, err := e.store.State(ctx, account)
	if err != nil {
		return err
	}
	if old != nil && old.stamp == stored.Version {
		old.last, slot.wary = nil, max(slot.wary-1, 0)
		return nil
	}
	d, err := e.decodeDossier(account, stored)
	if err != nil {
		return err
	}
	if old != nil && *old.key == *d.key { // a restore may change it
		d.derived, slot.wary = old.derived, waryFor
	}
	slot.dossier = d
	return nil
}

// settle brings an account's profile up to date with its trusted sessions.
func (e *Engine) settle(ctx context.Context, account string) error {
	if stamp, err := e.store.Version(ctx, account); err != nil || stamp == (store.Version{}) {
		return err
	}
	return e.update(ctx, account, func(c *change) error {
		c.settle(nil)
		return nil
	})
}

// settleAll is settle for every account. It reads all live sessions.
func (e *Engine) settleAll(ctx context.Context) error {
	for before := store.ID(math.MaxInt64); ; {
		records, err := e.store.Records(ctx, store.Session, before, MaxSessionPage)
		if len(records) == 0 {
			return err
		}
		for _, r := range records {
			s, err := session.Decode(r.Data, nil)
			if err == nil && s.Owes() {
				err = e.settle(ctx, r.Account)
			}
			if err != nil {
				return aboutAccount(r.Account, err)
			}
			before = r.ID
		}
	}
}
