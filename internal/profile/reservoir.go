package profile

import (
	"math"
	"slices"

	"github.com/tactus-auth/tactus/timeline"
)

// A reservoir keeps a sample of all the typing that it has been given, in runs
// of consecutive keystrokes spread over that history.
type reservoir struct {
	runs  []run
	given int // keystrokes, including those since dropped
}

type run struct {
	start int // the number of keystrokes given before it
	keys  timeline.Segment

	touches []timeline.Touch // one for each keystroke, or none
}

const (
	// longestRun trades the spread of a sample against the gaps lost at each cut.
	longestRun = 150

	// evenHistory is roughly how many keystrokes back runs are spread evenly.
	// Before that they thin out with age, so that a profile follows its owner.
	evenHistory = 5000
)

// Keystrokes returns the number kept.
func (r *reservoir) Keystrokes() int {
	n := 0
	for _, run := range r.runs {
		n += len(run.keys)
	}
	return n
}

// Learnt returns the number of keystrokes ever added.
func (r *reservoir) Learnt() int { return r.given }

// Typing returns the keystrokes kept, which the caller must not change.
func (r *reservoir) Typing() timeline.Timeline {
	t := timeline.Timeline{Segments: make([]timeline.Segment, len(r.runs))}
	for i, run := range r.runs {
		t.Segments[i], t.Touches = run.keys, append(t.Touches, run.touches...)
	}
	return t
}

// add takes typing that is [timeline.Timeline.Unmixed].
func (r *reservoir) add(t timeline.Timeline) {
	rest := t.Touches
	for _, segment := range t.Segments {
		pieces := (len(segment) + longestRun - 1) / longestRun
		for i := range pieces {
			keys := withoutWallClock(segment[i*len(segment)/pieces : (i+1)*len(segment)/pieces])
			touches := rest[:min(len(keys), len(rest))]
			if rest = rest[len(touches):]; r.holds(keys) {
				continue // The same run twice is no more evidence than once.
			}
			r.runs = append(r.runs, run{r.given, keys, slices.Clone(touches)})
			r.given += len(keys)
			for r.Keystrokes() > 2*DeviceKeystrokes {
				r.thin()
			}
		}
	}
}

func (r *reservoir) holds(keys timeline.Segment) bool {
	return slices.ContainsFunc(r.runs, func(kept run) bool { return slices.Equal(kept.keys, keys) })
}

// withoutWallClock returns a copy shifted by whole seconds, which keeps the
// phase of any clock that ticks a whole number of times a second.
func withoutWallClock(keys timeline.Segment) timeline.Segment {
	shifted := make(timeline.Segment, len(keys))
	shift(shifted, keys)
	return shifted
}

// shift also cuts times to whole milliseconds. The nets were trained on such
// times and count lags in no finer steps, and tenths would take 40% more room.
func shift(to, from []timeline.Keystroke) {
	const nearly = 0.0005 // of a whole number, which a float may fall short of
	origin := 1000 * math.Floor(math.Floor(from[0].Press+nearly)/1000)
	for i, k := range from {
		to[i] = timeline.Keystroke{Press: math.Floor(k.Press+nearly) - origin, Release: math.Floor(k.Release+nearly) - origin}
	}
}

// thin drops the run whose loss leaves the smallest hole for its age. The
// newest always stays.
func (r *reservoir) thin() {
	victim, smallest, previous := 0, math.Inf(1), -longestRun
	for i, run := range r.runs[:len(r.runs)-1] {
		hole := float64(r.runs[i+1].start-previous) / float64(evenHistory+r.given-run.start)
		if hole < smallest {
			victim, smallest = i, hole
		}
		previous = run.start
	}
	r.runs = slices.Delete(r.runs, victim, victim+1)
}
