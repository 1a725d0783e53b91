package session

import (
	"slices"

	"github.com/tactus-auth/tactus/internal/decide"
	"github.com/tactus-auth/tactus/internal/session/trust"
)

// A mismatch comes some time after the change of person. So a trusted session's
// latest input is only provisional in the profile, and is accepted once a long
// window more has followed. Even that can be rolled back until it is committed,
// which happens when the session ends or the person changes.

type learning struct {
	// Recognised says that input has read as the owner's since the last confirm.
	Recognised bool

	// SelfEnrolled says that input which nothing could judge, being an account's
	// first or following a confirm, now stands for the visitor.
	SelfEnrolled bool

	// Pending says that the profile may hold updates that are not committed.
	Pending bool
}

// NeedsOwnTemplate reports whether the account's template would misjudge the
// visitor, for holding their latest input or for outweighing their self-enrolment.
func (v *Visitor) NeedsOwnTemplate() bool {
	return v.Learning.SelfEnrolled || slices.ContainsFunc(v.Tracks, func(t *track) bool { return t.Provisional > t.Accepted })
}

// update accepts a track's input up to one position, and makes that up to another
// provisional. Neither goes back before what is accepted already.
func (v *Visitor) update(env Env, t *track, accepted, provisional int) {
	accepted = max(accepted, t.Accepted)
	if provisional = max(provisional, accepted); accepted > t.Accepted || provisional != max(t.Provisional, t.Accepted) {
		env.Account.Update(t.channel, t.between(t.Accepted, accepted), t.between(accepted, provisional), v.Trust.MayAddDevice(t.Arrived, env.Fresh))
		t.Accepted, t.Provisional, v.Learning.Pending = accepted, provisional, true
	}
}

// safeEnd returns the end of the input that a mismatch now would not cast doubt on.
func (v *Visitor) safeEnd(t *track) int {
	if end := t.Count - t.spec().Long; !v.Learning.Recognised || end < t.Proven {
		return end
	}
	return t.Proven
}

// trustedEnd returns the end of the input that trust covers. That leaves out a
// last window that reads as another person, and may yet become a mismatch.
func (v *Visitor) trustedEnd(t *track) int {
	if v.Latest.Person.Verdict == decide.Mismatch {
		return max(t.windowEnd()-t.spec().Short, t.Accepted)
	}
	return t.Count
}

// recognise follows a match.
func (v *Visitor) recognise() {
	v.Learning.Recognised = true
	for _, t := range v.Tracks {
		if t.Proven = t.windowEnd() - t.spec().Short; t.Short.Compared() {
			v.session.Seen.Of(t.spec().Unit).Promote(t.spec().Long)
		}
	}
}

// learnDue accepts the input whose time has come, a long window at a time since
// each update rewrites the profile.
func (v *Visitor) learnDue(env Env, t *track) {
	if !v.Trust.State.Learns() {
		return
	}
	spec := t.spec()
	v.session.Seen.Of(spec.Unit).Promote(t.Count - t.Accepted)
	switch {
	case t.Count-t.Accepted >= spec.MinProfile && t.channel.Judges() && v.Trust.MayAddDevice(env.Now, env.Fresh) &&
		(v.Trust.State == trust.Enrolling || !env.Account.Knows(spec.Unit)):
		// Nothing can judge this input, but it can judge all that follows.
		v.update(env, t, t.Count, 0)
		v.restart(env, t)
		v.Trust.Enrolled()
		v.Learning.SelfEnrolled, v.Learning.Recognised = true, true
	case v.safeEnd(t)-t.Accepted >= spec.Long:
		v.update(env, t, v.safeEnd(t), 0)
		v.Sequence.Credit = max(v.Sequence.Credit, 0) // The low scores were against a profile that lacked this.
	}
}

