package tactus

import (
	"errors"
	"hash/maphash"

	"github.com/tactus-auth/tactus/internal/evidence/forgery"
	"github.com/tactus-auth/tactus/internal/profile"
	"github.com/tactus-auth/tactus/internal/store"
	"github.com/tactus-auth/tactus/timeline"
)

// derived is what is costly to work out from a profile. It passes from a stale
// dossier to the next, since most changes leave the profile alone.
type derived struct {
	from uint64 // the hash of that profile

	// Each is nil until needed.
	template *profile.Template
	own      map[viewpoint]profile.Template // of the sessions that need one
	enrolled []*forgery.Memory              // of what the profile holds, and of all that Enroll gave it
}

type viewpoint struct {
	source   profile.Source
	anchored bool
}

var profileSeed = maphash.MakeSeed()

func hashProfile(data []byte) uint64 { return maphash.Bytes(profileSeed, data) }

// storedAccount returns the account as of the dossier's stamp, or later.
func (c *change) storedAccount() store.Account {
	if c.account != nil {
		return *c.account
	}
	c.fail(c.awaitLast(c.ctx))
	stored, err := c.engine.store.Get(c.ctx, c.name)
	if !errors.Is(err, store.ErrNotFound) {
		c.fail(err)
	}
	if hash := hashProfile(stored.Profile); hash != c.derived.from {
		c.derived = derived{from: hash}
	}
	c.account, c.verified = &stored, true
	return stored
}

// verify drops whatever was derived from another profile than the dossier's.
func (c *change) verify() {
	if !c.verified {
		c.storedAccount()
	}
}

func (c *change) readProfile() *profile.Profile {
	if c.profile == nil {
		var err error
		if c.profile, err = profile.Parse(c.storedAccount().Profile); err != nil {
			c.fail(err)
			c.profile = &profile.Profile{}
		}
	}
	return c.profile
}

// editProfile returns the profile, which is then stored with the change.
func (c *change) editProfile() *profile.Profile {
	p := c.readProfile()
	c.taught, c.derived.template, c.derived.own = true, nil, nil
	return p
}

func (c *change) accountTemplate() profile.Template {
	switch c.verify(); {
	case c.derived.template != nil:
	case c.taught:
		c.derived.template = new(c.profile.Template(c.engine.model.inner))
	default:
		template, err := c.engine.template(c.storedAccount())
		c.fail(err)
		c.derived.template = &template
	}
	return *c.derived.template
}

// memories returns all that the account remembers of typing, but for one session's.
func (c *change) memories(except *liveSession) []*forgery.Memory {
	if c.verify(); c.derived.enrolled == nil {
		// The profile may hold typing that the other memories have let go.
		var held, given forgery.Memory
		for _, d := range c.readProfile().Devices {
			c.key.Observe(d.Typing(), d.Keystrokes(), &held)
		}
		c.fail(given.UnmarshalBinary(c.readProfile().Sketch))
		c.derived.enrolled = []*forgery.Memory{&held, &given}
	}
	memories := append(append(make([]*forgery.Memory, 0, 3+len(c.sessions)), c.derived.enrolled...), &c.seen)
	for _, s := range c.sessions {
		if s != except {
			memories = append(memories, &s.Seen)
		}
	}
	return memories
}

// A sessionProfile is the account's profile as one of its sessions sees it.
type sessionProfile struct {
	*change
	s *liveSession
}

func (p sessionProfile) source() profile.Source { return profile.Source(p.s.id) }

func (p sessionProfile) current() profile.Template {
	if !p.s.NeedsOwnTemplate() {
		return p.accountTemplate()
	}
	p.verify()
	view := viewpoint{p.source(), p.s.Teaching.Anchored}
	template, known := p.derived.own[view]
	if !known {
		template = p.readProfile().TemplateFor(p.engine.model.inner, view.source, view.anchored)
		if p.derived.own == nil {
			p.derived.own = map[viewpoint]profile.Template{}
		}
		p.derived.own[view] = template
	}
	return template
}

func (p sessionProfile) Ready() bool                      { return p.current().Ready() }
func (p sessionProfile) Judge(t timeline.Timeline) Result { return p.current().Judge(t) }
func (p sessionProfile) Unlearn()                         { p.editProfile().Unlearn(p.source()) }
func (p sessionProfile) Keep()                            { p.editProfile().Keep(p.source()) }

func (p sessionProfile) Teach(firm, tentative timeline.Timeline) {
	p.editProfile().Teach(p.engine.model.inner, p.source(), firm, tentative, p.now)
}

func (p sessionProfile) LearnMatch(t timeline.Timeline) {
	if p.readProfile().LearnMatch(p.engine.model.inner, t, p.now) {
		p.editProfile()
	}
}
