package session

import (
	"slices"
	"time"

	"github.com/tactus-auth/tactus/internal/decide"
	"github.com/tactus-auth/tactus/internal/evidence"
	"github.com/tactus-auth/tactus/internal/history"
	"github.com/tactus-auth/tactus/internal/session/trust"
)

func (v *Visitor) add(env Env, b Batch) {
	if v.expire(env); b.Automated {
		v.flag(env, decide.Automation)
	}
	if b.TimerStep >= decide.Tuning.MaxTimerStep {
		v.skip(env, b)
		return
	}
	// After a silence that has outlasted the evidence, anyone may be there.
	if !slices.ContainsFunc(v.Tracks, func(t *track) bool { return env.isFresh(t.Arrived) }) {
		v.Sequence.Resume()
	}
	stream := hashStream(b.Stream)
	for _, t := range v.Tracks {
		if t.Stream == stream && t.Seq+1 == b.Seq {
			t.Seq = b.Seq
		}
	}
	for c, in := range env.Channels.In(b.Input) {
		t := v.track(c)
		if !env.isFresh(t.Arrived) {
			t.restart(env)
		}
		if t.Arrived = env.Now; b.TimerStep >= t.TimerStep || t.Count-t.Coarsest >= t.spec().Long {
			t.TimerStep, t.Coarsest = b.TimerStep, t.Count+in.Len()
		}
		continues := t.Stream == stream && t.Seq == b.Seq
		t.Stream, t.Seq, v.Superseded = stream, b.Seq, false
		for i, segment := range in.Segments() {
			v.addSegment(env, t, segment, continues && i == 0)
		}
	}
}

// skip counts input that cannot be screened, and keeps it out of every window.
func (v *Visitor) skip(env Env, b Batch) {
	for c, in := range env.Channels.In(b.Input) {
		if v.track(c).Skipped += in.Len(); !v.Trust.Mismatched() {
			v.Latest = decide.Abstain(decide.Insufficient, decide.TimerTooCoarse)
		}
	}
}

// addSegment stops at the end of each window, which makes the outcome the same
// for any batching.
func (v *Visitor) addSegment(env Env, t *track, segment evidence.Input, continues bool) {
	var all evidence.Input
	if continues {
		all = t.recent.Extend(segment)
	} else {
		all = t.recent.Join(segment)
	}
	for end := t.recent.Len(); end < all.Len(); {
		added := min(t.windowEnd()+t.spec().Stride-t.Count, all.Len()-end)
		t.recent = all.Slice(end-t.recent.Len(), end+added)
		end, t.Count = end+added, t.Count+added
		if t.Count == t.windowEnd() {
			t.mark(env.Now)
			if v.screen(env, t); v.weigh(env, t) {
				v.judge(env, t)
			}
			v.learnDue(env, t)
		}
		// The profile already knows the input of a visitor who matches on a known device.
		t.trim(v.Trust.State.Learns() || !v.Learning.Recognised || v.Sequence.OnNewDevice)
	}
}

// screen checks the events that are about to be judged for the first time.
func (v *Visitor) screen(env Env, t *track) {
	spec := t.spec()
	if env.Account.Replayed(t.channel, t.recent, spec.Stride, v.session.Seen.Of(spec.Unit)) {
		v.flag(env, decide.Replay)
	}
	if t.channel.Automated(t.recent, spec.Stride) {
		v.flag(env, decide.Automation)
	}
}

// weigh renews a track's windows, and reports whether they bear on the verdict. A
// channel that has nothing to compare with does not interrupt those that have.
func (v *Visitor) weigh(env Env, t *track) bool {
	if !t.channel.Judges() {
		t.Short, t.Long = decide.Weight{}, decide.Weight{}
		return false
	}
	short, long := t.spec().At(t.Count - t.Start)
	if t.Short = env.Account.Weigh(t.channel, t.between(t.Count-short, t.Count)); long == short {
		t.Long = t.Short
	} else if long > 0 {
		t.Long = env.Account.Weigh(t.channel, t.between(t.Count-long, t.Count))
	}
	silent := t.Short.Abstained == decide.ThinProfile || t.Short.Abstained == decide.TooFewKeystrokes
	return !silent || v.Latest.Verdict == "" || v.Latest.Has(decide.ThinProfile)
}

