package pointer

import (
	"math"

	"github.com/tactus-auth/tactus/internal/evidence"
	"github.com/tactus-auth/tactus/internal/evidence/forgery"
)

func (*channel) Automated(in evidence.Input, last int) bool {
	const length, stride = styleLength, styleLength / 2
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
	const summed, basePixels, binsPerLog = 3, 12, 2
	steps := evidence.Tail(in, last+2*forgery.SeriesLength+summed).(Input)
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
		const lag, leastChange = 8, 0.6 // steps, and bins on average
		change := 0.0
		for i := start + lag; i < start+forgery.SeriesLength; i++ {
			change += min(math.Abs(bins[i]-bins[i-lag]), 1) / (forgery.SeriesLength - lag)
		}
		s := styleOf(steps[start:][:forgery.SeriesLength])
		return s.isHand() && s.steady == 0 && change >= leastChange
	}
	return key.ObserveSeries(bins, last, distinctive, own, others...)
}
