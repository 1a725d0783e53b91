package pointer

import (
	"math"
	"slices"
	"sync"

	"github.com/tactus-auth/tactus/internal/lib/kernel"
)

const (
	// longestLag, in milliseconds, is enough to resolve the lines of the commonest clocks.
	longestLag = 1024

	// maxLookback bounds the work for a mouse that reports thousands of times a second.
	maxLookback = 128
)

// timing gathers what the mouse, the system and the browser do to the times of moves:
// the lags from each to those before it, and their spectrum.
type timing struct {
	histograms // of the lags to the last few moves
	moves      []int32
	lags       [longestLag]int32
	re, im     [longestLag]float32
}

func newTiming() *timing {
	t := new(timing)
	for _, longest := range []int{40, 52, 60} { // Longer gaps come from the person.
		t.linear(0, float64(longest), longest+1)
	}
	return t
}

func (t *timing) describe(steps Input) []float32 {
	const reach, weight = 7, 0.2 // The weight makes the lines about as noisy as the histograms.
	t.countLags(steps)
	lines := []int{61, 122, 248}
	features, power := t.takeFeatures(len(lines)*(2*reach+1)), t.spectrum()
	for _, hertz := range lines {
		for _, p := range power[hertz*longestLag/1000-reach:][:2*reach+1] {
			features = append(features, weight*p)
		}
	}
	return features
}

func (t *timing) countLags(steps Input) {
	clear(t.lags[:])
	t.moves = slices.Grow(t.moves, len(steps))
	var now int32
	recent := t.moves // the times of the moves within reach, since the last unknown gap
	for _, s := range steps {
		if now += int32(s.gap); s.gap < 0 {
			recent = recent[:0]
		}
		if !s.isMove() {
			continue
		}
		for len(recent) > maxLookback || len(recent) > 0 && now-recent[0] >= longestLag {
			recent = recent[1:]
		}
		tallyLags(&t.lags, now, recent)
		for back, h := range t.histograms[:min(len(recent), len(t.histograms))] {
			if lag := int(now - recent[len(recent)-1-back]); lag < len(h.counts) {
				h.counts[lag]++
			}
		}
		recent = append(recent, now)
	}
}

func tallyLags(lags *[longestLag]int32, now int32, earlier []int32) {
	for _, then := range earlier {
		lags[uint32(now-then)%longestLag]++ // The remainder only spares a check of the index.
	}
}

var (
	fft   = sync.OnceValue(func() *kernel.FFT { return kernel.NewFFT(longestLag) })
	taper = tabulate(longestLag-1, func(lag int) float32 { return float32(1+math.Cos(math.Pi*float64(lag)/longestLag)) / 2 })
)

// spectrum turns the lags into power by frequency, on a log-like scale.
func (t *timing) spectrum() []float32 {
	for lag, count := range &t.lags {
		t.re[lag], t.im[lag] = float32(count)*taper[lag], 0
	}
	fft().Transform(t.re[:], t.im[:])
	power, gain := t.re[:longestLag/2+1], 10/(t.re[0]+1)
	for i := range power {
		power[i] *= gain
	}
	kernel.Asinh(power)
	return power
}
