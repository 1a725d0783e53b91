package table

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"sort"

	"github.com/tactus-auth/tactus/timeline"
	"github.com/tactus-auth/tactus/touch"
)

// Keys are the keys of a drawn keyboard, by the names that a file gives them.
type Keys map[string]touch.Key

var backspaceNames = []string{"backspace", "del", "delete"}

// InferKeys finds the keyboard on which samples were typed, since files have
// pixels and no layout. A key's centre is the median of its presses, and all
// keys are squares as wide as the usual distance between neighbours.
func InferKeys(samples []Sample) Keys {
	xs, ys := map[string][]float64{}, map[string][]float64{}
	for _, s := range samples {
		for _, t := range s.Touches {
			if !math.IsNaN(t.X + t.Y) {
				xs[t.Key], ys[t.Key] = append(xs[t.Key], t.X), append(ys[t.Key], t.Y)
			}
		}
	}
	keys := Keys{}
	var misses []float64
	for name := range xs {
		k := touch.Key{Name: name, X: quantile(slices.Clone(xs[name]), 0.5), Y: quantile(slices.Clone(ys[name]), 0.5)}
		for i, x := range xs[name] {
			misses = append(misses, math.Hypot(x-k.X, ys[name][i]-k.Y))
		}
		if slices.Contains(backspaceNames, fold(name)) {
			k.Name = touch.Backspace
		}
		keys[name] = k
	}
	if len(keys) == 0 {
		return keys
	}
	side := keys.pitch(quantile(misses, 0.5))
	for name, k := range keys {
		k.Width, k.Height = side, side
		keys[name] = k
	}
	return keys
}

// pitch is the usual distance from a key to its nearest neighbour. Keys within
// twice the usual miss of each other are layers of one key.
func (keys Keys) pitch(miss float64) float64 {
	const enough = 500 // keys; no keyboard has more
	list := slices.SortedFunc(maps.Values(keys), func(a, b touch.Key) int { return cmp.Or(cmp.Compare(a.X, b.X), cmp.Compare(a.Y, b.Y)) })
	list = list[:min(len(list), enough)]
	var nearest []float64
	for _, a := range list {
		least := math.Inf(1)
		for _, b := range list {
			if d := math.Hypot(a.X-b.X, a.Y-b.Y); d > 2*miss {
				least = min(least, d)
			}
		}
		if !math.IsInf(least, 1) {
			nearest = append(nearest, least)
		}
	}
	if len(nearest) == 0 {
		const missesPerKey = 5
		return cmp.Or(missesPerKey*miss, 1)
	}
	return quantile(nearest, 0.5)
}

// Presses returns the presses of a sample, as a [touch.Tracker] would have seen
// them. Keystrokes that have no place on the keyboard are left out.
func (keys Keys) Presses(s Sample) []touch.Press {
	moves := s.moves()
	var (
		tracker touch.Tracker
		presses []touch.Press
	)
	touches := s.Touches
	for _, segment := range s.Timeline.Segments {
		if len(touches) < len(segment) {
			break
		}
		var taps []touch.Tap
		for i, k := range segment {
			if t := touches[i]; !math.IsNaN(t.X + t.Y) {
				taps = append(taps, tapOf(keys[t.Key], k, t, moves))
			}
		}
		presses, touches = tracker.Replay(presses, taps), touches[len(segment):]
	}
	if len(moves) == 0 {
		for i := range presses {
			presses[i] = presses[i].WithoutDrift().WithoutDynamics()
		}
	}
	return presses
}

// moves returns the sample's pointer moves, in order of time.
func (s Sample) moves() []timeline.PointerEvent {
	moves := slices.DeleteFunc(slices.Clone(s.Pointer), func(e timeline.PointerEvent) bool { return e.Type != timeline.Move })
	slices.SortStableFunc(moves, byTime)
	return moves
}

func byTime(a, b timeline.PointerEvent) int { return cmp.Compare(a.Time, b.Time) }

// tapOf follows a finger through the moves made while it was down. Files do not
// number fingers, so a move is this one's if it is close to where it last was.
func tapOf(key touch.Key, k timeline.Keystroke, t Touch, moves []timeline.PointerEvent) touch.Tap {
	const mostMoves = 256
	at := touch.Event{Time: k.Press, X: t.X, Y: t.Y, Pressure: t.Pressure, Size: t.Size}
	tap := touch.Tap{Key: key, Events: []touch.Event{at}, Gravity: [3]float64{t.GravityX, t.GravityY, t.GravityZ}}
	moves = moves[sort.Search(len(moves), func(i int) bool { return moves[i].Time > k.Press }):]
	for _, m := range moves[:min(len(moves), mostMoves)] {
		if m.Time > k.Release {
			break
		}
		if math.Hypot(m.X-at.X, m.Y-at.Y) < key.Width/2 {
			at = touch.Event{Time: m.Time, X: m.X, Y: m.Y, Pressure: m.Pressure, Size: m.Size}
			tap.Events = append(tap.Events, at)
		}
	}
	at.Time = k.Release
	tap.Events = append(tap.Events, at)
	return tap
}

// SetTaps makes taps, in order of landing, the sample's input. Where a finger
// lifted is kept as its last move.
func (s *Sample) SetTaps(taps []touch.Tap) {
	var segment timeline.Segment
	s.Touches, s.Pointer = nil, nil
	for _, tap := range taps {
		down, up := tap.Events[0], tap.Events[len(tap.Events)-1]
		segment = append(segment, timeline.Keystroke{Press: down.Time, Release: up.Time})
		s.Touches = append(s.Touches, Touch{tap.Key.Name, down.X, down.Y, down.Pressure, down.Size, tap.Gravity[0], tap.Gravity[1], tap.Gravity[2]})
		for _, e := range tap.Events[1:] {
			s.Pointer = append(s.Pointer, timeline.PointerEvent{Time: e.Time, X: e.X, Y: e.Y, Pressure: e.Pressure, Size: e.Size})
		}
	}
	slices.SortStableFunc(s.Pointer, byTime)
	s.Timeline = timeline.Timeline{Segments: []timeline.Segment{segment}}
}
