package session

import (
	"slices"

	"github.com/tactus-auth/tactus/internal/decide"
	"github.com/tactus-auth/tactus/internal/evidence"
	"github.com/tactus-auth/tactus/internal/session/trust"
)

// Add takes in the batch that was just admitted.
func (s *Session) Add(env Env, b Batch) {
	if s.expire(env); b.Automated {
		s.flag(env, decide.Automation)
	}
	if b.TimerStep >= decide.Tuning.MaxTimerStep {
		s.skip(env, b)
		return
	}
	receipt := s.log.receipts[len(s.log.receipts)-1]
	continues := receipt.stream == s.Intake.Stream && receipt.seq == s.Intake.Seq+1
	s.Intake.Stream, s.Intake.Seq = receipt.stream, receipt.seq
	// After a silence that has outlasted the evidence, anyone may be there.
	if !slices.ContainsFunc(s.Tracks, func(t *track) bool { return env.isFresh(t.Arrived) }) {
		s.Sequence.Resume()
	}
	for c, in := range env.Channels.In(b.Input) {
		t := s.track(c)
		if !env.isFresh(t.Arrived) {
			t.restart(env)
		}
		if t.Arrived = env.Now; b.TimerStep >= t.TimerStep || t.Count-t.Coarsest >= t.spec().Long {
			t.TimerStep, t.Coarsest = b.TimerStep, t.Count+in.Len()
		}
		for i, segment := range in.Segments() {
			s.addSegment(env, t, segment, continues && i == 0)
		}
	}
}

// skip counts input that cannot be screened, and keeps it out of every window.
func (s *Session) skip(env Env, b Batch) {
	for c, in := range env.Channels.In(b.Input) {
		if s.track(c).Skipped += in.Len(); !s.Trust.Mismatched() {
			s.Latest = decide.Abstain(decide.Insufficient, decide.TimerTooCoarse)
		}
	}
}

// addSegment stops at the end of each window, which makes the outcome the same
// for any batching.
func (s *Session) addSegment(env Env, t *track, segment evidence.Input, continues bool) {
	for from, total := 0, segment.Len(); from < total; continues = true {
		piece := segment.Slice(from, from+t.windowEnd()+t.spec().Stride-t.Count)
		if continues {
			t.recent = t.recent.Extend(piece)
		} else {
			t.recent = t.recent.Join(piece)
		}
		from, t.Count = from+piece.Len(), t.Count+piece.Len()
		if t.Count == t.windowEnd() {
			t.mark(env.Now)
			s.screen(env, t)
			s.judge(env, t)
			s.learnDue(env, t)
		}
		// The profile already knows the input of a visitor who matches on a known device.
		t.trim(s.Trust.State.Learns() || !s.Learning.Recognised || s.Sequence.OnNewDevice)
	}
}

// screen checks the events that are about to be judged for the first time.
func (s *Session) screen(env Env, t *track) {
	spec := t.spec()
	if env.Account.Replayed(t.channel, t.recent, spec.Stride, s.Seen.Of(spec.Unit)) {
		s.flag(env, decide.Replay)
	}
	if t.channel.Automated(t.recent, spec.Stride) {
		s.flag(env, decide.Automation)
	}
}

// judge renews the verdict at the end of one of a track's windows.
func (s *Session) judge(env Env, t *track) {
	short, long := t.spec().At(t.Count - t.Start)
	if t.Short = env.Account.Weigh(t.channel, t.between(t.Count-short, t.Count)); long == short {
		t.Long = t.Short
	} else if long > 0 {
		t.Long = env.Account.Weigh(t.channel, t.between(t.Count-long, t.Count))
	}

	var shorts, longs []decide.Weight
	evidenceTime := env.Now // that of the oldest window
	for _, other := range s.Tracks {
		at := other.windowTime()
		if other != t && (other.spec().Unit == t.spec().Unit || !env.isFresh(at)) {
			other.Short, other.Long = decide.Weight{}, decide.Weight{}
		}
		if shorts, longs = append(shorts, other.Short), append(longs, other.Long); other.Short.Compared() && at.Before(evidenceTime) {
			evidenceTime = at
		}
	}
	r, sustained := s.Sequence.Step(shorts, longs), decide.Fuse(longs...)
	s.Judged = s.Judged || r.Verdict != decide.Insufficient && r.Verdict != decide.Learning
	if sustained.Verdict == decide.Match {
		s.Trust.Enrolled()
	}
	r = s.limitAttempts(env, r)

	switch {
	case r.Verdict == decide.Match && s.Trust.State != trust.Flagged:
		s.Trust.Match(evidenceTime)
		s.recognise()
	case s.Trust.State == trust.Enrolling:
		r = decide.Abstain(decide.Learning, decide.Relearning)
	case r.Verdict == decide.Mismatch:
		s.personChanged(env)
		s.Trust.Flag(decide.DifferentPerson)
	case s.Trust.Mismatched():
		r = s.Latest
	}
	s.review(env, t, r, sustained)
	s.Latest = r
	s.log.addWindow(Window{env.Now, s.describe(r)})
}

// limitAttempts counts the session as a failed attempt until it has been proved
// to be the owner's, and withholds a match after too many others.
func (s *Session) limitAttempts(env Env, r decide.Result) decide.Result {
	if !r.IsAttempt() {
		return r
	}
	if env.Account.LockedOut() {
		r = r.Overrule(decide.TooManyAttempts)
	}
	if s.Trust.Evidence().IsZero() {
		env.Account.Attempt(r.Verdict == decide.Match && s.Trust.State != trust.Flagged)
	}
	return r
}

// restart makes later windows leave out the input so far.
func (t *track) restart(env Env) {
	t.Start, t.Short, t.Long = t.Count, decide.Weight{}, decide.Weight{}
	t.mark(env.Now)
}

// restart also forgets the verdict.
func (s *Session) restart(env Env, tracks ...*track) {
	for _, t := range tracks {
		t.restart(env)
	}
	s.Sequence, s.Latest = decide.Sequence{}, decide.Result{}
}
