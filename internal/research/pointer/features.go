// Package pointer recognises devices and people from the events of a mouse. It
// uses times and steps, never where on the screen the pointer is.
package pointer

import (
	"math"

	"github.com/tactus-auth/tactus/internal/lib/discriminant"
	"github.com/tactus-auth/tactus/timeline"
)

const (
	// CropEvents is the number of events that are described at a time.
	CropEvents = 600

	// Overlap is the number of crops that start within the length of one.
	Overlap = 6
)

// A Crop holds the features of [CropEvents] consecutive events.
type Crop struct {
	Device []float32 // when reports come, and which small steps they can hold
	Person []float32 // how the hand moves and clicks
}

// Crops describes a stream in overlapping crops, each from its own events alone.
// Crops that are [Overlap] or more apart in the list share no event.
func Crops(events []timeline.PointerEvent) []Crop {
	var crops []Crop
	for ; len(events) >= CropEvents; events = events[CropEvents/Overlap:] {
		timing, hand := newTiming(), newHand()
		for rest := events[:CropEvents]; len(rest) > 0; {
			n := 1
			for n < len(rest) && rest[n].Segment == rest[0].Segment {
				n++
			}
			timing.add(rest[:n])
			hand.add(rest[:n])
			rest = rest[n:]
		}
		crops = append(crops, Crop{timing.features(), hand.features()})
	}
	return crops
}

// A histogram counts values along an axis, separately for each band of another value.
type histogram struct {
	axis, bands discriminant.Axis
	counts      []float32
}

func (h *histogram) add(v float64) { h.axis.Tally(h.counts, v) }

// addAt ignores values whose band is NaN.
func (h *histogram) addAt(band, v float64) {
	if b := h.bands; !math.IsNaN(band) {
		row := int(min(max((band-b.Low)/(b.High-b.Low)*float64(b.Bins), 0), float64(b.Bins-1)))
		h.axis.Tally(h.counts[row*h.axis.Bins:], v)
	}
}

// histograms is a set whose features come in the order that its members were made.
type histograms []*histogram

func (s *histograms) linear(low, high float64, bins int) *histogram {
	return s.banded(low, high, bins, discriminant.Axis{Bins: 1})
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
