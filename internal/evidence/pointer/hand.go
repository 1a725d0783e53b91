package pointer

import (
	"math"

	"github.com/tactus-auth/tactus/internal/lib/kernel"
)

// restGap is the longest wait, in milliseconds, between two moves of one stroke. It
// allows for a remote desktop, which passes moves on about ten times a second.
const restGap = 130

// Steps have few values, so looking up what follows from them saves most of the time.
var (
	waits  = tabulate(maxGap, func(gap int) float64 { return math.Log(float64(gap) + 4) })
	speeds = tabulate(restGap, func(gap int) []float64 {
		return tabulate(maxDistance, func(distance int) float64 { return math.Log(pixels[distance]/float64(max(gap, 1)) + 0.02) })
	})
	wobbles = tabulate(maxTurn, func(a int) []float64 {
		return tabulate(maxTurn, func(b int) float64 { return math.Log(math.Abs(angles[a]-angles[b]) + 0.01) })
	})
)

// hand gathers how a person moves and clicks. Speeds are logarithms of pixels
// per millisecond.
type hand struct {
	histograms
	speed, acceleration, jerk, turn, wobble          *histogram // within strokes
	duration, length, curvature, peakTime, peakSpeed *histogram // of strokes
	distance, growth, turnByDistance                 *histogram // of moves, whatever their gaps
	wait, waitByDistance, waitByWait                 *histogram
	pause, aim, linger, hold                         *histogram

	// Jerks wait here with their bands, since a kernel scales many at once far sooner.
	jerks     []float32
	jerkBands []int
}

var (
	bySpeed    = bands{-3, 2, 4}
	byDistance = bands{0, 20, 5}
	byWait     = bands{math.Log(4), math.Log(600), 5}
)

func newHand() *hand {
	h := new(hand)
	h.speed, h.acceleration, h.jerk = h.linear(-3, 2.5, 16), h.banded(-1.2, 1.2, 11, bySpeed), h.banded(-2.5, 2.5, 9, bySpeed)
	h.turn, h.wobble = h.banded(0, maxTurn, turns, bySpeed), h.banded(-4.6, 1, 8, bySpeed)
	h.duration, h.length, h.curvature = h.logarithmic(16, 1500, 8), h.logarithmic(1, 1800, 8), h.linear(-4, 0, 7)
	h.peakTime, h.peakSpeed = h.linear(0, 1, 6), h.linear(-3.5, 0, 8)
	h.distance, h.growth, h.turnByDistance = h.linear(0, 27, 19), h.banded(-6, 6, 9, byDistance), h.banded(0, maxTurn, turns, byDistance)
	h.wait = h.logarithmic(40, 400, 24)
	h.waitByDistance, h.waitByWait = h.banded(math.Log(4), math.Log(1000), 10, byDistance), h.banded(math.Log(4), math.Log(1000), 8, byWait)
	h.pause, h.aim, h.linger = h.logarithmic(50, 1000, 8), h.logarithmic(10, 800, 10), h.logarithmic(10, 800, 10)
	h.hold = h.logarithmic(30, 400, 18)
	return h
}

// describe takes steps of which the first has no gap.
func (h *hand) describe(steps Input) []float32 {
	strokeStart := 0
	for i, s := range steps {
		if s.gap >= 0 {
			h.addWait(steps[i-1], s)
		}
		if !betweenMoves(steps, i) || s.gap > restGap {
			h.addStroke(steps[strokeStart:i])
			strokeStart = i + 1
		}
		if betweenMoves(steps, i) {
			h.addMove(steps, i)
		}
		if s.distance == press {
			h.addClick(steps[i+1:])
		}
	}
	h.addStroke(steps[strokeStart:])
	kernel.Asinh(h.jerks)
	for i, jerk := range h.jerks {
		h.jerk.addIn(h.jerkBands[i], float64(jerk))
	}
	h.jerks, h.jerkBands = h.jerks[:0], h.jerkBands[:0]
	return h.takeFeatures(0)
}

// betweenMoves reports whether a step is a move that directly follows another.
func betweenMoves(steps Input, i int) bool {
	return steps[i].gap >= 0 && steps[i].isMove() && steps[i-1].isMove()
}

func (h *hand) addWait(before, s step) {
	switch gap := float64(s.gap); {
	case before.isMove() && s.isMove() && gap > restGap:
		h.pause.add(math.Log(gap))
	case before.isMove() && s.distance == press:
		h.aim.add(math.Log(gap + 10))
	case before.distance == release && s.isMove():
		h.linger.add(math.Log(gap + 10))
	}
}

func (h *hand) addMove(steps Input, i int) {
	before, s := steps[i-1], steps[i]
	distance, wait := float64(s.distance), waits[s.gap]
	h.distance.add(distance)
	h.wait.add(wait)
	h.waitByDistance.addIn(byDistance.of(distance), wait)
	if betweenMoves(steps, i-1) {
		h.growth.addIn(byDistance.of(float64(before.distance)), float64(s.distance-before.distance))
		h.turnByDistance.addIn(byDistance.of(distance), float64(s.turn))
		h.waitByWait.addIn(byWait.of(waits[before.gap]), wait)
	}
}

// addStroke takes in an unbroken movement.
func (h *hand) addStroke(stroke Input) {
	if len(stroke) == 0 {
		return
	}
	var duration, length, turning, lastSpeed, lastChange, peakTime float64
	peakSpeed := math.Inf(-1)
	for i, s := range stroke {
		speed := speeds[s.gap][s.distance]
		change := speed - lastSpeed
		if duration, length = duration+float64(s.gap), length+s.pixels(); speed > peakSpeed {
			peakSpeed, peakTime = speed, duration
		}
		if h.speed.add(speed); i > 0 {
			band := bySpeed.of(speed - change/2)
			h.acceleration.addIn(band, change)
			h.turn.addIn(band, float64(s.turn))
			turning += angles[s.turn] * s.pixels()
		}
		if i > 1 {
			band := bySpeed.of(lastSpeed)
			h.jerks, h.jerkBands = append(h.jerks, float32(4*(change-lastChange))), append(h.jerkBands, band)
			h.wobble.addIn(band, wobbles[s.turn][stroke[i-1].turn])
		}
		lastSpeed, lastChange = speed, change
	}
	h.duration.add(math.Log1p(duration))
	h.length.add(math.Log1p(length))
	if hasShape := length > 50 && duration > 0; hasShape {
		h.curvature.add(math.Log(turning/length + 0.01))
		h.peakTime.add(peakTime / duration)
		h.peakSpeed.add(peakSpeed - math.Log(length)/2)
	}
}

// addClick takes the steps that follow a press.
func (h *hand) addClick(steps Input) {
	held := 0.0
	for _, s := range steps {
		if s.gap < 0 || s.distance == press {
			return
		}
		if held += float64(s.gap); s.distance == release {
			h.hold.add(math.Log1p(held))
			return
		}
	}
}
