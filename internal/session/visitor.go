package session

import (
	"slices"
	"time"

	"github.com/tactus-auth/tactus/internal/decide"
	"github.com/tactus-auth/tactus/internal/evidence"
	"github.com/tactus-auth/tactus/internal/evidence/browser"
	"github.com/tactus-auth/tactus/internal/session/trust"
)

// A Visitor is whoever uses one browser within a session. Each is judged and
// trusted apart, so that a thief with a copy of the site's cookie gains nothing
// from the owner's input. Browsers without a key count as one.
type Visitor struct {
	Number  int
	Browser browser.ID

	Trust    trust.Machine
	Tracks   []*track
	Sequence decide.Sequence
	Latest   decide.Result // at the last window, or at the mismatch that stands
	Learning learning

	Peaks     peaks
	Confirmed time.Time

	// Judged says that input has had a verdict, so that the visitor can never again
	// pass for one who gave none.
	Judged bool

	// Superseded says that another visitor has been confirmed since this one's last input.
	Superseded bool

	session *Session
}

// result returns the verdict on the visitor as it stands.
func (v *Visitor) result(env Env) decide.Result {
	r := v.Latest
	switch {
	case r.Verdict == decide.Mismatch, r.Has(decide.TimerTooCoarse):
	case !env.Account.Ready():
		r = decide.Abstain(decide.Learning, decide.ThinProfile)
	case r.Has(decide.ThinProfile): // in the channels that the visitor has used
		r = decide.Abstain(decide.Insufficient, decide.ThinProfile)
	case r.Verdict == "" && len(v.Tracks) == 0:
		r = decide.Abstain(decide.Insufficient, decide.NoTyping)
	case r.Verdict == "":
		r = decide.Abstain(decide.Insufficient, decide.TooFewKeystrokes)
	case r.Verdict == decide.Match && !env.isFresh(v.Trust.Matched),
		r.Has(decide.Relearning) && v.Trust.At(env.Now, env.Fresh) != trust.Enrolling:
		r = decide.Abstain(decide.Insufficient, decide.StaleEvidence)
	}
	return v.describe(r)
}

// describe adds the visitor's flags to a result, and its counts of input.
func (v *Visitor) describe(r decide.Result) decide.Result {
	r = r.Overrule(slices.DeleteFunc(slices.Clone(v.Trust.Flags), r.Has)...)
	r.Keystrokes, r.Parts = v.keystrokes(), slices.Clone(r.Parts)
	for _, t := range v.Tracks {
		if i := slices.IndexFunc(r.Parts, func(p decide.Part) bool { return p.Channel == t.Name }); i >= 0 {
			r.Parts[i].Count = t.Count
		}
	}
	return r
}

func (v *Visitor) keystrokes() (n int) {
	for _, t := range v.Tracks {
		if t.spec().Unit == evidence.Keystrokes {
			n += t.Count + t.Skipped
		}
	}
	return n
}

// browserKnown reports whether the account has been vouched for on the visitor's browser.
func (v *Visitor) browserKnown(env Env) bool {
	return v.Browser != browser.ID{} && env.Account.Weigh(browser.Channel, browser.Input{v.Browser}).Device() > 0
}

// learnBrowser makes the browser of a visitor who was just vouched for known.
func (v *Visitor) learnBrowser(env Env) {
	if v.Browser != (browser.ID{}) && v.Trust.State.Learns() && v.Trust.MayAddDevice(env.Now, env.Fresh) {
		env.Account.Update(browser.Channel, browser.Input{v.Browser}, browser.Input{}, true)
		v.Learning.Pending = true
	}
}

// confirm records that the visitor has proved to be the owner.
func (v *Visitor) confirm(env Env) {
	v.expire(env)
	latest := v.Latest
	stranger := latest.Verdict == decide.Mismatch || latest.Person.Verdict == decide.Mismatch
	flagged := v.Trust.State == trust.Flagged
	if stranger || flagged {
		// The input so far may be someone else's, or nobody's.
		v.withdraw(env)
		v.restart(env, v.Tracks...)
	}
	for _, t := range v.Tracks {
		if v.holdsSignIn(env, t) {
			t.Accepted = min(t.Accepted, t.Count-1)
			continue
		}
		if flagged {
			t.recent = t.spec().Empty // or its end would be flagged again
		}
		if !v.Trust.State.Learns() {
			t.Accepted = max(t.Accepted, t.firstAfter(env.Now.Add(-env.Fresh)))
		}
	}
	unfamiliar := !flagged && (latest.Has(decide.NewDevice) || latest.Has(decide.NewInputMode))
	relearn := stranger || unfamiliar || v.Trust.State == trust.Enrolling
	if v.Trust.Vouch(env.Now, relearn); relearn {
		v.Latest = decide.Abstain(decide.Learning, decide.Relearning)
	} else if latest.Has(decide.Relearning) || latest.Has(decide.TooManyAttempts) || latest.Has(decide.BadProof) {
		v.Latest = decide.Result{}
	}
	v.Learning.Recognised, v.Confirmed, v.Sequence.Credit = v.Latest.Verdict == decide.Match, env.Now, max(v.Sequence.Credit, 0)
	for _, t := range v.Tracks {
		v.learnDue(env, t)
	}
	v.learnBrowser(env)
	v.flush(env)
}

// holdsSignIn reports whether a track's last event is the entry with which the visitor
// lately signed in, and is no forgery. A confirm learns that even if it mismatched. No
// other follows the confirm, so an owner whose text or hands have changed would
// otherwise mismatch at every sign-in.
func (v *Visitor) holdsSignIn(env Env, t *track) bool {
	onlyMismatched := !slices.ContainsFunc(v.Trust.Flags, func(r decide.Reason) bool { return r != decide.DifferentPerson })
	return onlyMismatched && t.spec().Group != nil && t.recent.Len() > 0 && t.Arrived.Equal(v.session.Started) && env.isFresh(t.Arrived)
}

// flag records a mismatch or a forgery.
func (v *Visitor) flag(env Env, reason decide.Reason) {
	// A self-enrolment was accepted at once, so no delay has kept a machine's out.
	if reason == decide.Automation && v.Learning.SelfEnrolled && v.Trust.State.Learns() &&
		slices.ContainsFunc(v.Tracks, func(t *track) bool { return t.Accepted > max(t.Count-t.spec().Long, 0) }) {
		v.rollback(env)
	}
	v.withdraw(env)
	v.Trust.Flag(reason)
}
