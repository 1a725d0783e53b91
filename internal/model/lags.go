package model

import (
	"math"
	"slices"
	"sync"

	"github.com/tactus-auth/tactus/internal/lib/kernel"
	"github.com/tactus-auth/tactus/timeline"
)

// A clock that an event has passed through leaves a comb in the histogram of
// the lags between events, and so lines in that histogram's spectrum. All
// histograms have bins of 1 ms.
const (
	longSpan  = 4096
	span      = 1024
	briefSpan = 256

	spectrumBins     = span / 2 // steps of 1000/1024 Hz, so that 62.5, 125 and 250 Hz fall on one
	rhythmBins       = 20
	spectrumChannels = 12

	gapKinds = 3 // to the next event, down to down, up to up
	gapBins  = 40

	// maxLookahead keeps the work linear even if every event has the same time.
	// No typist makes this many presses within longSpan.
	maxLookahead = 128
)

// lagFeatures holds the Spectrum, Rhythm and Gaps features, and the memory in
// which they are worked out. Allocated by itself, its arrays start on cache lines.
type lagFeatures struct {
	spectrum [spectrumBins * spectrumChannels]float32
	all      [longSpan]float32 // the lags between any two events
	long     struct{ re, im [longSpan]float32 }
	pairs    [3]spectrumPair
	counts   lagCounts

	gaps       [gapKinds * gapBins]float32
	downs, ups []int64
}

// lagCounts are histograms of the time from each event to later ones.
type lagCounts struct {
	downDown, upUp, downUp, upDown [longSpan]float32
	holds                          [span]float32
	gaps                           [gapKinds][gapBins]float32
}

// massFloor is added to a histogram's mass before dividing by it, which keeps a
// nearly empty one from looking like a perfect comb.
const massFloor = 20

func (f *lagFeatures) compute(t timeline.Timeline, hasHolds bool) {
	c := &f.counts
	*c = lagCounts{}
	for _, segment := range t.Segments {
		f.count(segment, hasHolds)
	}

	scale := typicalLength / float32(max(t.Len(), 1))
	for kind := range c.gaps {
		for bin, n := range c.gaps[kind] {
			f.gaps[kind*gapBins+bin] = n * scale
		}
	}
	kernel.Asinh(f.gaps[:])

	tr, long := transforms(), &f.long
	f.all = c.downDown
	for _, counts := range [...]*[longSpan]float32{&c.upUp, &c.downUp, &c.upDown} {
		kernel.MulAdd(f.all[:], counts[:], tr.ones)
	}
	clear(long.re[:])
	clear(long.im[:])
	kernel.MulAdd(long.re[:], f.all[:], tr.longTaper)
	tr.long.Transform(long.re[:], long.im[:])
	longGain := 60 / (long.re[0] + massFloor)
	briefGain, holdGain := f.pairs[0].transform(f.all[:], tr.briefTaper, 25, c.holds[:], 15)
	downGain, upGain := f.pairs[1].transform(c.downDown[:], tr.taper, 25, c.upUp[:], 25)
	downUpGain, upDownGain := f.pairs[2].transform(c.downUp[:], tr.taper, 18, c.upDown[:], 18)

	for bin := 1; bin <= spectrumBins; bin++ {
		row, fine := f.spectrum[(bin-1)*spectrumChannels:][:spectrumChannels], long.re[4*bin-2:][:4]
		// Between any two events: four finer bins for each coarse one, and the
		// imaginary part, whose sign tells a fast clock from a slow one.
		row[0], row[1], row[2], row[3], row[4] = longGain*fine[0], longGain*fine[1], longGain*fine[2], longGain*fine[3], longGain*long.im[4*bin]
		brief, _, holdRe, holdIm := f.pairs[0].at(bin)
		row[5], row[8], row[9] = briefGain*brief, holdGain*holdRe, holdGain*holdIm
		downs, _, ups, _ := f.pairs[1].at(bin)
		row[6], row[7] = downGain*downs, upGain*ups
		// Between presses and releases, counting up-to-down as a negative lag: the
		// phase is how much later one kind is stamped than the other.
		downUpRe, downUpIm, upDownRe, upDownIm := f.pairs[2].at(bin)
		row[10], row[11] = downUpGain*downUpRe+upDownGain*upDownRe, downUpGain*downUpIm-upDownGain*upDownIm
	}
	kernel.Asinh(f.spectrum[:])
}

