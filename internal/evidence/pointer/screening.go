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

// Replayed ignores the times, so changing them hides nothing. It knows a lively stretch by
// the outline of its speed, which survives a pixel of jitter. A hand's smooth stretches have
// much the same outline, as have all from a fast mouse, so it knows those only as exact copies.
func (*channel) Replayed(in evidence.Input, last int, key *forgery.Key, own *forgery.Sketch, others []*forgery.Sketch) bool {
	const (
		summed, basePixels, binsPerLog = 3, 12, 2
		lag, lively                    = 8, 70 // steps, and the mean change over them in hundredths of a bin
	)
	steps := evidence.Tail(in, last+forgery.SeriesContext+summed+lag).(Input)
	outline, detail, change := forgery.NewSeries(len(steps)), forgery.NewSeries(len(steps)), make([]int32, len(steps))
	var speeds [2 * lag]float64 // of the latest steps
	for i := range steps {
		pixels, hash := 0.0, uint32(0)
		for _, s := range steps[max(i+1-summed, 0) : i+1] {
			pixels, hash = pixels+s.pixels(), (hash^hash>>15+uint32(s.distance)<<3+uint32(s.turn))*0x9e3779b1
		}
		speed := binsPerLog * math.Log(basePixels+pixels)
		outline.Set(i, speed)
		detail.Set(i, float64(hash>>31))
		speeds[i%len(speeds)] = speed
		change[i] = change[max(i-1, 0)] + min(int32(100*math.Abs(speed-speeds[max(i-lag, 0)%len(speeds)])), 100)
	}
	choose := func(start int) *forgery.Series {
		if change[start+forgery.SeriesLength-1]-change[start] >= lively*forgery.SeriesLength {
			return outline
		}
		return detail
	}
	distinctive := func(start int) bool { return len(byHand(steps[start:][:forgery.SeriesLength])) > 0 }
	return key.ObserveSeries(len(steps), last, choose, distinctive, own, others...)
}
