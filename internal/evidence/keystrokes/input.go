// Package keystrokes holds what the typing and touch channels share: their
// input, how it is kept, and how it is screened for forgery.
package keystrokes

import (
	"encoding/json"
	"math"
	"slices"

	"github.com/tactus-auth/tactus/internal/evidence"
	"github.com/tactus-auth/tactus/timeline"
)

// The names of the two channels.
const (
	Typing = "typing"
	Touch  = "touch"
)

// Split gives the keystrokes that have touches to one channel, and the rest to the other.
func Split(t timeline.Timeline) evidence.Sample {
	touched, untouched := t.SplitByTouch()
	return evidence.Sample{Typing: Input{untouched}, Touch: Input{touched}}
}

// An Input is a timeline in which every keystroke has a touch, or none has.
type Input struct{ timeline.Timeline }

// Of returns the timeline in either channel's input.
func Of(in evidence.Input) timeline.Timeline { return in.(Input).Timeline }

// Slice implements [evidence.Input].
func (in Input) Slice(from, to int) evidence.Input {
	part := in.Timeline.Slice(from, to)
	if n := len(part.Segments); n > 0 && to >= in.Len() { // It keeps the room for Extend.
		if last := in.Timeline.Segments[len(in.Timeline.Segments)-1]; len(last) > 0 {
			part.Segments[n-1] = last[len(last)-len(part.Segments[n-1]):]
		}
	}
	return Input{part}
}

// Segments implements [evidence.Input].
func (in Input) Segments() (segments []evidence.Input) {
	touches := in.Touches
	for i, keys := range in.Timeline.Segments {
		if len(keys) == 0 {
			continue
		}
		n := min(len(keys), len(touches))
		segments = append(segments, Input{timeline.Timeline{Segments: in.Timeline.Segments[i : i+1 : i+1], Touches: touches[:n:n]}})
		touches = touches[n:]
	}
	return segments
}

// Join implements [evidence.Input].
func (in Input) Join(others ...evidence.Input) evidence.Input {
	parts := append(make([]timeline.Timeline, 0, 1+len(others)), in.Timeline)
	for _, other := range others {
		parts = append(parts, Of(other))
	}
	joined := timeline.Join(parts...)
	if n := len(joined.Segments); n > 0 {
		joined.Segments[n-1] = slices.Clip(joined.Segments[n-1]) // The room after it may be another's.
	}
	return Input{joined}
}

// Extend implements [evidence.Input]. A segment that starts in the past stays apart.
func (in Input) Extend(segment evidence.Input) evidence.Input {
	joined := Of(in.Join(segment))
	if n := len(joined.Segments); n > 1 {
		if before, next := joined.Segments[n-2], joined.Segments[n-1]; before[len(before)-1].Press <= next[0].Press {
			joined.Segments = append(joined.Segments[:n-2], append(withRoom(before, len(next)), next...))
		}
	}
	return Input{joined}
}

// withRoom makes room for n more keystrokes, and if it has to, for a few batches after them.
func withRoom(s timeline.Segment, n int) timeline.Segment {
	const spare = 64
	if len(s)+n <= cap(s) {
		return s
	}
	return append(slices.Grow(timeline.Segment(nil), len(s)+n+spare), s...)
}

// WithTimerStep implements [evidence.Input].
func (in Input) WithTimerStep(step float64) evidence.Input {
	in.TimerStep = step
	return in
}

// Digest implements [evidence.Input].
func (in Input) Digest(from, to int) (hash uint64) {
	const multiplier = 0x9e3779b97f4a7c15
	keys := in.Timeline.Segments[0][from:to]
	origin := wholeSecond(keys[0])
	for _, k := range keys {
		k = anonymous(k, origin)
		hash = (hash + uint64(k.Press)<<24 + uint64(k.Release)) * multiplier
		hash ^= hash >> 32
	}
	return hash
}

// anonymous counts times from a whole second, which keeps the phase of any clock
// that ticks a whole number of times a second. It also cuts them to whole
// milliseconds: the nets were trained on those, and tenths would take 40% more room.
func anonymous(k timeline.Keystroke, origin float64) timeline.Keystroke {
	return timeline.Keystroke{Press: wholeMillisecond(k.Press) - origin, Release: wholeMillisecond(k.Release) - origin}
}

func wholeSecond(k timeline.Keystroke) float64 {
	return 1000 * math.Floor(wholeMillisecond(k.Press)/1000)
}

// wholeMillisecond allows for a float that falls just short of a whole number.
func wholeMillisecond(ms float64) float64 { return math.Floor(ms + 0.0005) }

// Export returns the keystrokes as runs of [press, release], and any touches.
func (in Input) Export() (runs [][][2]float64, touches []timeline.NullableTouch) {
	runs = make([][][2]float64, 0, len(in.Timeline.Segments))
	for _, segment := range in.Timeline.Segments {
		run := make([][2]float64, len(segment))
		for i, k := range segment {
			run[i] = [2]float64{k.Press, k.Release}
		}
		runs = append(runs, run)
	}
	for _, touch := range in.Touches {
		touches = append(touches, touch.Nullable())
	}
	return runs, touches
}

// MarshalJSON writes what Export returns.
func (in Input) MarshalJSON() ([]byte, error) {
	runs, touches := in.Export()
	return json.Marshal(struct {
		Runs    [][][2]float64           `json:"runs"`
		Touches []timeline.NullableTouch `json:"touches,omitempty"`
	}{runs, touches})
}
