// Package session follows one signed-in visit: it takes in batches of input, keeps
// a verdict, and decides what the profile may learn. It reads no clock and no
// store; the time and the account are handed to it.
package session

import (
	"slices"
	"time"

	"github.com/tactus-auth/tactus/internal/decide"
	"github.com/tactus-auth/tactus/internal/evidence"
	"github.com/tactus-auth/tactus/internal/evidence/forgery"
	"github.com/tactus-auth/tactus/internal/session/trust"
)

// An Account is the visited account as one session sees it.
type Account interface {
	// Ready, Knows and Weigh are those of the profile's template, which leaves out
	// the session's provisional input.
	Ready() bool
	Knows(unit string) bool
	Weigh(evidence.Channel, evidence.Input) decide.Weight

	// Replayed adds the last events of some input to own, and reports whether own or
	// the account has seen them before.
	Replayed(c evidence.Channel, in evidence.Input, last int, own *forgery.Sketches) bool

	// LockedOut reports whether too many other attempts in a row have failed.
	LockedOut() bool
	// Attempt counts the session as failed, or if it matched, ends the run of failures.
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

// A Session is the whole state of one visit. The JSON names are stored.
type Session struct {
	ID        string    `json:"id"`
	TokenHash []byte    `json:"token"`
	Started   time.Time `json:"started"`
	Used      time.Time `json:"used"`

	Trust    trust.Machine   `json:"trust"`
	Tracks   []*track        `json:"tracks,omitempty"`
	Sequence decide.Sequence `json:"sequence,omitzero"`
	Latest   decide.Result   `json:"latest,omitzero"` // at the last window, or at the mismatch that stands
	Learning learning        `json:"learning,omitzero"`
	Intake   intake          `json:"intake,omitzero"`

	// Judged says that input has had a verdict, so that the visitor can never again
	// pass for one who gave none.
	Judged bool `json:"judged,omitzero"`

	Forced     decide.Verdict `json:"forced,omitzero"`
	Reported   decide.Verdict `json:"reported,omitzero"` // the last that the site was told
	Challenged bool           `json:"challenged,omitzero"`

	Seen forgery.Seen `json:"-"`
	log  log
}

// New returns a session that has had no input.
func New(trusted bool, now time.Time) *Session {
	s := &Session{Started: now, Used: now, Seen: forgery.Seen{}}
	if trusted {
		s.Trust.Vouch(now, false)
	}
	return s
}

// Result returns the verdict on the session as it stands.
func (s *Session) Result(env Env) decide.Result {
	r := s.Latest
	switch {
	case r.Verdict == decide.Mismatch, r.Has(decide.TimerTooCoarse):
	case !env.Account.Ready():
		r = decide.Abstain(decide.Learning, decide.ThinProfile)
	case r.Verdict == "" && len(s.Tracks) == 0:
		r = decide.Abstain(decide.Insufficient, decide.NoTyping)
	case r.Verdict == "":
		r = decide.Abstain(decide.Insufficient, decide.TooFewKeystrokes)
	case r.Verdict == decide.Match && !env.isFresh(s.Trust.Matched),
		r.Has(decide.Relearning) && s.Trust.At(env.Now, env.Fresh) != trust.Enrolling:
		r = decide.Abstain(decide.Insufficient, decide.StaleEvidence)
	}
	return s.describe(r)
}

// describe adds the session's flags to a result, and its counts of input.
func (s *Session) describe(r decide.Result) decide.Result {
	r = r.Overrule(slices.DeleteFunc(slices.Clone(s.Trust.Flags), r.Has)...)
	r.Keystrokes, r.Parts = 0, slices.Clone(r.Parts)
	for _, t := range s.Tracks {
		if t.spec().Unit == evidence.Keystrokes {
			r.Keystrokes += t.Count + t.Skipped
		}
		if i := slices.IndexFunc(r.Parts, func(p decide.Part) bool { return p.Channel == t.Name }); i >= 0 {
			r.Parts[i].Count = t.Count
		}
	}
	return r
}

// Recent returns the input that the session holds.
func (s *Session) Recent() evidence.Sample {
	sample := evidence.Sample{}
	for _, t := range s.Tracks {
		sample[t.Name] = t.recent
	}
	return sample
}

// Confirm records that the visitor has proved to be the owner.
func (s *Session) Confirm(env Env) {
	s.expire(env)
	latest := s.Latest
	stranger := latest.Verdict == decide.Mismatch || latest.Person.Verdict == decide.Mismatch
	flagged := s.Trust.State == trust.Flagged
	if stranger || flagged {
		// The input so far may be someone else's, or nobody's.
		s.withdraw(env)
		s.restart(env, s.Tracks...)
	}
	for _, t := range s.Tracks {
		if flagged {
			t.recent = t.spec().Empty // or its end would be flagged again
		}
		if !s.Trust.State.Learns() {
			t.Accepted = max(t.Accepted, t.firstAfter(env.Now.Add(-env.Fresh)))
		}
	}
	unfamiliar := !flagged && (latest.Has(decide.NewDevice) || latest.Has(decide.NewInputMode))
	relearn := stranger || unfamiliar || s.Trust.State == trust.Enrolling
	if s.Trust.Vouch(env.Now, relearn); relearn {
		s.Latest = decide.Abstain(decide.Learning, decide.Relearning)
	} else if latest.Has(decide.Relearning) || latest.Has(decide.TooManyAttempts) {
		s.Latest = decide.Result{}
	}
	s.Learning.Recognised, s.Forced, s.Sequence.Credit = s.Latest.Verdict == decide.Match, "", max(s.Sequence.Credit, 0)
	for _, t := range s.Tracks {
		s.learnDue(env, t)
	}
	s.Flush(env)
}

// Reject records that the visitor has failed a challenge. It takes back what was
// learnt since the last change of person, or everything if there was none.
func (s *Session) Reject(env Env) {
	s.rollback(env)
	s.Trust.Flag(decide.Rejected)
	s.Forced = ""
}

// flag records a mismatch or a forgery.
func (s *Session) flag(env Env, reason decide.Reason) {
	// A self-enrolment was accepted at once, so no delay has kept a machine's out.
	if reason == decide.Automation && s.Learning.SelfEnrolled && s.Trust.State.Learns() &&
		slices.ContainsFunc(s.Tracks, func(t *track) bool { return t.Accepted > max(t.Count-t.spec().Long, 0) }) {
		s.rollback(env)
	}
	s.withdraw(env)
	s.Trust.Flag(reason)
}
