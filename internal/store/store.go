// Package store keeps accounts, encrypted, in SQLite or PostgreSQL, which several
// processes may share. It knows nothing of typing: profiles and their caches are
// opaque bytes.
//
// Under each name it may keep an [Account], which holds the profile, and a [State],
// which holds sessions and other records.
//
// A [Store] does the encryption and is the same for every database. A backend sees
// only keyed hashes and ciphertext.
package store

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"
)

// Errors that callers can tell apart with [errors.Is].
var (
	ErrNotFound    = errors.New("no such account")
	ErrNoStore     = errors.New("no store")
	ErrMissingKey  = errors.New("missing encryption key")
	ErrWrongKey    = errors.New("wrong encryption key")
	ErrLaterSchema = errors.New("the store was written by a later version of tactus")
	ErrDamaged     = errors.New("the store is damaged")
	ErrLost        = errors.New("the store's database is missing")

	// ErrUnavailable marks a failure of the database. A write that gives it may
	// have been made, if the connection broke during its commit.
	ErrUnavailable = errors.New("the store is unavailable")
)

// An Account is one person's profile, and what is derived from it.
type Account struct {
	Name    string
	Profile []byte
	Cache   Cache

	// Updated is when Profile last changed; a rebuilt Cache does not count.
	Created, Updated time.Time
}

func (a *Account) copyContent(to *Account) error {
	to.Profile, to.Cache = a.Profile, a.Cache
	return nil
}

// A Cache holds search vectors, which can be rebuilt from the profile.
type Cache struct {
	Model   string // the hash of the model that made them
	Vectors []byte
}

// An ID identifies an account, a state or a record. It is never reused, and reveals
// nothing of the account's name.
type ID int64

// A Store is safe for concurrent use.
type Store struct {
	options Options
	backend backend
	keys    atomic.Pointer[keyring]
	ids     idRange
	queues  []commitQueue
	health  health
	damage  sync.Map // the messages of those that have been reported
}

// Long jobs work in pages of these sizes. That bounds memory, and keeps each step
// short: an open read delays erasure, and a write delays other writers.
const rowsPerRead, rowsPerWrite = 1024, 64

// Close finishes the edits submitted so far, and releases the database.
func (s *Store) Close() error {
	for i := range s.queues {
		s.queues[i].close()
	}
	return s.backend.close()
}

// write runs do in a transaction that excludes other writers to the same names. It
// runs do again if the store's keys have changed.
func (s *Store) write(ctx context.Context, names []string, do func(transaction, *keyring) error) error {
	_, err := withKeys(ctx, s, func(k *keyring) (struct{}, error) {
		in := scope{generation: k.generation, states: make([]lookup, len(names))}
		for i, name := range names {
			in.states[i] = k.stateLookup(name)
		}
		return struct{}{}, s.backend.write(ctx, in, func(tx transaction) error { return do(tx, k) })
	})
	// A write that failed because its caller gave up says nothing about the database.
	if err == nil || ctx.Err() == nil || errors.Is(context.Cause(ctx), errTooSlow) {
		s.recordWrite(err)
	}
	return err
}

// Get returns an account, or [ErrNotFound].
func (s *Store) Get(ctx context.Context, name string) (Account, error) {
	return search(ctx, s, func(k *keyring) (Account, bool, error) {
		a, _, err := k.readAccount(ctx, s.backend, name)
		return a, err == nil, err
	})
}

// GetMany returns those of the named accounts that exist and are intact, in the order
// given. It takes one round trip to the database.
func (s *Store) GetMany(ctx context.Context, names []string) ([]Account, error) {
	intact, err := search(ctx, s, func(k *keyring) ([]Account, bool, error) {
		keys := make([]lookup, len(names))
		for i, name := range names {
			keys[i] = k.lookup(name)
		}
		rows, err := s.backend.getMany(ctx, keys)
		if err != nil {
			return nil, false, err
		}
		accounts, err := openAll(rows, k.openAccount)
		return accounts, len(rows) > 0, err
	})
	return intact, s.SkipDamage(err)
}

func (k *keyring) readAccount(ctx context.Context, from reader, name string) (Account, ID, error) {
	r, err := from.get(ctx, k.lookup(name))
	if err != nil {
		return Account{}, 0, err
	}
	a, err := k.openAccount(r)
	if err == nil && (a.Name != name || r.profile == nil) {
		err = fmt.Errorf("%w: the name leads to another person's row, or half of one", ErrDamaged)
	}
	if err != nil {
		return Account{}, 0, err
	}
	return a, r.id, nil
}

// UpdateMany passes each named account in turn to edit, and durably stores the
// Profile and Cache that edit leaves in it, with no other writer in between. All
// the edits are stored or none is. An account that does not exist yet arrives
// with a zero Created, and is made only if edit changes it. A change of profile
// is logged as an enrolment.
//
// Other writers wait for edit, so it should be quick and must not itself write
// to the store. It may run more than once.
func (s *Store) UpdateMany(ctx context.Context, names []string, edit func(*Account) error) error {
	return s.write(ctx, names, func(tx transaction, k *keyring) error {
		for _, name := range names {
			done, err := s.update(ctx, tx, k, name, func(a *Account) error {
				a.Profile, a.Cache.Vectors = bytes.Clone(a.Profile), bytes.Clone(a.Cache.Vectors)
				return edit(a)
			})
			if err == nil && done != unchanged {
				err = bumpVersion(ctx, tx, k.stateLookup(name))
			}
			if err == nil && done >= profileChanged {
				err = s.audit(ctx, tx, k, Enrolled, k.subject(name))
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// bumpVersion gives the key's state a new version, if it has one.
func bumpVersion(ctx context.Context, tx transaction, key lookup) error {
	d, err := tx.state(ctx, key)
	if err != nil || d.id == 0 {
		return err
	}
	return tx.putState(ctx, key, d.Version, stateRow{Version{d.id, newVersion()}, d.used})
}

// An outcome says how much an update changed. Each value implies those before it.
type outcome int

const (
	unchanged outcome = iota
	cacheChanged
	profileChanged
	created
)

// update needs an edit that replaces the account's bytes, and does not change them in place.
func (s *Store) update(ctx context.Context, tx transaction, k *keyring, name string, edit func(*Account) error) (outcome, error) {
	before, id, err := k.readAccount(ctx, tx, name)
	if ignoreNotFound(err) != nil {
		return unchanged, err
	}
	before.Name = name

	edited := before
	if err := edit(&edited); err != nil {
		return unchanged, err
	}
	after, done, now := before, cacheChanged, s.options.Now()
	after.Profile, after.Cache = edited.Profile, edited.Cache
	switch {
	case !bytes.Equal(after.Profile, before.Profile):
		after.Updated, done = now, profileChanged
	case after.Cache.Model == before.Cache.Model && bytes.Equal(after.Cache.Vectors, before.Cache.Vectors):
		return unchanged, nil
	}

	if id == 0 {
		after.Created, after.Updated, done = now, now, created
		if id, err = tx.allocate(ctx, k.lookup(name)); err != nil {
			return unchanged, err
		}
	}
	return done, tx.put(ctx, k.sealAccount(id, after))
}
