// Package session follows one signed-in visit: it takes in batches of input, keeps
// a verdict, and decides what the profile may learn. It reads no clock and no
// store; the time and the account are handed to it.
package session

import (
	"cmp"
	"slices"
	"time"

	"github.com/tactus-auth/tactus/internal/decide"
	"github.com/tactus-auth/tactus/internal/evidence"
	"github.com/tactus-auth/tactus/internal/evidence/browser"
	"github.com/tactus-auth/tactus/internal/evidence/forgery"
	"github.com/tactus-auth/tactus/internal/history"
	"github.com/tactus-auth/tactus/internal/session/trust"
)

// An Account is the visited account as one visitor sees it.
type Account interface {
	// For returns the account as a visitor of the same session sees it.
	For(*Visitor) Account

	// Ready, Knows and Weigh are those of the profile's template, which leaves out
	// the visitor's provisional input.
	Ready() bool
	Knows(unit string) bool
	Weigh(evidence.Channel, evidence.Input) decide.Weight

	// Replayed adds the last events of some input to own, and reports whether own or
	// the account has seen them before.
	Replayed(c evidence.Channel, in evidence.Input, last int, own *forgery.Sketches) bool

	// LockedOut reports whether too many other attempts in a row have failed.
	LockedOut() bool
	// Attempt counts the visitor as failed, or if they matched, ends the run of failures.
	Attempt(matched bool)

	// Update, Commit, Rollback and LearnMatch are those of the profile.
	Update(c evidence.Channel, accepted, provisional evidence.Input, mayAddDevice bool)
	Commit()
	Rollback()
	LearnMatch(evidence.Channel, evidence.Input)
}

// An Env is a session's environment during one call.
type Env struct {
	Account  Account
	Channels evidence.Channels
	Now      time.Time
	Fresh    time.Duration // how long evidence lasts
}

func (env Env) isFresh(t time.Time) bool { return env.Now.Sub(t) < env.Fresh }

// of returns the environment that a visitor's methods take.
func (env Env) of(v *Visitor) Env {
	env.Account = env.Account.For(v)
	return env
}

// A Session is the whole state of one visit.
type Session struct {
	ID        string
	TokenHash []byte
	Started   time.Time
	Used      time.Time

	// Visitors has one for each browser. There is only the first, unless the site's
	// cookie has been copied or the browser's key has changed.
	Visitors []*Visitor

	// Claimed says that the first visitor has shown which browser they have.
	Claimed bool

	// Rejected makes a visitor who arrives after a reject start out flagged.
	Rejected bool

	Intake intake
	Proofs []proof

	Forced     decide.Verdict
	Reported   decide.Verdict // the last that the site was told
	Challenged bool

	Notes      history.Notes
	MatchNoted time.Time // when the profile was last told which devices matched

	// Archived counts the windows that the history has, and SinceArchived the later ones.
	Archived      int
	SinceArchived int

	Seen forgery.Seen
	log  log
}

// New returns a session that has had no input.
func New(trusted bool, now time.Time) *Session {
	s := &Session{Started: now, Used: now}
	if first := s.addVisitor(); trusted {
		first.Trust.Vouch(now, false)
	}
	return s
}

func (s *Session) addVisitor() *Visitor {
	v := &Visitor{Number: len(s.Visitors), session: s}
	if s.Visitors = append(s.Visitors, v); s.Rejected {
		v.Trust.Flag(decide.Rejected)
	}
	return v
}

// visitor returns the one who has a browser, or nil.
func (s *Session) visitor(id browser.ID) *Visitor {
	for _, v := range s.Visitors {
		if v.Browser == id || !s.Claimed {
			return v
		}
	}
	return nil
}

// Add takes in a batch that was just admitted, or the input of a sign-in.
func (s *Session) Add(env Env, b Batch) {
	v, isFirst := s.visitor(b.Browser), !s.Claimed
	if v == nil {
		v = s.addVisitor()
	}
	v.Browser, s.Claimed = b.Browser, true
	if v.add(env.of(v), b); isFirst {
		v.learnBrowser(env.of(v))
	}
	if b.Proof != "" {
		s.addProof(b.Proof, v, env.Now)
	}
}

// RefuseSignIn records that the session was started with a proof that is no good.
func (s *Session) RefuseSignIn() {
	s.Visitors[0].Latest = decide.Abstain(decide.Insufficient, decide.BadProof)
}

// Flagged reports whether any visitor is.
func (s *Session) Flagged() bool { return s.speaker().Trust.State == trust.Flagged }

// speaker returns the visitor whose verdict is the whole session's, for a caller
// who does not say which browser is asking: one who is flagged, or else the one
// with the latest evidence.
func (s *Session) speaker() *Visitor {
	best := s.Visitors[0]
	for _, v := range s.Visitors {
		switch {
		case v.Superseded:
		case v.Trust.State == trust.Flagged:
			return v
		case best.Superseded, v.Trust.Evidence().After(best.Trust.Evidence()), v.Judged && !best.Judged && best.Trust.Evidence().IsZero():
			best = v
		}
	}
	return best
}

// Keystrokes counts those of all the visitors.
func (s *Session) Keystrokes() (n int) {
	for _, v := range s.Visitors {
		n += v.keystrokes()
	}
	return n
}

// Recent returns the input that the session holds.
func (s *Session) Recent() evidence.Sample {
	sample := evidence.Sample{}
	for _, v := range s.Visitors {
		for _, t := range v.Tracks {
			sample[t.Name] = cmp.Or(sample[t.Name], t.spec().Empty).Join(t.recent)
		}
	}
	return sample
}

// Confirm records that a visitor has shown that they are the owner. Nil stands for
// the first, since a thief with the cookie would have come later.
func (s *Session) Confirm(env Env, visitor *Visitor) {
	confirmed := cmp.Or(visitor, s.Visitors[0])
	for _, v := range s.Visitors {
		v.Superseded = v != confirmed
	}
	s.Rejected, s.Forced = false, ""
	confirmed.confirm(env.of(confirmed))
}

// Reject records that a challenge was failed. It takes back what was learnt since
// the last change of person, or everything if there was none.
func (s *Session) Reject(env Env) {
	s.Rejected, s.Forced = true, ""
	for _, v := range s.Visitors {
		v.rollback(env.of(v))
		v.Trust.Flag(decide.Rejected)
	}
}

// Abandon takes back all that is not committed, and rules out learning any more.
func (s *Session) Abandon(env Env) {
	for _, v := range s.Visitors {
		v.rollback(env.of(v))
	}
}

// Dirty reports whether the profile lacks some of the input that trust covers.
func (s *Session) Dirty() bool { return slices.ContainsFunc(s.Visitors, (*Visitor).dirty) }

// Flush brings the profile up to date with the session.
func (s *Session) Flush(env Env) {
	for _, v := range s.Visitors {
		v.flush(env.of(v))
	}
}

// End makes what was learnt permanent.
func (s *Session) End(env Env) {
	for _, v := range s.Visitors {
		v.end(env.of(v))
	}
}
