package account

import (
	"github.com/tactus-auth/tactus/internal/account/profile"
	"github.com/tactus-auth/tactus/internal/decide"
	"github.com/tactus-auth/tactus/internal/evidence"
	"github.com/tactus-auth/tactus/internal/evidence/forgery"
	"github.com/tactus-auth/tactus/internal/history"
	"github.com/tactus-auth/tactus/internal/session"
	"github.com/tactus-auth/tactus/internal/store"
)

// A visit implements [session.Account] for one visitor, within a transaction.
type visit struct {
	tx      *transaction
	session store.ID
	visitor *session.Visitor
}

func (tx *transaction) env(s *liveSession) session.Env {
	return session.Env{Account: visit{tx, s.id, s.Visitors[0]}, Channels: tx.service.Channels, Now: tx.now, Fresh: tx.service.Policy.Fresh}
}

// sourceOf puts a visitor's number above the bits of their session's ID.
func sourceOf(session store.ID, v *session.Visitor) profile.Source {
	return profile.Source(session) | profile.Source(v.Number)<<56
}

func (v visit) For(other *session.Visitor) session.Account { return visit{v.tx, v.session, other} }

func (v visit) source() profile.Source     { return sourceOf(v.session, v.visitor) }
func (v visit) template() profile.Template { return v.tx.templateFor(v.source(), v.visitor) }

func (v visit) Ready() bool            { return v.template().Ready() }
func (v visit) Knows(unit string) bool { return v.template().Knows(unit) }
func (v visit) LockedOut() bool        { return v.tx.lockedOut(v.source()) }
func (v visit) Attempt(matched bool)   { v.tx.attempt(v.source(), matched) }
func (v visit) Commit()                { v.noteLearnt(v.tx.editProfile().Commit(v.source())) }
func (v visit) Rollback()              { v.tx.editProfile().Rollback(v.source()) }

func (v visit) Weigh(c evidence.Channel, in evidence.Input) decide.Weight {
	return v.template().Weigh(profile.NewProbe(c, in))
}

func (v visit) Replayed(c evidence.Channel, in evidence.Input, last int, own *forgery.Sketches) bool {
	return v.tx.replayed(c, in, last, own)
}

func (v visit) Update(c evidence.Channel, accepted, provisional evidence.Input, mayAddDevice bool) {
	v.tx.editProfile().Update(v.source(), c, accepted, provisional, mayAddDevice, v.tx.now)
}

func (v visit) LearnMatch(c evidence.Channel, in evidence.Input) {
	if spans := v.tx.readProfile().LearnMatch(c, in, v.tx.now); spans != nil {
		v.tx.editProfile()
		v.noteLearnt(spans)
	}
}

// noteLearnt lets the profile forget the session's input later, should it prove to be fraud.
func (v visit) noteLearnt(spans []history.Span) {
	notes := &v.tx.find(v.session).Notes
	notes.Learnt = append(notes.Learnt, spans...)
}
