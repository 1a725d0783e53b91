package session

import (
	"slices"
	"time"

	"github.com/tactus-auth/tactus/internal/decide"
	"github.com/tactus-auth/tactus/internal/evidence"
)

// A track is one channel's part of a visitor's input. Its positions count events
// from the start.
type track struct {
	Name    string
	Count   int
	Skipped int       // events too coarse to take in, which have no positions
	Arrived time.Time // when the latest events did
	Marks   []mark

	// Stream and Seq are of the last batch in an unbroken run since its latest events.
	Stream uint64
	Seq    uint32

	// No window reaches back before Start. Short and Long are the latest.
	Start int
	Short decide.Weight
	Long  decide.Weight

	// Input before Accepted has been learnt or ruled out, and that from there to
	// Provisional is provisionally in the profile. That before Proven was followed
	// by a window that matched.
	Accepted    int
	Provisional int
	Proven      int

	// TimerStep is the coarsest that was claimed lately, and Coarsest the position
	// at which it last was.
	TimerStep float64
	Coarsest  int

	channel evidence.Channel
	recent  evidence.Input // the latest events
}

// A mark holds a position and a time in Unix milliseconds. No later event came earlier.
type mark [2]int64

func (m mark) position() int   { return int(m[0]) }
func (m mark) time() time.Time { return time.UnixMilli(m[1]).UTC() }

func (t *track) spec() *evidence.Spec { return t.channel.Spec() }

func (v *Visitor) track(c evidence.Channel) *track {
	for _, t := range v.Tracks {
		if t.Name == c.Spec().Name {
			return t
		}
	}
	t := &track{Name: c.Spec().Name, channel: c, recent: c.Spec().Empty}
	v.Tracks = append(v.Tracks, t)
	return t
}

func (t *track) mark(now time.Time) { t.Marks = append(t.Marks, mark{int64(t.Count), now.UnixMilli()}) }

// timeOf returns the earliest time at which the event at a position can have come.
func (t *track) timeOf(position int) (at time.Time) {
	for _, m := range t.Marks {
		if m.position() <= position {
			at = m.time()
		}
	}
	return at
}

// firstAfter returns the first position from which all input came after a time.
func (t *track) firstAfter(at time.Time) int {
	for _, m := range t.Marks {
		if m.time().After(at) {
			return m.position()
		}
	}
	return t.Count
}

// windowEnd returns where the latest window ended.
func (t *track) windowEnd() int { return t.Count - (t.Count-t.Start)%t.spec().Stride }

// windowTime returns when most of the latest short window came. A match counts
// from then, so a few events from a thief cannot renew the owner's.
func (t *track) windowTime() time.Time { return t.timeOf(max(t.windowEnd()-t.spec().Short/2, t.Start)) }

// between returns the events from one position up to another.
func (t *track) between(from, to int) evidence.Input {
	first := t.Count - t.recent.Len()
	return t.recent.Slice(from-first, to-first).WithTimerStep(t.TimerStep)
}

// maxUnlearnt is how many long windows of input wait for a confirm to learn them.
const maxUnlearnt = 3

// trim drops the events that can no longer be judged or learnt.
func (t *track) trim(unlearnt bool) {
	keep := t.spec().Long
	if unlearnt {
		keep = min(max(t.Count-t.Accepted, keep), maxUnlearnt*keep)
	}
	t.recent, t.Accepted = evidence.Tail(t.recent, keep), max(t.Accepted, t.Count-keep)
	for len(t.Marks) > 1 && t.Marks[1].position() <= t.Count-keep {
		t.Marks = slices.Delete(t.Marks, 0, 1)
	}
}