// windows returns those of a track and of the others that were in use with it, and
// the time from which a match of them counts. That is the oldest's, unless the
// track's own window is enough for a match.
func (v *Visitor) windows(env Env, t *track) (shorts, longs []decide.Weight, since time.Time) {
	since = t.windowTime()
	for _, other := range v.Tracks {
		if other != t && (other.spec().Unit == t.spec().Unit || env.Now.Sub(other.timeOf(other.windowEnd())) > decide.Tuning.Together) {
			other.Short, other.Long = decide.Weight{}, decide.Weight{}
		}
		shorts, longs = append(shorts, other.Short), append(longs, other.Long)
		if at := other.windowTime(); other.Short.Compared() && at.Before(since) && decide.Fuse(t.Short).Verdict != decide.Match {
			since = at
		}
	}
	return shorts, longs, since
}

// judge renews the verdict at the end of one of a track's windows.
func (v *Visitor) judge(env Env, t *track) {
	shorts, longs, since := v.windows(env, t)
	r, sustained := v.Sequence.Step(shorts, longs), decide.Fuse(longs...)
	v.Judged = v.Judged || r.Verdict != decide.Insufficient && r.Verdict != decide.Learning
	if sustained.Verdict == decide.Match {
		v.Trust.Enrolled()
	}
	if r = v.limitAttempts(env, r); v.Trust.State != trust.Flagged {
		v.Peaks = v.Peaks.with(since, v.Sequence.Support(r))
	}

	switch {
	case r.Verdict == decide.Match && v.Trust.State != trust.Flagged:
		v.Trust.Match(since)
		v.recognise()
	case v.Trust.State == trust.Enrolling:
		r = decide.Abstain(decide.Learning, decide.Relearning)
	case r.Verdict == decide.Mismatch:
		v.personChanged(env)
		v.Trust.Flag(decide.DifferentPerson)
	case v.Trust.Mismatched():
		r = v.Latest
	}
	v.review(env, t, r, sustained)
	if v.Latest = r; len(r.Parts) > 0 {
		r.Parts = decide.Fuse(shorts...).Parts
	}
	r = v.describe(r)
	r.Keystrokes = v.session.Keystrokes()
	v.session.addWindow(history.Window{Time: env.Now, Visitor: v.Number, Result: r, Typing: v.typingWindow(t)})
}

// limitAttempts counts the visitor as a failed attempt until they have been shown
// to be the owner, and withholds a match after too many others.
func (v *Visitor) limitAttempts(env Env, r decide.Result) decide.Result {
	if !r.IsAttempt() {
		return r
	}
	if env.Account.LockedOut() {
		r = r.Overrule(decide.TooManyAttempts)
	}
	matched := r.Verdict == decide.Match && v.Trust.State != trust.Flagged
	if v.Trust.Evidence().IsZero() && (matched || !v.isShortKnownVisit(env, r)) {
		env.Account.Attempt(matched)
	}
	return r
}

// isShortKnownVisit reports whether a visit is one of the owner's many that end
// too soon to match, as far as anything shows.
func (v *Visitor) isShortKnownVisit(env Env, r decide.Result) bool {
	long := slices.ContainsFunc(v.Tracks, func(t *track) bool { return t.Short.Compared() && t.Count > t.spec().Long })
	return !long && r.Verdict != decide.Mismatch && v.Trust.State != trust.Flagged && v.browserKnown(env)
}

// restart makes later windows leave out the input so far.
func (t *track) restart(env Env) {
	t.Start, t.Short, t.Long = t.Count, decide.Weight{}, decide.Weight{}
	t.mark(env.Now)
}

// restart also forgets the verdict.
func (v *Visitor) restart(env Env, tracks ...*track) {
	for _, t := range tracks {
		t.restart(env)
	}
	v.Sequence, v.Latest = decide.Sequence{}, decide.Result{}
}
