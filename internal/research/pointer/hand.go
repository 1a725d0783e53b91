package pointer

import (
	"math"

	"github.com/tactus-auth/tactus/internal/lib/discriminant"
	"github.com/tactus-auth/tactus/timeline"
)

// hand gathers how a person moves and clicks. Speeds are logarithms of pixels
// per millisecond.
type hand struct {
	histograms
	speed, heading, acceleration, jerk *histogram
	turn, bend, wobble                 *histogram
	approach, departure                *histogram // speeds before and after a click

	duration, length, detour, peakTime, peakSpeed *histogram // of strokes

	pause, aim, linger, hold, between, slip *histogram
}

func newHand() *hand {
	h := new(hand)
	bySpeed := discriminant.Axis{Low: -3, High: 2, Bins: 4}
	slowOrFast := discriminant.Axis{Low: -2, High: 2, Bins: 2}
	byWait := discriminant.Axis{High: clickReach, Bins: 5}
	h.speed, h.heading = h.linear(-3, 2.5, 16), h.banded(-math.Pi, math.Pi, 13, slowOrFast)
	h.acceleration, h.jerk = h.banded(-1.2, 1.2, 11, bySpeed), h.banded(-2.5, 2.5, 9, bySpeed)
	h.turn, h.bend, h.wobble = h.banded(-4.6, 1, 8, bySpeed), h.banded(-3, 3, 7, slowOrFast), h.banded(-4.6, 1, 8, bySpeed)
	h.approach, h.departure = h.banded(-3, 2, 6, byWait), h.banded(-3, 2, 6, byWait)
	h.duration, h.length, h.detour = h.logarithmic(16, 1500, 8), h.logarithmic(1, 1800, 8), h.logarithmic(0.0025, 1, 7)
	h.peakTime, h.peakSpeed = h.linear(0, 1, 6), h.linear(-3.5, 0, 8)
	h.pause, h.aim, h.linger = h.logarithmic(restGap, 1000, 8), h.logarithmic(10, 800, 10), h.logarithmic(10, 800, 10)
	h.hold, h.between, h.slip = h.logarithmic(30, 400, 18), h.logarithmic(40, 4000, 14), h.logarithmic(1, 50, 6)
	return h
}

// clickReach is how long, in milliseconds, a click shapes the movement around it.
const clickReach = 700

// A step is the movement between two reports.
type step struct {
	time, distance, speed, heading float64
}

// add takes in events of one segment.
func (h *hand) add(events []timeline.PointerEvent) {
	var steps []step
	start := 0 // the first step of the stroke under way
	endStroke := func(next int) {
		if stroke := steps[start:]; len(stroke) > 0 {
			h.addStroke(stroke, events[next-1-len(stroke)], events[next-1])
		}
		start = len(steps)
	}
	for i := 1; i < len(events); i++ {
		before, e := events[i-1], events[i]
		gap, moving := e.Time-before.Time, before.Type == timeline.Move && e.Type == timeline.Move
		switch {
		case moving && gap <= restGap:
			dx, dy := e.X-before.X, e.Y-before.Y
			distance := math.Hypot(dx, dy)
			steps = append(steps, step{e.Time, distance, math.Log(distance/max(gap, 1) + 0.02), math.Atan2(dy, dx)})
			continue
		case moving:
			h.pause.add(math.Log(gap))
		case before.Type == timeline.Move && e.Type == timeline.ButtonDown:
			h.aim.add(math.Log(gap + 10))
		case before.Type == timeline.ButtonUp && e.Type == timeline.Move:
			h.linger.add(math.Log(gap + 10))
		}
		endStroke(i)
	}
	endStroke(len(events))
	h.addClicks(events, steps)
}

// addStroke takes in an unbroken movement from one report to another.
func (h *hand) addStroke(stroke []step, from, to timeline.PointerEvent) {
	var length, lastChange, lastTurn float64
	peak := stroke[0]
	for i, s := range stroke {
		if length += s.distance; s.speed > peak.speed {
			peak = s
		}
		if h.speed.add(s.speed); s.distance > 2 {
			h.heading.addAt(s.speed, s.heading)
		}
		if i == 0 {
			continue
		}
		before := stroke[i-1]
		speed, change, turn := (s.speed+before.speed)/2, s.speed-before.speed, math.Remainder(s.heading-before.heading, 2*math.Pi)
		h.acceleration.addAt(speed, change)
		h.turn.addAt(speed, math.Log(math.Abs(turn)+0.01))
		h.bend.addAt(speed, math.Asinh(20*turn))
		if i > 1 {
			h.jerk.addAt(before.speed, math.Asinh(4*(change-lastChange)))
			h.wobble.addAt(before.speed, math.Log(math.Abs(turn-lastTurn)+0.01))
		}
		lastChange, lastTurn = change, turn
	}
	h.duration.add(math.Log1p(to.Time - from.Time))
	h.length.add(math.Log1p(length))
	if hasShape := length > 50; hasShape {
		h.detour.add(math.Log(1.001 - math.Hypot(to.X-from.X, to.Y-from.Y)/length))
		h.peakTime.add((peak.time - from.Time) / (to.Time - from.Time))
		h.peakSpeed.add(peak.speed - math.Log(length)/2)
	}
}

func (h *hand) addClicks(events []timeline.PointerEvent, steps []step) {
	var last timeline.PointerEvent
	for _, e := range events {
		if e.Type != timeline.ButtonDown && e.Type != timeline.ButtonUp {
			continue
		}
		switch wait := math.Log1p(e.Time - last.Time); {
		case last.Type == timeline.ButtonDown && e.Type == timeline.ButtonUp:
			h.hold.add(wait)
			h.slip.add(math.Log1p(math.Hypot(e.X-last.X, e.Y-last.Y)))
		case last.Type == timeline.ButtonUp && e.Type == timeline.ButtonDown:
			h.between.add(wait)
		}
		for ; len(steps) > 0 && steps[0].time <= e.Time; steps = steps[1:] {
			s := steps[0]
			if wait := e.Time - s.time; e.Type == timeline.ButtonDown && wait < clickReach {
				h.approach.addAt(wait, s.speed)
			}
			if wait := s.time - last.Time; last.Type == timeline.ButtonUp && wait < clickReach {
				h.departure.addAt(wait, s.speed)
			}
		}
		last = e
	}
}
