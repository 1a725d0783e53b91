package store

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"hash/maphash"
	"math/rand/v2"
	"slices"
	"sync"
	"time"
)

// An Edit is an atomic change to one name's state and account.
type Edit struct {
	Name string

	// From is the version that the edit is based on. If the state has changed since,
	// the edit fails with [ErrConflict].
	From Version

	// Seen is for an edit that makes the state, which no version yet shows to be up to date.
	// Unless Seen is nil, the edit also fails if what it holds has changed.
	Seen *Seen

	Put    []Record
	Delete []ID

	// Account, unless nil, holds the account's new Profile and Cache. An edit that
	// makes the state then needs Seen.
	Account *Account

	History HistoryEdit

	// Time is when the name was used. Count names the daily counts to raise by one.
	Time  time.Time
	Count []string

	// Log, unless empty, is added to the audit log. An edit that makes the account
	// is logged as an enrolment in any case.
	Log  Action
	Item Item // that Log is about
}

// Seen is what an edit of a name with no state was worked out from.
type Seen struct {
	Profile    []byte
	Generation int64 // from the [State]
}

func (e Edit) makesState() bool { return e.From.version == 0 }

func (e Edit) onlyAddsEvents() bool {
	return len(e.History.Events) > 0 && len(e.History.Summaries)+len(e.Put)+len(e.Delete) == 0 && e.Account == nil && !e.makesState()
}

// A Commit is an edit on its way to disk.
type Commit struct {
	// Version is what the state will have if the commit succeeds. A further edit may
	// build on it without waiting, and fails if this one does.
	Version Version

	edit   Edit
	caller context.Context
	done   chan struct{}
	err    error
}

// Wait returns nil once the edit is durable, or else why it was not made. If ctx
// ends first, the edit may still be made later.
func (c *Commit) Wait(ctx context.Context) error {
	select {
	case <-c.done:
		if c.err == nil || ctx.Err() == nil {
			return c.err
		}
	case <-ctx.Done():
	}
	return unavailable(ctx.Err())
}

func (c *Commit) finish(err error) {
	c.edit, c.caller, c.err = Edit{}, nil, err
	close(c.done)
}

// dropIfAbandoned fails an edit whose caller has given up, so that edits do not
// pile up while a database hangs. To other callers, who may have built on the
// edit, that is a conflict and not an outage: they read the state and try again.
func (c *Commit) dropIfAbandoned() bool {
	abandoned := c.caller.Err() != nil
	if abandoned {
		c.finish(ErrConflict)
	}
	return abandoned
}

// Submit queues an edit. Edits to one name are made in order, and edits that are
// queued together share one transaction and one sync of the disk. An edit is dropped
// if ctx ends while it is still queued.
func (s *Store) Submit(ctx context.Context, edit Edit) (_ *Commit, err error) {
	c := &Commit{Version: Version{edit.From.id, newVersion()}, edit: edit, caller: ctx, done: make(chan struct{})}
	if edit.onlyAddsEvents() {
		c.Version = edit.From // so that other processes' copies of the state stay good
	}
	if edit.makesState() && edit.Account != nil && edit.Seen == nil {
		return nil, errors.New("an account cannot be edited unseen along with a new state")
	}
	if edit.From == (Version{}) {
		if c.Version.id, err = s.NewID(ctx); err != nil {
			return nil, err
		}
	}

	q := &s.queues[maphash.String(queueSeed, edit.Name)%uint64(len(s.queues))]
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.closed {
		return nil, unavailable(errors.New("it has been closed"))
	}
	q.waiting = append(q.waiting, c)
	q.changed.Signal()
	return c, nil
}

// newVersion is random. With a counter, a failed edit and another process's edit
// could get the same version, and an edit built on the first would be applied to the
// second.
func newVersion() int64 { return rand.Int64() | 1<<62 }

var queueSeed = maphash.MakeSeed()

