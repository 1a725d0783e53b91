package pointer

import (
	"math"

	"github.com/tactus-auth/tactus/internal/evidence"
	"github.com/tactus-auth/tactus/internal/evidence/forgery"
)

// A style holds the shares by which a hand on a mouse is told from anything else.
type style struct {
	moving float64 // of steps, those that go somewhere
	steady float64 // of steps, those in a long run of equal distances

	straight, sharp float64 // of moves, those with no turn and those with a right angle or more
}

func styleOf(steps Input) style {
	const longRun, rightAngle = 16, 5
	const onePixel, diagonalPixel = 3, 4 // which alternate along a slow, sloping line
	var moves, steady, straight, sharp, run float64
	var before int8
	for _, s := range steps {
		if s.distance == diagonalPixel {
			s.distance = onePixel
		}
		if s.distance != before {
			run = 0
		}
		if before = s.distance; s.distance <= 0 {
			continue
		}
		if moves, run = moves+1, run+1; run == longRun {
			steady += longRun
		} else if run > longRun {
			steady++
		}
		if s.turn == 0 {
			straight++
		} else if s.turn >= rightAngle {
			sharp++
		}
	}
	all := float64(max(len(steps), 1))
	return style{moves / all, steady / all, straight / max(moves, 1), sharp / max(moves, 1)}
}

// isHand is false for what would mislead the features: jumps from click to click, the
// jitter of an eye tracker, mouse keys, and scripts.
func (s style) isHand() bool {
	return s.moving >= 0.4 && s.sharp < 0.45 && !s.isMouseKeys() && s.steady < 0.55
}

// Mouse keys go in eight directions only, so their lines are perfectly straight.
func (s style) isMouseKeys() bool { return s.straight >= 0.9 }

// isScript is true of lines at a constant speed and at any slope.
func (s style) isScript() bool { return s.steady >= 0.8 && !s.isMouseKeys() }

func (*channel) Automated(in evidence.Input, last int) bool {
	const length, stride = 300, 150
	steps := in.(Input)
	for end := len(steps); end > len(steps)-last && end >= length; end -= stride {
		if styleOf(steps[end-length : end]).isScript() {
			return true
		}
	}
	return false
}

// Replayed goes by distances alone, so changing the times hides nothing. Each is summed
// with the two before it, which evens out a pixel or two of jitter.
func (*channel) Replayed(in evidence.Input, last int, key *forgery.Key, own *forgery.Sketch, others []*forgery.Sketch) bool {
	const summed, basePixels, binsPerLog = 3, 12, 1.5
	steps := evidence.Tail(in, last+forgery.SeriesLength+summed).(Input)
	bins := make([]float64, len(steps))
	for i := range steps {
		pixels := 0.0
		for _, s := range steps[max(i+1-summed, 0) : i+1] {
			pixels += s.pixels()
		}
		bins[i] = binsPerLog * math.Log(basePixels+pixels)
	}
	// Only a hand never repeats itself, and only while it speeds up and slows down.
	distinctive := func(start int) bool {
		s := styleOf(steps[start:][:forgery.SeriesLength])
		return s.isHand() && s.steady == 0
	}
	return key.ObserveSeries(bins, last, distinctive, own, others...)
}
