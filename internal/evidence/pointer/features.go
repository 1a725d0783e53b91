package pointer

import (
	"math"
	"sync"

	"github.com/tactus-auth/tactus/internal/lib/discriminant"
)

// cropLength is the number of steps that are described at a time. A longer input has
// the mean of its crops' features, which keeps all lengths on one scale.
const cropLength = 600

// features are those of the hand, and those of the timing.
type features struct {
	person, device []float32
	steps          int // that they describe
}

func (f features) Vectors() (person, device []float32) { return f.person, f.device }

// Direction returns nil, since accounts are not searched by their pointer.
func (features) Direction() []byte { return nil }

func featuresOf(all Input) features {
	var people, devices [][]float32
	in := byHand(all)
	spare := max(len(in)-cropLength, 0)
	shifts := (spare + cropLength - 1) / cropLength
	d := describers.Get().(*describer)
	defer describers.Put(d)
	for i := range shifts + 1 {
		if d.crop = append(d.crop[:0], in[i*spare/max(shifts, 1):][:len(in)-spare]...); len(d.crop) > 0 {
			d.crop[0].gap = unknown
		}
		people, devices = append(people, d.hand.describe(d.crop)), append(devices, d.timing.describe(d.crop))
	}
	if shifts == 0 {
		return features{people[0], devices[0], len(in)}
	}
	return features{discriminant.Mean(people), discriminant.Mean(devices), len(in)}
}

// A describer has the room to work out a crop's features, which is many times their size.
type describer struct {
	crop   Input
	hand   *hand
	timing *timing
}

var describers = sync.Pool{New: func() any { return &describer{hand: newHand(), timing: newTiming()} }}

// A histogram counts values along an axis.
type histogram struct {
	axis   discriminant.Axis
	counts []float32
}

func (h *histogram) add(v float64) { h.axis.Tally(h.counts, v) }

// addIn is for one that counts separately in each band of another value.
func (h *histogram) addIn(band int, v float64) { h.axis.Tally(h.counts[band*h.axis.Bins:], v) }

// bands cut a range into equal parts. Values beyond go to the ends.
type bands struct {
	low, high float64
	count     int
}

func (b bands) of(v float64) int {
	return min(max(int((v-b.low)/(b.high-b.low)*float64(b.count)), 0), b.count-1)
}

// histograms is a set whose features come in the order that its members were made.
type histograms []*histogram

func (s *histograms) linear(low, high float64, bins int) *histogram {
	return s.banded(low, high, bins, bands{count: 1})
}

// logarithmic makes a histogram for the logarithms of values from low to high.
func (s *histograms) logarithmic(low, high float64, bins int) *histogram {
	return s.linear(math.Log(low), math.Log(high), bins)
}

func (s *histograms) banded(low, high float64, bins int, by bands) *histogram {
	h := &histogram{discriminant.NewAxis(low, high, bins), make([]float32, bins*by.count)}
	*s = append(*s, h)
	return h
}

// takeFeatures empties the histograms. Its result has room for some more features.
func (s *histograms) takeFeatures(more int) []float32 {
	for _, h := range *s {
		more += len(h.counts)
	}
	features := make([]float32, 0, more)
	for _, h := range *s {
		features = discriminant.AppendRoots(features, h.counts)
		clear(h.counts)
	}
	return features
}
