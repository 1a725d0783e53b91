package touch

import (
	"cmp"
	"slices"
)

// A Tap is the record of one finger on one key.
type Tap struct {
	Key Key
	// Events run from landing to lifting, so there are at least two. Their Finger is ignored.
	Events []Event
	// Gravity is as for [Tracker.Gravity], on landing. It may be left zero.
	Gravity [3]float64
}

// Replay plays taps, which share a clock and may overlap, through the tracker,
// and appends the corrected presses to dst.
func (t *Tracker) Replay(dst []Press, taps []Tap) []Press {
	type step struct{ tap, event int }
	steps := make([]step, 0, 2*len(taps))
	for i, tap := range taps {
		for j := range tap.Events {
			if len(tap.Events) > 1 {
				steps = append(steps, step{i, j})
			}
		}
	}
	slices.SortStableFunc(steps, func(a, b step) int {
		return cmp.Compare(taps[a.tap].Events[a.event].Time, taps[b.tap].Events[b.event].Time)
	})
	dst = slices.Grow(dst, len(taps))
	collect := func() {
		for p, ok := t.Settled(); ok; p, ok = t.Settled() {
			dst = append(dst, p)
		}
	}
	for _, s := range steps {
		tap := &taps[s.tap]
		e := tap.Events[s.event]
		e.Finger = s.tap
		switch s.event {
		case 0:
			t.Gravity(tap.Gravity[0], tap.Gravity[1], tap.Gravity[2])
			t.Down(e, tap.Key)
		case len(tap.Events) - 1:
			t.Up(e)
			collect()
		default:
			t.Move(e)
		}
	}
	t.Flush()
	collect()
	return dst
}
