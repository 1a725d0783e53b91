package account

import (
	"errors"
	"hash/maphash"
	"time"

	"github.com/tactus-auth/tactus/internal/account/profile"
	"github.com/tactus-auth/tactus/internal/evidence/forgery"
	"github.com/tactus-auth/tactus/internal/session"
	"github.com/tactus-auth/tactus/internal/store"
)

// derived is what is costly to work out from a profile. It passes from a stale
// state to the next, since most transactions leave the profile alone.
type derived struct {
	from uint64 // the hash of that profile

	// Each is nil until needed.
	template *profile.Template
	own      map[ownTemplate]profile.Template // of the visitors who need one
	enrolled []forgery.Seen                   // what the profile holds, and all that Enroll gave it

	allUsed time.Time // the profile's AllUsed, or zero until it is read
}

type ownTemplate struct {
	source       profile.Source
	selfEnrolled bool
}

var profileSeed = maphash.MakeSeed()

func hashProfile(data []byte) uint64 { return maphash.Bytes(profileSeed, data) }

// storedAccount returns the account as of the state's version, or later. It drops
// whatever was derived from another profile.
func (tx *transaction) storedAccount() store.Account {
	if tx.account != nil {
		return *tx.account
	}
	tx.fail(tx.awaitLast(tx.ctx))
	stored, err := tx.service.Store.Get(tx.ctx, tx.name)
	if !errors.Is(err, store.ErrNotFound) {
		tx.fail(err)
	}
	if hash := hashProfile(stored.Profile); hash != tx.derived.from {
		tx.derived = derived{from: hash}
	}
	tx.account, tx.validated = &stored, true
	return stored
}

func (tx *transaction) validDerived() *derived {
	if !tx.validated {
		tx.storedAccount()
	}
	return &tx.derived
}

// enrolled reports whether the name has an account, or is about to.
func (tx *transaction) enrolled() bool {
	return tx.dirtyProfile || tx.validDerived().from != hashProfile(nil)
}

func (tx *transaction) readProfile() *profile.Profile {
	if tx.profile == nil {
		var err error
		if tx.profile, err = tx.service.parseProfile(tx.storedAccount()); err != nil {
			tx.fail(err)
			tx.profile = &profile.Profile{}
		} else if t := tx.derived.template; t != nil {
			tx.profile.Reuse(*t) // It has the references that are too large for the stored cache.
		}
		tx.derived.allUsed = tx.profile.AllUsed(tx.now)
	}
	return tx.profile
}

// editProfile returns the profile, which is then stored with the transaction.
func (tx *transaction) editProfile() *profile.Profile {
	p := tx.readProfile()
	tx.dirtyProfile, tx.derived.template, tx.derived.own, tx.derived.allUsed = true, nil, nil, time.Time{}
	return p
}

func (tx *transaction) template() profile.Template {
	switch d := tx.validDerived(); {
	case d.template != nil:
	case tx.dirtyProfile:
		d.template = new(tx.profile.Template())
	default:
		t, err := tx.service.template(tx.storedAccount(), nil)
		tx.fail(err)
		d.template = &t
	}
	return *tx.derived.template
}

// templateFor returns the template that judges a visitor.
func (tx *transaction) templateFor(source profile.Source, v *session.Visitor) profile.Template {
	if !v.NeedsOwnTemplate() {
		return tx.template()
	}
	key := ownTemplate{source, v.Learning.SelfEnrolled}
	t, known := tx.validDerived().own[key]
	if !known {
		if t = tx.readProfile().TemplateFor(key.source, key.selfEnrolled); tx.derived.own == nil {
			tx.derived.own = map[ownTemplate]profile.Template{}
		}
		tx.derived.own[key] = t
	}
	return t
}

// enrolledSketches covers input that the account's other sketches may have dropped.
func (tx *transaction) enrolledSketches() []forgery.Seen {
	if tx.validDerived().enrolled == nil {
		p, held := tx.readProfile(), forgery.Seen{}
		for _, d := range p.Devices {
			d.Channel.Replayed(d.Vouched(), d.Len(), tx.key, &held.Of(d.Channel.Spec().Unit).Owner, nil)
		}
		given, err := forgery.ParseSeen(p.Sketches)
		tx.fail(err)
		tx.derived.enrolled = []forgery.Seen{held, given}
	}
	return tx.derived.enrolled
}
