package authorship

import (
	"math"
	"slices"

	"github.com/tactus-auth/tactus/internal/decide"
)

// A stretch has a verdict if its score stays beyond a level for long enough: the excess,
// times the stretch's length in hundreds of keystrokes, must repay a cost. So a mismatch
// takes -4.5 over 100 keystrokes or -2.2 over 300, and a match +3 or +2.
const (
	mismatchLevel, mismatchCost = -1, 3.5
	matchLevel, matchCost       = 1.5, 1.5
	unit                        = 100
)

// minMatch is the fewest keystrokes in all of which any can match, as in a verdict.
const minMatch = 50

// A Stretch is the keystrokes from one position up to another, and who typed them.
type Stretch struct {
	From, To   int
	Start, End float64        // in seconds
	Verdict    decide.Verdict // Match, Uncertain or Mismatch
	Score      float64        // the mean over those of its keystrokes that were compared
}

// A Finding divides some typing into stretches.
type Finding struct {
	Keystrokes int
	Stretches  []Stretch
	Steps      []Step
	Reasons    []decide.Reason // that kept any part from matching
}

// OtherShare returns the share of the keystrokes that are in stretches that mismatch.
func (f Finding) OtherShare() float64 {
	other := 0
	for _, s := range f.Stretches {
		if s.Verdict == decide.Mismatch {
			other += s.To - s.From
		}
	}
	return float64(other) / float64(max(f.Keystrokes, 1))
}

// A Step is the keystrokes between two neighbouring ends of windows. Its Score is the
// mean of the windows that cover it, by which it was judged.
type Step struct {
	From, To int
	Seconds  float64 // at its end
	Score    float64
	Compared bool

	strict  float64 // the score with the usual odds against a new device
	windows float64
	barred  bool
}

// Find divides a number of keystrokes among the owner, someone else, and doubt.
func Find(windows []Window, keystrokes int) Finding {
	f, newDevice := Finding{Keystrokes: keystrokes}, onNewDevice(windows)
	for _, w := range windows {
		if w.Barred != "" && !slices.Contains(f.Reasons, w.Barred) {
			f.Reasons = append(f.Reasons, w.Barred)
		}
	}
	if newDevice {
		f.Reasons = append(f.Reasons, decide.NewDevice)
	}
	if keystrokes == 0 {
		f.Reasons = append(f.Reasons, decide.NoTyping)
	} else if keystrokes < minMatch && len(f.Reasons) == 0 {
		f.Reasons = append(f.Reasons, decide.TooShortToMatch)
	}
	f.Steps = steps(allowForEditing(windows), keystrokes, newDevice)

	never := math.Inf(-1)
	other := bestRuns(f.Steps, mismatchCost, func(_ int, s Step) float64 {
		if !s.Compared {
			return never
		}
		return mismatchLevel - s.Score
	})
	owner := bestRuns(f.Steps, matchCost, func(i int, s Step) float64 {
		if !s.Compared || s.barred || other[i] || keystrokes < minMatch {
			return never
		}
		return s.strict - matchLevel
	})

	start, compared := 0.0, 0 // the second counts keystrokes of the last stretch
	for i, s := range f.Steps {
		verdict := decide.Uncertain
		if other[i] {
			verdict = decide.Mismatch
		} else if owner[i] {
			verdict = decide.Match
		}
		if i == 0 || f.Stretches[len(f.Stretches)-1].Verdict != verdict {
			f.Stretches, compared = append(f.Stretches, Stretch{From: s.From, Start: start, Verdict: verdict}), 0
		}
		last := &f.Stretches[len(f.Stretches)-1]
		if last.To, last.End, start = s.To, s.Seconds, s.Seconds; s.Compared {
			compared += s.To - s.From
			last.Score += (s.Score - last.Score) * float64(s.To-s.From) / float64(compared)
		}
	}
	return f
}

// onNewDevice reports whether most windows lean toward the owner on a device that the
// profile lacks. The odds against that must then not be counted again in every window.
func onNewDevice(windows []Window) bool {
	lean := 0
	for _, w := range windows {
		if w.Person > 0 && w.Person-w.Score > -decide.Tuning.NewDeviceOdds/2 {
			lean++
		} else if w.Compared {
			lean--
		}
	}
	return lean > 0
}

func steps(windows []Window, keystrokes int, newDevice bool) []Step {
	ends := []int{0, keystrokes}
	for _, w := range windows {
		ends = append(ends, w.From, w.To)
	}
	slices.Sort(ends)
	ends = slices.Compact(ends)
	all := make([]Step, len(ends)-1)
	for i := range all {
		all[i].From, all[i].To = ends[i], ends[i+1]
	}
	for _, w := range windows {
		score := w.Score
		if newDevice {
			score = w.Person
		}
		for i, _ := slices.BinarySearch(ends, w.From); ends[i] < w.To; i++ {
			s := &all[i]
			if s.To == w.To {
				s.Seconds = w.Seconds
			}
			if s.barred = s.barred || w.Barred != ""; w.Compared {
				s.Compared, s.windows = true, s.windows+1
				s.Score += (score - s.Score) / s.windows
				s.strict += (w.Score - s.strict) / s.windows
			}
		}
	}
	for i := 1; i < len(all); i++ {
		all[i].Seconds = max(all[i].Seconds, all[i-1].Seconds)
	}
	return all
}

// bestRuns marks the runs of steps that gain the most in all, when each run has a cost.
// This is the Viterbi algorithm for two states.
func bestRuns(steps []Step, cost float64, gain func(int, Step) float64) []bool {
	type choice struct{ entered, left bool }
	choices := make([]choice, len(steps))
	outside, inside := 0.0, math.Inf(-1) // the best totals that end in each state
	for i, s := range steps {
		choices[i] = choice{entered: outside-cost > inside, left: inside > outside}
		outside, inside = max(outside, inside), max(inside, outside-cost)+gain(i, s)*float64(s.To-s.From)/unit
	}
	marked, in := make([]bool, len(steps)), inside > outside
	for i, c := range slices.Backward(choices) {
		marked[i] = in
		in = in && !c.entered || !in && c.left
	}
	return marked
}
