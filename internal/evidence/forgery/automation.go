package forgery

import (
	"math"
	"slices"

	"github.com/tactus-auth/tactus/timeline"
)

// Long typing is tested every stride keystrokes, as a live session is.
const stride = 25

// Automated reports whether a machine made a stretch of typing that ends within
// its last added keystrokes. Each test covers only the latest 25 to [Context]
// keystrokes, so a person's typing before or after hides nothing.
func Automated(typing timeline.Timeline, added int) bool {
	added = min(added, typing.Len())
	keys := flatten(typing.Tail(added + Context))
	if len(keys) < stride {
		return false
	}
	t := spareTrials.Get().(*trial)
	defer spareTrials.Put(t)
	t.all.load(keys)
	// Counting from the start gives a whole sample the tests that it would get live.
	for end := len(keys) - max(added-stride, 0); added > 0 && end <= len(keys); end += stride {
		if r := t.all.slice(0, end-1); r.steady() || r.random(t) {
			return true
		}
	}
	return false
}

// A rhythm has an entry for each keystroke but the last: the gap from its press
// to the next press, and its hold.
type rhythm struct{ gaps, holds []float64 }

func (r *rhythm) load(keys []timeline.Keystroke) {
	r.gaps, r.holds = slices.Grow(r.gaps[:0], len(keys)), slices.Grow(r.holds[:0], len(keys))
	for i, next := range keys[1:] {
		r.gaps, r.holds = append(r.gaps, next.Press-keys[i].Press), append(r.holds, keys[i].Hold())
	}
}

func (r rhythm) slice(from, to int) rhythm { return rhythm{r.gaps[from:to], r.holds[from:to]} }

// last returns the rhythm of the latest keystrokes, if there are that many.
func (r rhythm) last(keystrokes int) (rhythm, bool) {
	from := len(r.gaps) - (keystrokes - 1)
	return r.slice(max(from, 0), len(r.gaps)), from >= 0
}

// A pace bounds how evenly and how fast people press keys, in milliseconds.
// They come closest when tapping backspace, or when a frozen page stamps a
// backlog of events at once.
type pace struct {
	keystrokes int
	outliers   int     // gaps ignored at each extreme, such as a move to the next field
	spread     float64 // from the shortest remaining gap to the longest
	longest    float64 // remaining gap
	wander     float64 // see rhythm.wanders
}

const longestPace = 100

var paces = []pace{
	{keystrokes: 25, outliers: 1, spread: 12, longest: 14, wander: 18},
	{keystrokes: 50, outliers: 4, spread: 15, longest: 24, wander: 35},
	{keystrokes: longestPace, outliers: 15, spread: 12, longest: 40, wander: 70},
}

// A held key repeats at least this often, and some systems make each repeat
// look like a new press, so evenness at such a rate says nothing.
const repeatGap = 38

// steady reports whether r ends in typing more even or faster than a person's.
func (r rhythm) steady() bool {
	for _, limit := range paces {
		window, ok := r.last(limit.keystrokes)
		if !ok {
			break
		}
		if window.fast(limit) || window.even(limit) {
			return true
		}
	}
	return false
}

func (r rhythm) fast(limit pace) bool {
	slow := 0
	for _, gap := range r.gaps {
		if gap >= limit.longest {
			slow++
		}
	}
	return slow <= limit.outliers
}

func (r rhythm) even(limit pace) bool {
	// An outlier makes at most two jumps, so counting them spares people the sort.
	jumps := 0
	for i, gap := range r.gaps[1:] {
		if math.Abs(gap-r.gaps[i]) > limit.spread {
			jumps++
		}
	}
	constant := !r.wanders(limit.wander)
	if !constant && jumps > 4*limit.outliers {
		return false
	}
	sorted := append(make([]float64, 0, longestPace), r.gaps...)
	slices.Sort(sorted)
	shortest, longest := sorted[limit.outliers], sorted[len(sorted)-1-limit.outliers]
	return (constant || longest-shortest <= limit.spread) && (shortest+longest)/2 > repeatGap
}

// wanders reports whether the time taken by a few keys in a row varies by more
// than limit. A coarse timer blurs one gap as much as it does several, while a
// person's errors add up, so this finds a constant delay on any timer.
func (r rhythm) wanders(limit float64) bool {
	const run = 4
	span, least, most := 0.0, math.Inf(1), 0.0
	for i, gap := range r.gaps {
		if span += gap; i < run-1 {
			continue
		}
		if least, most = min(least, span), max(most, span); most-least > limit {
			return true
		}
		span -= r.gaps[i-(run-1)]
	}
	return false
}
