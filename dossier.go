package tactus

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"slices"
	"time"

	"github.com/tactus-auth/tactus/internal/evidence/forgery"
	"github.com/tactus-auth/tactus/internal/profile"
	"github.com/tactus-auth/tactus/internal/session"
	"github.com/tactus-auth/tactus/internal/store"
)

// A dossier is one account's live state, decoded: a copy of what the store held
// at some stamp. Whatever is worked out from it counts only if the store still
// has that stamp afterwards.
type dossier struct {
	name     string
	stamp    store.Version
	last     *store.Commit  // the one that gives it that stamp, if this process made it
	sessions []*liveSession // oldest first

	key       *forgery.Key
	seen      forgery.Memory // of ended sessions and whole samples
	seenID    store.ID
	pressesID store.ID
	failed    []store.ID
	failedID  store.ID

	derived  derived
	verified bool // whether derived is known to be from this dossier's profile
}

type liveSession struct {
	*session.Session
	id, annexID store.ID
}

func (e *Engine) decodeDossier(name string, stored store.State) (_ *dossier, err error) {
	d := &dossier{name: name, stamp: stored.Version, key: e.replayKey(name)}
	annexes := map[store.ID]store.Record{}
	for _, r := range stored.Records {
		switch r.Kind {
		case store.Screening:
			if json.Unmarshal(r.Data, &d.failed) == nil {
				d.failedID = r.ID
				continue
			}
			d.seenID, err = r.ID, d.seen.UnmarshalBinary(r.Data)
		case store.Presses:
			d.pressesID = r.ID
		case store.SessionLog:
			owner := store.ID(binary.BigEndian.Uint64(r.Data))
			r.Data = r.Data[8:]
			annexes[owner] = r
		}
	}
	for _, r := range stored.Records {
		if r.Kind == store.Session && err == nil {
			s := &liveSession{id: r.ID, annexID: annexes[r.ID].ID}
			s.Session, err = session.Decode(r.Data, annexes[r.ID].Data)
			d.sessions = append(d.sessions, s)
		}
	}
	return d, err
}

// awaitLast waits for the store to catch up with the dossier. If it never will,
// the operation has to start again.
func (d *dossier) awaitLast(ctx context.Context) error {
	if d.last == nil {
		return nil
	}
	err := d.last.Wait(ctx)
	if err != nil && ctx.Err() == nil {
		return store.ErrConflict
	}
	return err
}

// A change is one attempt at an operation on a dossier. Its methods go on
// harmlessly after a failure, which is then reported in the operation's place.
type change struct {
	*dossier
	ctx    context.Context
	engine *Engine
	now    time.Time

	edit    store.Edit
	dirty   []*liveSession
	due     map[*liveSession]time.Time // for those whose place on the schedule moves
	account *store.Account             // nil until needed
	profile *profile.Profile           // nil until needed
	taught  bool
	err     error
}

func (c *change) fail(err error) {
	if c.err == nil {
		c.err = err
	}
}

func (c *change) newID() store.ID {
	id, err := c.engine.store.NewID(c.ctx)
	c.fail(err)
	return id
}

func (c *change) remember(typing *forgery.Memory) {
	if typing.Empty() {
		return
	}
	if c.seenID == 0 {
		c.seenID = c.newID()
	}
	c.seen.Merge(typing)
	data, err := c.seen.MarshalBinary()
	c.fail(err)
	c.edit.Put = append(c.edit.Put, store.Record{ID: c.seenID, Kind: store.Screening, Data: data})
}

// save has the session stored with the change.
func (c *change) save(s *liveSession) {
	if !slices.Contains(c.dirty, s) {
		c.dirty = append(c.dirty, s)
	}
}

// settle brings the profile up to date with the trusted sessions that started
// before one, or with all of them if that is nil.
func (c *change) settle(before *liveSession) {
	for _, s := range c.sessions {
		if s == before {
			return
		}
		if s.Owes() {
			s.Lend(sessionProfile{c, s})
			c.save(s)
		}
	}
}

// finish returns what the change has to store, and whether that is anything.
func (c *change) finish() (store.Edit, bool) {
	edit := c.edit
	edit.Name, edit.From, edit.Time = c.name, c.stamp, c.now
	for _, s := range c.dirty {
		state, annex, err := s.Encode()
		c.fail(err)
		edit.Put = append(edit.Put, store.Record{ID: s.id, Kind: store.Session, Data: state, Due: c.due[s]})
		if annex != nil {
			if s.annexID == 0 {
				s.annexID = c.newID()
			}
			annex = append(binary.BigEndian.AppendUint64(nil, uint64(s.id)), annex...)
			edit.Put = append(edit.Put, store.Record{ID: s.annexID, Kind: store.SessionLog, Data: annex})
		}
	}
	if c.taught {
		data, err := c.profile.MarshalBinary()
		c.fail(err)
		c.derived.from = hashProfile(data)
		edit.Account = &store.Account{Profile: data, Cache: c.engine.cache(c.accountTemplate())}
	}
	return edit, len(edit.Put)+len(edit.Delete) > 0 || c.taught
}

func (c *change) setting(s *liveSession) session.Setting {
	return session.Setting{Profile: sessionProfile{c, s}, Now: c.now, Fresh: c.engine.policy.Fresh}
}