type commitQueue struct {
	mu      sync.Mutex
	changed sync.Cond
	waiting []*Commit
	closed  bool
	drainer sync.WaitGroup
}

const (
	// Each sync costs the processor as much as several edits. So the next transaction starts
	// pausePerEdit after this one did for each of its edits but the first, up to maxPause. Groups
	// then grow under a heavy load, while a few writers hardly wait.
	pausePerEdit, maxPause = 500 * time.Microsecond, 6 * time.Millisecond

	maxGroup = 512
)

// start commits the queue's edits in groups, until it is closed and empty.
func (q *commitQueue) start(commit func([]*Commit)) {
	q.changed.L = &q.mu
	q.drainer.Go(func() {
		for group := q.take(); len(group) > 0; group = q.take() {
			next := time.Now().Add(min(time.Duration(len(group)-1)*pausePerEdit, maxPause))
			commit(group)
			time.Sleep(time.Until(next))
		}
	})
}

func (q *commitQueue) take() (group []*Commit) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for {
		if q.waiting = slices.DeleteFunc(q.waiting, (*Commit).dropIfAbandoned); len(q.waiting) > 0 || q.closed {
			break
		}
		q.changed.Wait()
	}
	n := min(len(q.waiting), maxGroup)
	group, q.waiting = q.waiting[:n:n], q.waiting[n:]
	return group
}

func (q *commitQueue) close() {
	q.mu.Lock()
	q.closed = true
	q.mu.Unlock()
	q.changed.Signal()
	q.drainer.Wait()
}

func (s *Store) commit(group []*Commit) {
	ctx, cancel := sharedWrite()
	defer cancel()
	names := make([]string, len(group))
	for i, c := range group {
		names[i] = c.edit.Name
	}
	err := s.write(ctx, names, func(tx transaction, k *keyring) error {
		for _, c := range group {
			if c.err = s.apply(ctx, tx, k, c); c.err != nil && !errors.Is(c.err, ErrConflict) {
				return c.err
			}
		}
		return nil
	})
	if err != nil && len(group) > 1 && errors.Is(err, ErrDamaged) {
		// One damaged account must not fail the edits beside it.
		for i := range group {
			s.commit(group[i : i+1])
		}
		return
	}
	for _, c := range group {
		c.finish(cmp.Or(err, c.err))
	}
}

// apply finds any conflict before it writes.
func (s *Store) apply(ctx context.Context, tx transaction, k *keyring, c *Commit) error {
	edit, day := c.edit, dayOf(c.edit.Time)
	if edit.Seen != nil {
		current, _, err := k.readAccount(ctx, tx, edit.Name)
		if err = ignoreNotFound(err); err != nil || k.generation != edit.Seen.Generation || !bytes.Equal(current.Profile, edit.Seen.Profile) {
			return cmp.Or(err, ErrConflict)
		}
	}
	if edit.makesState() {
		edit.From = Version{}
	}
	if err := tx.putState(ctx, k.stateLookup(edit.Name), edit.From, stateRow{c.Version, day}); err != nil {
		return err
	}
	for _, r := range edit.Put {
		if err := tx.putRecord(ctx, k.sealRecord(c.Version.id, edit.Name, r)); err != nil {
			return err
		}
	}
	for _, id := range edit.Delete {
		if err := tx.deleteRecord(ctx, id); err != nil {
			return err
		}
	}
	if err := k.putHistory(ctx, tx, c.Version.id, edit.History); err != nil {
		return err
	}
	for _, name := range edit.Count {
		if err := tx.count(ctx, countRow{day, name, 1}); err != nil {
			return err
		}
	}
	if edit.Account != nil {
		done, err := s.update(ctx, tx, k, edit.Name, edit.Account.copyContent)
		if err != nil {
			return err
		}
		if done == created {
			edit.Log = Enrolled
		}
	}
	if edit.Log == "" {
		return nil
	}
	return k.putEntry(ctx, tx, s.newEntry(c.caller, edit.Log, k.subject(edit.Name), edit.Item))
}
