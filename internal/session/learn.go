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
	Recognised bool `json:"recognised,omitzero"`

	// SelfEnrolled says that input which nothing could judge, being an account's
	// first or following a confirm, now stands for the visitor.
	SelfEnrolled bool `json:"self_enrolled,omitzero"`

	// Pending says that the profile may hold updates that are not committed.
	Pending bool `json:"pending,omitzero"`
}

// NeedsOwnTemplate reports whether the account's template would misjudge the
// session, for holding its latest input or for outweighing its self-enrolment.
func (s *Session) NeedsOwnTemplate() bool {
	return s.Learning.SelfEnrolled || slices.ContainsFunc(s.Tracks, func(t *track) bool { return t.Provisional > t.Accepted })
}

// update accepts a track's input up to one position, and makes that up to another
// provisional. Neither goes back before what is accepted already.
func (s *Session) update(env Env, t *track, accepted, provisional int) {
	accepted = max(accepted, t.Accepted)
	if provisional = max(provisional, accepted); accepted > t.Accepted || provisional != max(t.Provisional, t.Accepted) {
		env.Account.Update(t.channel, t.between(t.Accepted, accepted), t.between(accepted, provisional), s.Trust.MayAddDevice(t.Arrived, env.Fresh))
		t.Accepted, t.Provisional, s.Learning.Pending = accepted, provisional, true
	}
}

// safeEnd returns the end of the input that a mismatch now would not cast doubt on.
func (s *Session) safeEnd(t *track) int {
	if end := t.Count - t.spec().Long; !s.Learning.Recognised || end < t.Proven {
		return end
	}
	return t.Proven
}

// trustedEnd returns the end of the input that trust covers. That leaves out a
// last window that reads as another person, and may yet become a mismatch.
func (s *Session) trustedEnd(t *track) int {
	if s.Latest.Person.Verdict == decide.Mismatch {
		return max(t.windowEnd()-t.spec().Short, t.Accepted)
	}
	return t.Count
}

// recognise follows a match.
func (s *Session) recognise() {
	s.Learning.Recognised = true
	for _, t := range s.Tracks {
		if t.Short.Compared() {
			t.Proven = t.windowEnd() - t.spec().Short
			s.Seen.Of(t.spec().Unit).Promote(t.spec().Long)
		}
	}
}

// learnDue accepts the input whose time has come, a long window at a time since
// each update rewrites the profile.
func (s *Session) learnDue(env Env, t *track) {
	if !s.Trust.State.Learns() {
		return
	}
	spec := t.spec()
	s.Seen.Of(spec.Unit).Promote(t.Count - t.Accepted)
	switch {
	case t.Count-t.Accepted >= spec.MinProfile && s.Trust.MayAddDevice(env.Now, env.Fresh) &&
		(s.Trust.State == trust.Enrolling || !env.Account.Knows(spec.Unit)):
		// Nothing can judge this input, but it can judge all that follows.
		s.update(env, t, t.Count, 0)
		s.restart(env, t)
		s.Trust.Enrolled()
		s.Learning.SelfEnrolled, s.Learning.Recognised = true, true
	case s.safeEnd(t)-t.Accepted >= spec.Long:
		s.update(env, t, s.safeEnd(t), 0)
		s.Sequence.Credit = max(s.Sequence.Credit, 0) // The low scores were against a profile that lacked this.
	}
}

// review stops learning from input that does not deserve it, which takes less
// than a mismatch does.
func (s *Session) review(env Env, t *track, r, sustained decide.Result) {
	long := t.Long.Count >= t.spec().MinProfile
	moved := long && sustained.Device.Score <= decide.Tuning.MovedDevice || r.Has(decide.NewInputMode)
	switch state := s.Trust.State; {
	case state == trust.Enrolling:
	case state == trust.Trusted && (long && sustained.Person.Verdict == decide.Mismatch || s.Learning.Recognised && moved):
		s.personChanged(env)
		s.Trust.Distrust()
	case r.Verdict == decide.Insufficient, state != trust.Trusted && r.Person.Verdict == decide.Mismatch:
		s.withdraw(env)
	}
}

// withdraw takes the latest input out of the profile, and rules out learning any
// of the input so far.
func (s *Session) withdraw(env Env) {
	for _, t := range s.Tracks {
		if s.Trust.State.Learns() && s.Learning.Recognised {
			s.update(env, t, s.safeEnd(t), 0)
		} else if s.Trust.State.Learns() {
			s.update(env, t, 0, 0) // None of it ever read as the owner's.
		}
		t.Accepted = t.Count
	}
}

// personChanged commits what was learnt of the owner, so that rejecting whoever
// came next does not lose it.
func (s *Session) personChanged(env Env) {
	if s.withdraw(env); s.Learning.Recognised && s.Learning.Pending {
		for _, t := range s.Tracks { // Drop what was still provisional when trust expired.
			env.Account.Update(t.channel, t.spec().Empty, t.spec().Empty, false)
		}
		env.Account.Commit()
		s.Learning.Pending, s.Learning.SelfEnrolled = false, false
	}
}

// rollback takes back all that is not committed, and ends trust.
func (s *Session) rollback(env Env) {
	if s.Learning.Pending {
		env.Account.Rollback()
	}
	s.StopLearning()
	s.Learning = learning{}
}

// StopLearning ends trust, and rules out learning any more of the input so far.
func (s *Session) StopLearning() {
	s.Trust.Distrust()
	s.Learning.SelfEnrolled = false
	for _, t := range s.Tracks {
		t.Accepted = t.Count
	}
}

// expire brings the state up to the present. Input that came while the session
// was trusted is still learnt, but a later mismatch can take back the last of it.
func (s *Session) expire(env Env) {
	state := s.Trust.At(env.Now, env.Fresh)
	if s.Trust.State.Learns() && !state.Learns() {
		for _, t := range s.Tracks {
			accepted := s.trustedEnd(t)
			if s.Learning.Recognised {
				accepted = min(accepted, s.safeEnd(t))
			}
			s.update(env, t, accepted, s.trustedEnd(t))
			t.Accepted = t.Count
		}
	}
	s.Trust.State = state
}

// Dirty reports whether the profile lacks some of the input that trust covers.
func (s *Session) Dirty() bool {
	return s.Trust.State.Learns() && slices.ContainsFunc(s.Tracks, func(t *track) bool { return s.trustedEnd(t) != max(t.Provisional, t.Accepted) })
}

// Flush brings the profile up to date with the session.
func (s *Session) Flush(env Env) {
	if s.Dirty() {
		for _, t := range s.Tracks {
			s.update(env, t, 0, s.trustedEnd(t))
		}
	}
}

// End commits what was learnt. If nobody vouched for the last input but it
// matched, End offers it to the profile as a strong match.
func (s *Session) End(env Env) {
	if s.Flush(env); s.Learning.Pending {
		env.Account.Commit()
	}
	if s.Trust.State != trust.Untrusted || s.Latest.Verdict != decide.Match {
		return
	}
	for _, t := range s.Tracks {
		end := t.windowEnd()
		from := max(t.Accepted, t.Start, end-t.spec().Long, t.firstAfter(s.Trust.Matched.Add(-env.Fresh)))
		if t.Short.Compared() && end-from >= t.spec().Short {
			env.Account.LearnMatch(t.channel, t.between(from, end))
		}
	}
}
