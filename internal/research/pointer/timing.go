package pointer

import (
	"math"
	"sync"

	"github.com/tactus-auth/tactus/internal/lib/kernel"
	"github.com/tactus-auth/tactus/timeline"
)

// timing gathers what the mouse, the system and the browser do to a stream.
type timing struct {
	histograms
	gaps                    [3]*histogram // to the last move, the one before, and so on
	slowGaps, buttonGaps    *histogram
	steps, tiny, firstSteps *histogram
	moveLags                [longSpan]float32
}

// Spans of the histograms of lags, in milliseconds. The short one's spectrum is
// used whole; the long one resolves the lines of the commonest clocks.
const (
	shortSpan = 256
	longSpan  = 1024

	// maxLookback bounds the work for a mouse that reports thousands of times a second.
	maxLookback = 128

	// restGap is the longest wait, in milliseconds, between reports of one movement.
	restGap = 50
)

func newTiming() *timing {
	t := new(timing)
	t.gaps = [...]*histogram{t.linear(0, 40, 41), t.linear(0, 52, 53), t.linear(0, 60, 61)}
	t.slowGaps, t.buttonGaps = t.linear(0, 60, 31), t.linear(0, 20, 11)
	t.steps, t.tiny, t.firstSteps = t.linear(0, 20, 21), t.linear(0, 15, 16), t.logarithmic(1, 20, 8)
	return t
}

// addWithin leaves out values beyond the axis, which come from the person and
// not the device.
func (h *histogram) addWithin(v float64) {
	if v <= h.axis.High {
		h.add(v)
	}
}

// add takes in events of one segment.
func (t *timing) add(events []timeline.PointerEvent) {
	moves := make([]float64, 0, len(events))
	for i, e := range events {
		if e.Type == timeline.Move {
			t.addLags(e.Time, moves)
			moves = append(moves, e.Time)
		}
		if i == 0 {
			continue
		}
		switch before := events[i-1]; {
		case e.Type == timeline.Move && before.Type == timeline.Move:
			t.addStep(e.Time-before.Time, math.Abs(e.X-before.X), math.Abs(e.Y-before.Y))
		case e.Type == timeline.Move || before.Type == timeline.Move:
			t.buttonGaps.addWithin(e.Time - before.Time)
		}
	}
}

func (t *timing) addLags(now float64, moves []float64) {
	for back := range min(len(moves), maxLookback) {
		lag := now - moves[len(moves)-1-back]
		if lag+0.5 >= longSpan {
			return
		}
		if t.moveLags[int(lag+0.5)]++; back < len(t.gaps) {
			t.gaps[back].addWithin(lag)
		}
	}
}

// addStep counts small steps, which show the scaling between sensor and screen.
func (t *timing) addStep(gap, dx, dy float64) {
	t.steps.addWithin(dx)
	t.steps.addWithin(dy)
	if dx < 4 && dy < 4 {
		t.tiny.add(4*math.Floor(dx) + dy)
	}
	if dx < 2 && dy < 2 {
		t.slowGaps.addWithin(gap)
	}
	if gap > restGap {
		t.firstSteps.add(math.Log1p(math.Hypot(dx, dy)))
	}
}

func (t *timing) features() []float32 {
	features := append(t.histograms.features(), shortSpectrum()(t.moveLags[:])[1:]...)
	fine := longSpectrum()(t.moveLags[:])
	for _, hertz := range []int{61, 122, 248} {
		const reach = 7
		features = append(features, fine[hertz*longSpan/1000-reach:][:2*reach+1]...)
	}
	return features
}

var (
	shortSpectrum = sync.OnceValue(func() spectrum { return newSpectrum(shortSpan) })
	longSpectrum  = sync.OnceValue(func() spectrum { return newSpectrum(longSpan) })
)

// A spectrum turns a histogram of lags into power by frequency, on a log-like scale.
type spectrum func(lags []float32) []float32

func newSpectrum(span int) spectrum {
	fft, taper := kernel.NewFFT(span), make([]float32, span)
	for i := range taper {
		taper[i] = float32(1+math.Cos(math.Pi*float64(i)/float64(span))) / 2
	}
	return func(lags []float32) []float32 {
		re, im := make([]float32, span), make([]float32, span)
		kernel.MulAdd(re, lags, taper)
		fft.Transform(re, im)
		power, gain := re[:span/2+1], 10/(re[0]+1)
		for i := range power {
			power[i] *= gain
		}
		kernel.Asinh(power)
		return power
	}
}
