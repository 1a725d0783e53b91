package train

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/tactus-auth/tactus/internal/lib/kernel"
	"github.com/tactus-auth/tactus/internal/simulate"
	"github.com/tactus-auth/tactus/timeline"
)

// A Subject is one person's typing on one device.
type Subject struct {
	Name   string
	Typing timeline.Timeline

	clockPeriod float64 // of the slowest clock that shows in the typing, in ms
}

// NewSubject prepares typing for training.
func NewSubject(name string, typing timeline.Timeline) Subject {
	return Subject{Name: name, Typing: typing, clockPeriod: clockPeriod(typing)}
}

// crops returns two stretches of typing that do not overlap.
func (s Subject) crops(rng *rand.Rand, l lengths) (a, b timeline.Timeline) {
	typing, total := s.Typing, s.Typing.Len()
	l = l.within(total)
	slack := total - l.profile - l.probe
	if slack < l.probe {
		// Rotating a short recording keeps its crops from always being the same.
		cut := rng.IntN(total)
		typing = timeline.Join(typing.Slice(cut, total), typing.Head(cut))
	}

	before, after := rng.Float64(), rng.Float64()
	if before+after > 1 {
		before, after = 1-before, 1-after
	}
	if rng.IntN(2) == 0 {
		// People differ most from themselves between the start and the end.
		before, after = before/8, after/8
	}
	first, last := int(before*float64(slack)), total-int(after*float64(slack))
	if rng.IntN(2) == 0 {
		return typing.Slice(first, first+l.profile), typing.Slice(last-l.probe, last)
	}
	return typing.Slice(last-l.profile, last), typing.Slice(first, first+l.probe)
}

// ends returns the subject's first keystrokes, and a stretch from near the end.
// Adjacent stretches would be far more alike than a later session is to a profile.
func (s Subject) ends(rng *rand.Rand, l lengths) (profile, probe timeline.Timeline) {
	total := s.Typing.Len()
	l = l.within(total)
	last := total - rng.IntN((total-l.profile-l.probe)/2+1)
	return s.Typing.Head(l.profile), s.Typing.Slice(last-l.probe, last)
}

// lengths are the keystrokes on the two sides of a comparison.
type lengths struct{ profile, probe int }

// within shortens both sides in proportion, if together they exceed total.
func (l lengths) within(total int) lengths {
	wanted := max(l.profile+l.probe, total)
	return lengths{l.profile * total / wanted, l.probe * total / wanted}
}

// moveTo returns part of the subject's typing as if typed on another device.
func (s Subject) moveTo(rng *rand.Rand, device simulate.Device, part timeline.Timeline) timeline.Timeline {
	// Noise as wide as the real clock's period erases that clock, and no more.
	return device.Record(rng, dither(rng, part, s.clockPeriod))
}

const holdSpan = 1024

var holdFFT = kernel.NewFFT(holdSpan)

// clockPeriod finds the slowest clock whose period shows in the histogram of
// hold times.
func clockPeriod(t timeline.Timeline) float64 {
	const (
		slowestBin = 40  // slower ripples are the typist's own
		faintest   = 0.1 // a perfect clock has strength 1
	)
	re, im := make([]float32, holdSpan), make([]float32, holdSpan)
	for _, segment := range t.Segments {
		for _, k := range segment {
			re[min(int(k.Hold()+0.5), holdSpan-1)] += 1 / float32(t.Len())
		}
	}
	holdFFT.Transform(re, im)
	strength := make([]float64, holdSpan/2+1)
	for bin := slowestBin; bin < len(strength); bin++ {
		strength[bin] = math.Hypot(float64(re[bin]), float64(im[bin]))
	}
	floor := max(faintest, 0.4*slices.Max(strength))
	for bin := slowestBin + 1; bin < len(strength)-1; bin++ {
		if strength[bin] >= max(floor, strength[bin-1], strength[bin+1]) {
			return holdSpan / float64(bin)
		}
	}
	return 1
}
