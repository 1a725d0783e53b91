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
	// No typist makes this many events within longSpan.
	maxLookahead = 256
)

// The kinds of event.
const down, up = 0, 1

// lagFeatures holds the Spectrum, Rhythm and Gaps features, and the memory in
// which they are worked out. Allocated by itself, its arrays start on cache lines.
type lagFeatures struct {
	spectrum [spectrumBins * spectrumChannels]float32
	long     [3]struct{ re, im [span]float32 }
	pairs    [3]spectrumPair
	counts   lagCounts

	gaps   [gapKinds * gapBins]float32
	events []int64 // each is twice its time plus its kind, so that they sort by time
}

// lagCounts are histograms of the time from each event to later ones.
type lagCounts struct {
	between [2][2][longSpan]float32 // by the kinds of the earlier event and of the later
	all     [longSpan]float32
	holds   [span]float32
	gaps    [gapKinds][gapBins + 1]float32 // the last is for all longer ones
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
		for bin, n := range c.gaps[kind][:gapBins] {
			f.gaps[kind*gapBins+bin] = n * scale
		}
	}
	kernel.Asinh(f.gaps[:])

	tr := transforms()
	for from := range c.between {
		for to := range c.between[from] {
			kernel.MulAdd(c.all[:], c.between[from][to][:], tr.ones)
		}
	}
	longGain := 60 / (f.transformLong() + massFloor)
	briefGain, holdGain := f.pairs[0].transform(c.all[:], tr.briefTaper, 25, c.holds[:], 15)
	downGain, upGain := f.pairs[1].transform(c.between[down][down][:], tr.taper, 25, c.between[up][up][:], 25)
	downUpGain, upDownGain := f.pairs[2].transform(c.between[down][up][:], tr.taper, 18, c.between[up][down][:], 18)

	long := &f.long
	for bin := 1; bin <= spectrumBins; bin++ {
		row := f.spectrum[(bin-1)*spectrumChannels:][:spectrumChannels]
		// Between any two events: four finer bins for each coarse one, and the
		// imaginary part, whose sign tells a fast clock from a slow one.
		row[0], row[1], row[2], row[3] = longGain*long[2].re[bin-1], longGain*long[1].re[span-bin], longGain*long[0].re[bin], longGain*long[1].re[bin]
		row[4] = longGain * long[0].im[bin]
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

// transformLong works out the spectrum of all the lags, and returns their mass. Bin 4k+r
// goes to long[r] at k. Those with an r of 3 mirror those with 1, so three short
// transforms do the work of a long one, in half the time.
func (f *lagFeatures) transformLong() (mass float32) {
	tr := transforms()
	clear(f.long[:])
	for r := range f.long {
		re, im := f.long[r].re[:], f.long[r].im[:]
		for at := 0; at < longSpan; at += span {
			kernel.MulAdd(re, f.counts.all[at:], tr.longCos[r][at:])
			kernel.MulAdd(im, f.counts.all[at:], tr.longSin[r][at:])
		}
		tr.fft.Transform(re, im)
	}
	return f.long[0].re[0]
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
	transforms().fft.Transform(p.re[:], p.im[:])
	return aGain / 2 / (p.re[0] + massFloor), bGain / 2 / (p.im[0] + massFloor)
}

// at returns twice each spectrum's value at a bin.
func (p *spectrumPair) at(bin int) (aRe, aIm, bRe, bIm float32) {
	i, j := bin&(span-1), -bin&(span-1)
	return p.re[i] + p.re[j], p.im[i] - p.im[j], p.im[i] + p.im[j], p.re[j] - p.re[i]
}

// count adds one segment to the histograms.
func (f *lagFeatures) count(segment timeline.Segment, hasHolds bool) {
	c, events := &f.counts, f.events[:0]
	for _, k := range segment {
		pressed := int64(k.Press - segment[0].Press + 0.5)
		if events = insertSorted(events, 2*pressed+down); hasHolds && k.HasHold() {
			released := int64(k.Release - segment[0].Press + 0.5)
			if hold := uint64(released - pressed); hold < span {
				c.holds[hold]++
			}
			events = insertSorted(events, 2*released+up)
		}
	}
	f.events = events

	latest := [gapKinds]int64{-gapBins, -gapBins, -gapBins}
	for i, event := range events {
		now, kind := event>>1, event&1
		tallyLags(&c.between[kind], now, events[i+1:])
		c.gaps[0][min(uint64(now-latest[0]), gapBins)]++
		c.gaps[1+kind][min(uint64(now-latest[1+kind]), gapBins)]++
		latest[0], latest[1+kind] = now, now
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

func tallyLags(histograms *[2][longSpan]float32, now int64, later []int64) {
	for _, event := range later[:min(len(later), maxLookahead)] {
		lag := uint64(event>>1 - now)
		if lag >= longSpan {
			return
		}
		histograms[event&1][lag]++
	}
}

type transformTables struct {
	fft                     *kernel.FFT
	taper, briefTaper, ones []float32
	longCos, longSin        [3][]float32 // the long taper, shifted in frequency by 0, 1 and 2 bins
}

var transforms = sync.OnceValue(func() *transformTables {
	tr := &transformTables{
		fft: kernel.NewFFT(span), taper: fallingHann(span, span), briefTaper: fallingHann(briefSpan, span),
		ones: slices.Repeat([]float32{1}, longSpan),
	}
	for lag, weight := range fallingHann(longSpan, longSpan) {
		for r := range tr.longCos {
			sin, cos := math.Sincos(-2 * math.Pi * float64(r*lag) / longSpan)
			tr.longCos[r], tr.longSin[r] = append(tr.longCos[r], weight*float32(cos)), append(tr.longSin[r], weight*float32(sin))
		}
	}
	return tr
})

// fallingHann returns size weights that fall from one to zero over width.
func fallingHann(width, size int) []float32 {
	taper := make([]float32, size)
	for i := range width {
		taper[i] = float32(0.5 + 0.5*math.Cos(math.Pi*float64(i)/float64(width)))
	}
	return taper
}
