package pointer

import (
	"math"
	"sync"

	"github.com/tactus-auth/tactus/internal/lib/kernel"
)

const (
	// longestLag, in milliseconds, is enough to resolve the lines of the commonest clocks.
	longestLag = 1024

	// maxLookback bounds the work for a mouse that reports thousands of times a second.
	maxLookback = 128
)

// timingFeatures describes what the mouse, the system and the browser do to the
// times of moves: the lags from each to those before it, and their spectrum.
func timingFeatures(steps Input) []float32 {
	var (
		h     histograms
		lags  [longestLag]float32
		moves []int // their times, since the last unknown gap
		now   int
	)
	gaps := [...]*histogram{h.linear(0, 40, 41), h.linear(0, 52, 53), h.linear(0, 60, 61)}
	for _, s := range steps {
		if now += int(s.gap); s.gap < 0 {
			moves = moves[:0]
		}
		if !s.isMove() {
			continue
		}
		for back := 0; back < min(len(moves), maxLookback); back++ {
			lag := now - moves[len(moves)-1-back]
			if lag >= longestLag {
				break
			}
			// Longer gaps come from the person.
			if lags[lag]++; back < len(gaps) && lag < gaps[back].axis.Bins {
				gaps[back].counts[lag]++
			}
		}
		moves = append(moves, now)
	}
	features, power := h.features(), spectrum()(lags[:])
	for _, hertz := range []int{61, 122, 248} {
		const reach, weight = 7, 0.2 // The weight makes them about as noisy as the histograms.
		for _, p := range power[hertz*longestLag/1000-reach:][:2*reach+1] {
			features = append(features, weight*p)
		}
	}
	return features
}

// spectrum turns a histogram of lags into power by frequency, on a log-like scale.
var spectrum = sync.OnceValue(func() func(lags []float32) []float32 {
	fft, taper := kernel.NewFFT(longestLag), make([]float32, longestLag)
	for i := range taper {
		taper[i] = float32(1+math.Cos(math.Pi*float64(i)/longestLag)) / 2
	}
	return func(lags []float32) []float32 {
		re, im := make([]float32, longestLag), make([]float32, longestLag)
		kernel.MulAdd(re, lags, taper)
		fft.Transform(re, im)
		power, gain := re[:longestLag/2+1], 10/(re[0]+1)
		for i := range power {
			power[i] *= gain
		}
		kernel.Asinh(power)
		return power
	}
})