// A spectrumPair gets the spectra of two histograms from one transform, in which
// they are the real and the imaginary part.
type spectrumPair struct{ re, im [span]float32 }

// transform tapers the histograms, and returns for each what to multiply its
// spectrum by: its gain, over its mass.
func (p *spectrumPair) transform(a, aTaper []float32, aGain float32, b []float32, bGain float32) (_, _ float32) {
	*p = spectrumPair{}
	kernel.MulAdd(p.re[:], a, aTaper)
	kernel.MulAdd(p.im[:], b, transforms().taper)
	transforms().short.Transform(p.re[:], p.im[:])
	return aGain / 2 / (p.re[0] + massFloor), bGain / 2 / (p.im[0] + massFloor)
}

// at returns twice each spectrum's value at a bin.
func (p *spectrumPair) at(bin int) (aRe, aIm, bRe, bIm float32) {
	i, j := bin&(span-1), -bin&(span-1)
	return p.re[i] + p.re[j], p.im[i] - p.im[j], p.im[i] + p.im[j], p.re[j] - p.re[i]
}

// count adds one segment to the histograms.
func (f *lagFeatures) count(segment timeline.Segment, hasHolds bool) {
	c, downs, ups := &f.counts, f.downs[:0], f.ups[:0]
	for _, k := range segment {
		down := int64(k.Press - segment[0].Press + 0.5)
		downs = append(downs, down)
		if hasHolds && k.HasHold() {
			up := int64(k.Release - segment[0].Press + 0.5)
			tally(c.holds[:], up-down)
			ups = insertSorted(ups, up)
		}
	}
	f.downs, f.ups = downs, ups

	// Walk both lists in order of time; i and j are their next events.
	previous := int64(-gapBins)
	for i, j := 0, 0; i < len(downs) || j < len(ups); {
		var now int64
		if j == len(ups) || i < len(downs) && downs[i] <= ups[j] {
			now, i = downs[i], i+1
			tallyLags(&c.downDown, now, downs[i:])
			tallyLags(&c.downUp, now, ups[j:])
			if i < len(downs) {
				tally(c.gaps[1][:], downs[i]-now)
			}
		} else {
			now, j = ups[j], j+1
			tallyLags(&c.upUp, now, ups[j:])
			tallyLags(&c.upDown, now, downs[i:])
			if j < len(ups) {
				tally(c.gaps[2][:], ups[j]-now)
			}
		}
		tally(c.gaps[0][:], now-previous)
		previous = now
	}
}

// insertSorted adds a time that is at most maxLookahead places out of order.
func insertSorted(times []int64, t int64) []int64 {
	times = append(times, t)
	i := len(times) - 1
	for stop := max(i-maxLookahead, 0); i > stop && times[i-1] > t; i-- {
		times[i] = times[i-1]
	}
	times[i] = t
	return times
}

func tally(histogram []float32, lag int64) {
	if uint64(lag) < uint64(len(histogram)) {
		histogram[lag]++
	}
}

func tallyLags(histogram *[longSpan]float32, now int64, later []int64) {
	for _, t := range later[:min(len(later), maxLookahead)] {
		lag := uint64(t - now)
		if lag >= longSpan {
			return
		}
		histogram[lag]++
	}
}

type transformTables struct {
	long, short                        *kernel.FFT
	longTaper, taper, briefTaper, ones []float32
}

var transforms = sync.OnceValue(func() *transformTables {
	return &transformTables{
		long: kernel.NewFFT(longSpan), short: kernel.NewFFT(span),
		longTaper: fallingHann(longSpan, longSpan), taper: fallingHann(span, span), briefTaper: fallingHann(briefSpan, span),
		ones: slices.Repeat([]float32{1}, longSpan),
	}
})

// fallingHann returns size weights that fall from one to zero over width.
func fallingHann(width, size int) []float32 {
	taper := make([]float32, size)
	for i := range width {
		taper[i] = float32(0.5 + 0.5*math.Cos(math.Pi*float64(i)/float64(width)))
	}
	return taper
}
