package model

import (
	"math"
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
// which they are worked out.
type lagFeatures struct {
	spectrum [spectrumBins * spectrumChannels]float32
	gaps     [gapKinds * gapBins]float32

	counts     lagCounts
	downs, ups []int64
	histogram  [longSpan]float32
	re, im     [longSpan]float32
}

// lagCounts are histograms of the time from each event to later ones.
type lagCounts struct {
	downDown, upUp, downUp, upDown [longSpan]int32
	holds                          [span]int32
	gaps                           [gapKinds][gapBins]int32
}

func (f *lagFeatures) compute(t timeline.Timeline, hasHolds bool) {
	c := &f.counts
	*c = lagCounts{}
	for _, segment := range t.Segments {
		f.count(segment, hasHolds)
	}

	scale := typicalLength / float32(max(t.Len(), 1))
	for kind := range c.gaps {
		for bin, n := range c.gaps[kind] {
			f.gaps[kind*gapBins+bin] = float32(n) * scale
		}
	}
	kernel.Asinh(f.gaps[:])

	// Between any two events: four finer bins for each coarse one, and the
	// imaginary part, whose sign tells a fast clock from a slow one.
	tr := transforms()
	for i := range f.histogram {
		f.histogram[i] = float32(c.downDown[i] + c.upUp[i] + c.downUp[i] + c.upDown[i])
	}
	gain := 60 / f.transform(tr.long, tr.longTaper)
	for bin := range spectrumBins {
		row, fine := f.spectrum[bin*spectrumChannels:][:5], f.re[4*bin+2:][:4]
		row[0], row[1], row[2], row[3], row[4] = gain*fine[0], gain*fine[1], gain*fine[2], gain*fine[3], gain*f.im[4*bin+4]
	}
	f.setChannel(5, &f.re, 25/f.transform(tr.short, tr.briefTaper))

	f.setChannel(6, &f.re, 25/f.transformCounts(c.downDown[:span]))
	f.setChannel(7, &f.re, 25/f.transformCounts(c.upUp[:span]))

	gain = 15 / f.transformCounts(c.holds[:])
	f.setChannel(8, &f.re, gain)
	f.setChannel(9, &f.im, gain)

	// Between presses and releases, counting up-to-down as a negative lag: the
	// phase is how much later one kind is stamped than the other.
	gain = 18 / f.transformCounts(c.downUp[:span])
	f.setChannel(10, &f.re, gain)
	f.setChannel(11, &f.im, gain)
	gain = 18 / f.transformCounts(c.upDown[:span])
	for bin := range spectrumBins {
		f.spectrum[bin*spectrumChannels+10] += gain * f.re[bin+1]
		f.spectrum[bin*spectrumChannels+11] -= gain * f.im[bin+1]
	}
	kernel.Asinh(f.spectrum[:])
}

// count adds one segment to the histograms.
func (f *lagFeatures) count(segment timeline.Segment, hasHolds bool) {
	c, downs, ups := &f.counts, f.downs[:0], f.ups[:0]
	for _, k := range segment {
		down := int64(k.Press - segment[0].Press + 0.5)
		downs = append(downs, down)
		if hasHolds {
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

func tally(histogram []int32, lag int64) {
	if uint64(lag) < uint64(len(histogram)) {
		histogram[lag]++
	}
}

func tallyLags(histogram *[longSpan]int32, now int64, later []int64) {
	for _, t := range later[:min(len(later), maxLookahead)] {
		lag := uint64(t - now)
		if lag >= longSpan {
			return
		}
		histogram[lag]++
	}
}

func (f *lagFeatures) transformCounts(counts []int32) float32 {
	for i, n := range counts {
		f.histogram[i] = float32(n)
	}
	return f.transform(transforms().short, transforms().taper)
}

// transform leaves the spectrum of the tapered histogram in re and im. It
// returns what to divide that by: the histogram's mass, plus enough to keep a
// nearly empty one from looking like a perfect comb.
func (f *lagFeatures) transform(fft *kernel.FFT, taper []float32) float32 {
	re, im := f.re[:len(taper)], f.im[:len(taper)]
	clear(re)
	clear(im)
	kernel.MulAdd(re, f.histogram[:len(taper)], taper)
	fft.Transform(re, im)
	return re[0] + 20
}

func (f *lagFeatures) setChannel(channel int, part *[longSpan]float32, gain float32) {
	for bin := range spectrumBins {
		f.spectrum[bin*spectrumChannels+channel] = gain * part[bin+1]
	}
}

type transformTables struct {
	long, short                  *kernel.FFT
	longTaper, taper, briefTaper []float32
}

var transforms = sync.OnceValue(func() *transformTables {
	return &transformTables{
		long: kernel.NewFFT(longSpan), short: kernel.NewFFT(span),
		longTaper: fallingHann(longSpan, longSpan), taper: fallingHann(span, span), briefTaper: fallingHann(briefSpan, span),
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
