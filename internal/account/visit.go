package account

import (
	"github.com/tactus-auth/tactus/internal/account/profile"
	"github.com/tactus-auth/tactus/internal/decide"
	"github.com/tactus-auth/tactus/internal/evidence"
	"github.com/tactus-auth/tactus/internal/evidence/forgery"
	"github.com/tactus-auth/tactus/internal/session"
)

// A visit implements [session.Account] for one session, within a transaction.
type visit struct {
	tx *transaction
	s  *liveSession
}

func (tx *transaction) env(s *liveSession) session.Env {
	return session.Env{Account: visit{tx, s}, Channels: tx.service.Channels, Now: tx.now, Fresh: tx.service.Policy.Fresh}
}

func (v visit) Ready() bool            { return v.tx.templateFor(v.s).Ready() }
func (v visit) Knows(unit string) bool { return v.tx.templateFor(v.s).Knows(unit) }
func (v visit) LockedOut() bool        { return v.tx.lockedOut(v.s.id) }
func (v visit) Attempt(matched bool)   { v.tx.attempt(v.s.id, matched) }
func (v visit) Commit()                { v.tx.editProfile().Commit(profile.Source(v.s.id)) }
func (v visit) Rollback()              { v.tx.editProfile().Rollback(profile.Source(v.s.id)) }

func (v visit) Weigh(c evidence.Channel, in evidence.Input) decide.Weight {
	return v.tx.templateFor(v.s).Weigh(profile.NewProbe(c, in))
}

func (v visit) Replayed(c evidence.Channel, in evidence.Input, last int, own *forgery.Sketches) bool {
	return v.tx.replayed(c, in, last, own)
}

func (v visit) Update(c evidence.Channel, accepted, provisional evidence.Input, mayAddDevice bool) {
	v.tx.editProfile().Update(profile.Source(v.s.id), c, accepted, provisional, mayAddDevice, v.tx.now)
}

func (v visit) LearnMatch(c evidence.Channel, in evidence.Input) {
	if v.tx.readProfile().LearnMatch(c, in, v.tx.now) {
		v.tx.editProfile()
	}
}
