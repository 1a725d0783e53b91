package pointer

import (
	"math"
	"slices"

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

// Vector returns nil, since accounts are not searched by their pointer.
func (features) Vector() []float32 { return nil }

func featuresOf(all Input) features {
	var people, devices [][]float32
	in := byHand(all)
	spare := max(len(in)-cropLength, 0)
	shifts := (spare + cropLength - 1) / cropLength
	for i := range shifts + 1 {
		crop := slices.Clone(in[i*spare/max(shifts, 1):][:len(in)-spare])
		if len(crop) > 0 {
			crop[0].gap = unknown
		}
		people, devices = append(people, handFeatures(crop)), append(devices, timingFeatures(crop))
	}
	return features{discriminant.Mean(people), discriminant.Mean(devices), len(in)}
}

// A histogram counts values along an axis, separately for each band of another value.
type histogram struct {
	axis, bands discriminant.Axis
	counts      []float32
}

func (h *histogram) add(v float64) { h.axis.Tally(h.counts, v) }

func (h *histogram) addAt(band, v float64) {
	b := h.bands
	row := min(max(int((band-b.Low)/(b.High-b.Low)*float64(b.Bins)), 0), b.Bins-1)
	h.axis.Tally(h.counts[row*h.axis.Bins:], v)
}

// histograms is a set whose features come in the order that its members were made.
type histograms []*histogram

func (s *histograms) linear(low, high float64, bins int) *histogram {
	return s.banded(low, high, bins, discriminant.Axis{High: 1, Bins: 1})
}

// logarithmic makes a histogram for the logarithms of values from low to high.
func (s *histograms) logarithmic(low, high float64, bins int) *histogram {
	return s.linear(math.Log(low), math.Log(high), bins)
}

func (s *histograms) banded(low, high float64, bins int, bands discriminant.Axis) *histogram {
	h := &histogram{discriminant.Axis{Low: low, High: high, Bins: bins}, bands, make([]float32, bins*bands.Bins)}
	*s = append(*s, h)
	return h
}

func (s *histograms) features() (features []float32) {
	for _, h := range *s {
		features = discriminant.AppendRoots(features, h.counts)
	}
	return features
}
