// Package authorship finds which stretches of some typing its owner typed. It needs
// only a series of window scores, so it serves recordings and sessions alike, and
// sessions whose timings have been deleted.
package authorship

import (
	"slices"

	"github.com/tactus-auth/tactus/internal/decide"
	"github.com/tactus-auth/tactus/timeline"
)

// A Window is the evidence in the keystrokes from one position up to another.
type Window struct {
	From, To int
	Seconds  float64 // from the start of the typing to the end of the window

	// Score is that by which a session tests for a mismatch, and Person the same on any
	// device.
	Score, Person float64

	// Slow is the share of the keystrokes that came over slowGap after the last.
	Slow float64

	// Compared says whether there are scores at all.
	Compared bool

	// Barred, unless empty, is why the keystrokes cannot be called the owner's.
	Barred decide.Reason
}

// NewWindow returns the window of some typing that ends at a position, given how it
// was weighed. The caller sets its Seconds, and bars it if it is forged.
func NewWindow(end int, typing timeline.Timeline, weight decide.Weight) Window {
	w := Window{From: end - typing.Len(), To: end, Compared: weight.Compared(), Barred: weight.Abstained}
	if slices.Contains(weight.Notes, decide.NewInputMode) {
		w.Barred = decide.NewInputMode
	}
	if w.Compared {
		w.Score, w.Person, w.Slow = weight.Owner(decide.Tuning.AlarmNewDeviceOdds), weight.Person(), slowShare(typing)
	}
	return w
}

const slowGap = 250 // ms

func slowShare(typing timeline.Timeline) float64 {
	n := 0
	for _, keys := range typing.Segments {
		for i := 1; i < len(keys); i++ {
			if keys[i].Press-keys[i-1].Press > slowGap {
				n++
			}
		}
	}
	return float64(n) / float64(typing.Len())
}

// Editing, or typing with one hand, is slow, and then even the owner reads as someone
// else. So a score against the owner is raised by up to slowAllowance, as the share of
// slow keystrokes rises by slowRange above what is usual.
const usualSlow, slowRange, slowAllowance = 0.35, 0.3, 6

// allowForEditing returns windows with that allowance. What is usual is raised for
// typing that is slow throughout, or a slow stranger would never be found.
func allowForEditing(windows []Window) []Window {
	var shares []float64
	for _, w := range windows {
		if w.Compared {
			shares = append(shares, w.Slow)
		}
	}
	if len(shares) == 0 {
		return windows
	}
	slices.Sort(shares)
	usual, allowed := max(usualSlow, shares[len(shares)/4]), slices.Clone(windows)
	for i, w := range windows {
		allowance := slowAllowance * min(max((w.Slow-usual)/slowRange, 0), 1)
		allow := func(score float64) float64 { return max(score, min(score+allowance, 0)) }
		allowed[i].Score, allowed[i].Person = allow(w.Score), allow(w.Person)
	}
	return allowed
}
