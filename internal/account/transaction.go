package account

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/tactus-auth/tactus/internal/account/profile"
	"github.com/tactus-auth/tactus/internal/store"
)

// A transaction is one try at an operation on an account's state. Its methods go
// on harmlessly after a failure, which is then reported in the operation's place.
type transaction struct {
	*state
	service *Service
	ctx     context.Context
	now     time.Time
	err     error

	detached bool // from the store, during a restore, which gives new records their IDs

	account *store.Account   // nil until needed
	profile *profile.Profile // nil until needed

	// What is to be stored.
	edit                         store.Edit
	dirtySessions                []*liveSession
	dirtyProfile, dirtyScreening bool
	scheduled                    *liveSession // whose expiry is to be set
}

func (tx *transaction) fail(err error) { tx.err = cmp.Or(tx.err, err) }

// put stores a record, which gets an ID if it has none.
func (tx *transaction) put(id *store.ID, r store.Record) {
	if *id == 0 && !tx.detached {
		*id = tx.newID()
	}
	r.ID = *id
	tx.edit.Put = append(tx.edit.Put, r)
}

func (tx *transaction) newID() store.ID {
	id, err := tx.service.Store.NewID(tx.ctx)
	tx.fail(err)
	return id
}

func (tx *transaction) save(s *liveSession) {
	if !slices.Contains(tx.dirtySessions, s) {
		tx.dirtySessions = append(tx.dirtySessions, s)
	}
}

// encode completes tx.edit, and reports whether it changes anything.
func (tx *transaction) encode() bool {
	if len(tx.edit.Put)+len(tx.dirtySessions) > 0 || tx.dirtyScreening || tx.dirtyProfile {
		tx.needState()
	}
	tx.edit.Name, tx.edit.From, tx.edit.Time = tx.name, tx.version, tx.now
	for _, s := range tx.dirtySessions {
		data, log, err := s.Encode()
		record := store.Record{Kind: store.Session, Data: data}
		if tx.fail(err); s == tx.scheduled {
			record.Due = tx.service.Policy.Expiry(s.Session)
		}
		if tx.put(&s.id, record); log != nil {
			tx.put(&s.logID, store.Record{Kind: store.SessionLog, Data: append(binary.BigEndian.AppendUint64(nil, uint64(s.id)), log...)})
		}
	}
	if tx.dirtyScreening {
		tx.put(&tx.screeningID, store.Record{Kind: store.Screening, Data: tx.screening.bytes()})
	}
	if tx.dirtyProfile {
		data, err := tx.profile.MarshalBinary()
		tx.fail(err)
		tx.derived.from, tx.revision = hashProfile(data), 0
		tx.edit.Account = &store.Account{Profile: data, Cache: tx.service.cache(tx.profile, tx.template())}
	}
	return len(tx.edit.Put)+len(tx.edit.Delete)+len(tx.edit.History.Events) > 0 || tx.dirtyProfile
}

const maxTries = 100

// update runs do on an account's state as if nothing else used the store, and
// returns once its changes are durable. It may run do more than once. If do
// fails, it must not have changed anything.
func (s *Service) update(ctx context.Context, name string, do func(*transaction) error) (err error) {
	for tries := range maxTries {
		var commit *store.Commit
		// The next transaction need not wait for the disk: it fails if this one does.
		if commit, err = s.submit(ctx, name, tries > 0, do); commit != nil {
			err = commit.Wait(ctx)
		}
		if !errors.Is(err, store.ErrConflict) {
			return err
		}
		time.Sleep(rand.N(time.Duration(tries)*time.Millisecond + 1))
	}
	return fmt.Errorf("%w: %w, again and again", store.ErrUnavailable, err)
}

// updateIfUsed is update for a name that has a state, and otherwise does nothing.
func (s *Service) updateIfUsed(ctx context.Context, name string, do func(*transaction)) error {
	if version, err := s.Store.Version(ctx, name); err != nil || version == (store.Version{}) {
		return err
	}
	return s.update(ctx, name, func(tx *transaction) error {
		do(tx)
		return nil
	})
}

// needState has the edit make the name's state, if it has none.
func (tx *transaction) needState() {
	if tx.version == (store.Version{}) && !tx.detached {
		tx.version = store.Unmade(tx.newID())
		tx.edit.Seen = &store.Seen{Profile: tx.storedAccount().Profile, Generation: tx.generation}
		tx.dirtyScreening = true // Only its records hold a state's name, so it needs one.
	}
}

// submit runs do and submits its changes. If there are none, it checks that the
// state that do saw is the store's.
func (s *Service) submit(ctx context.Context, name string, again bool, do func(*transaction) error) (_ *store.Commit, err error) {
	e := s.states.entry(name, s.now())
	if err := e.lock.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer e.lock.Release(1)
	if e.state == nil || e.contended > 0 || again {
		if err := s.refresh(ctx, e, name); err != nil {
			return nil, err
		}
	}
	st := e.state
	e.state = nil // It is put back only if do leaves it consistent.

	tx := &transaction{state: st, service: s, ctx: ctx, now: s.now()}
	refusal := do(tx)
	switch changed := tx.encode(); {
	case tx.err != nil:
		return nil, tx.err
	case changed && refusal != nil:
		return nil, refusal
	case changed:
		if st.last, err = s.Store.Submit(ctx, tx.edit); err != nil {
			return nil, err
		}
		st.version, e.state = st.last.Version, st
		return st.last, nil
	case st.version != store.Version{}:
		e.state = st
	}

	if err := st.awaitLast(ctx); err != nil {
		return nil, err
	}
	version, err := s.Store.Version(ctx, name)
	if err == nil && version != st.version {
		err = store.ErrConflict
	}
	return nil, cmp.Or(err, refusal)
}