// review stops learning from input that does not deserve it, which takes less
// than a mismatch does.
func (v *Visitor) review(env Env, t *track, r, sustained decide.Result) {
	long := t.Long.Count >= t.spec().MinProfile
	moved := long && sustained.Device.Score <= decide.Tuning.MovedDevice || r.Has(decide.NewInputMode)
	switch state := v.Trust.State; {
	case state == trust.Enrolling:
	case state == trust.Trusted && (long && sustained.Person.Verdict == decide.Mismatch || v.Learning.Recognised && moved):
		v.personChanged(env)
		v.Trust.Distrust()
	case t.Short.Abstained == decide.TimerTooCoarse, state != trust.Trusted && r.Person.Verdict == decide.Mismatch:
		v.withdraw(env)
	}
}

// withdraw takes the latest input out of the profile, and rules out learning any
// of the input so far.
func (v *Visitor) withdraw(env Env) {
	for _, t := range v.Tracks {
		if v.Trust.State.Learns() && v.Learning.Recognised {
			v.update(env, t, v.safeEnd(t), 0)
		} else if v.Trust.State.Learns() {
			v.update(env, t, 0, 0) // None of it ever read as the owner's.
		}
		t.Accepted = t.Count
	}
}

// personChanged commits what was learnt of the owner, so that rejecting whoever
// came next does not lose it.
func (v *Visitor) personChanged(env Env) {
	if v.withdraw(env); v.Learning.Recognised && v.Learning.Pending {
		for _, t := range v.Tracks { // Drop what was still provisional when trust expired.
			env.Account.Update(t.channel, t.spec().Empty, t.spec().Empty, false)
		}
		env.Account.Commit()
		v.Learning.Pending, v.Learning.SelfEnrolled = false, false
	}
}

// rollback takes back all that is not committed, and ends trust.
func (v *Visitor) rollback(env Env) {
	if v.Learning.Pending {
		env.Account.Rollback()
	}
	v.StopLearning()
	v.Learning = learning{}
}

// StopLearning ends trust, and rules out learning any more of the input so far.
func (v *Visitor) StopLearning() {
	v.Trust.Distrust()
	v.Learning.SelfEnrolled = false
	for _, t := range v.Tracks {
		t.Accepted = t.Count
	}
}

// expire brings the state up to the present. Input that came while the session
// was trusted is still learnt, but a later mismatch can take back the last of it.
func (v *Visitor) expire(env Env) {
	state := v.Trust.At(env.Now, env.Fresh)
	if v.Trust.State.Learns() && !state.Learns() {
		for _, t := range v.Tracks {
			accepted := v.trustedEnd(t)
			if v.Learning.Recognised {
				accepted = min(accepted, v.safeEnd(t))
			}
			v.update(env, t, accepted, v.trustedEnd(t))
			t.Accepted = t.Count
		}
	}
	v.Trust.State = state
}

// dirty reports whether the profile lacks some of the input that trust covers.
func (v *Visitor) dirty() bool {
	return v.Trust.State.Learns() && slices.ContainsFunc(v.Tracks, func(t *track) bool { return v.trustedEnd(t) != max(t.Provisional, t.Accepted) })
}

func (v *Visitor) flush(env Env) {
	if v.dirty() {
		for _, t := range v.Tracks {
			v.update(env, t, 0, v.trustedEnd(t))
		}
	}
}

// end commits what was learnt. If nobody vouched for the last input but it
// matched, the profile is offered it as a strong match.
func (v *Visitor) end(env Env) {
	if v.flush(env); v.Learning.Pending {
		env.Account.Commit()
	}
	if v.Trust.State != trust.Untrusted || v.Latest.Verdict != decide.Match {
		return
	}
	for _, t := range v.Tracks {
		end := t.windowEnd()
		from := max(t.Accepted, t.Start, end-t.spec().Long, t.firstAfter(v.Trust.Matched.Add(-env.Fresh)))
		if t.Short.Compared() && end-from >= t.spec().Short {
			env.Account.LearnMatch(t.channel, t.between(from, end))
		}
	}
}
