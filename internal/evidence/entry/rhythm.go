package entry

import (
	"math"

	"github.com/tactus-auth/tactus/timeline"
)

// A measure is a time that is taken at each key of an entry.
type measure int

const (
	hold measure = iota
	releaseToPress
	releaseToRelease
	pressToPress // used only without holds, since the first two add up to it
	measures
)

// A rhythm has an entry's values of each measure, by position. They are logarithms,
// or near that, so that slow and fast keys vary alike and a change of tempo adds the
// same to all. A typical time is near zero.
type rhythm [measures][]float64

func (r *rhythm) hasHolds() bool { return r[hold] != nil }

func (r *rhythm) keys() int { return max(len(r[hold]), len(r[pressToPress])+1) }

func rhythmOf(e timeline.Entry) *rhythm {
	var r rhythm
	add := func(m measure, value float64) { r[m] = append(r[m], value) }
	if !e.Timeline().HasHolds() {
		for i, k := range e.Keys[1:] {
			add(pressToPress, math.Log((k.Press-e.Keys[i].Press+30)/230))
		}
		return &r
	}
	for i, k := range e.Keys {
		// Keys overlap, so the times from a release can be negative.
		if add(hold, 2*math.Log((k.Hold()+50)/140)); i > 0 {
			add(releaseToPress, 0.6*math.Asinh((k.Press-e.Keys[i-1].Release)/80)-0.6)
			add(releaseToRelease, 0.7*math.Asinh((k.Release-e.Keys[i-1].Release)/80)-1.1)
		}
	}
	return &r
}
