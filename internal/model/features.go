package model

import (
	"math"
	"slices"

	"github.com/tactus-auth/tactus/clock"
	"github.com/tactus-auth/tactus/internal/lib/kernel"
	"github.com/tactus-auth/tactus/timeline"
)

// The features of a whole timeline. None depends on the absolute time.
const (
	Keystrokes = "keystrokes" // for each keystroke, its hold and the gaps to the next
	Length     = "length"     // the log of the number of keystrokes
	Spectrum   = "spectrum"   // spectra of the lags between events above 20 Hz, where clocks show
	Rhythm     = "rhythm"     // the same up to 20 Hz, where fingers show
	Gaps       = "gaps"       // histograms of the shortest gaps between events
)

// The features of one piece.
const (
	Phases    = "phases"    // the phase image
	Intervals = "intervals" // ln(1 + τ) - 4 for each time τ from one event to the next
)

// featureShapes returns the shape of every feature, given the events in a piece.
func featureShapes(events int) map[string]Shape {
	shapes := map[string]Shape{
		Keystrokes: {0, keystrokeWidth},
		Length:     {1, 1},
		Spectrum:   {spectrumBins - rhythmBins, spectrumChannels},
		Rhythm:     {1, rhythmBins * spectrumChannels},
		Gaps:       {1, gapKinds * gapBins},
	}
	if events > 0 {
		shapes[Phases], shapes[Intervals] = Shape{clock.ImageRows, events}, Shape{events - 1, 1}
	}
	return shapes
}

// FeatureShapes returns the shape of every feature of a whole timeline, by name.
func FeatureShapes() map[string]Shape { return featureShapes(0) }

// An Extractor computes the features of one timeline at a time, on demand,
// reusing its memory. The zero value is ready for Load.
type Extractor struct {
	typing     timeline.Timeline
	count      int
	hasHolds   bool
	holds      []float64
	keystrokes []float32
	length     [1]float32
	lags       *lagFeatures
	lagsReady  bool

	piece             []float64
	phases, intervals []float32
}

// Load starts on a new timeline, and invalidates the features of the last.
func (e *Extractor) Load(t timeline.Timeline) {
	e.typing, e.count, e.hasHolds, e.lagsReady = t, t.Len(), t.HasHolds(), false
}

// LoadPiece sets the times that the features of a piece describe.
func (e *Extractor) LoadPiece(times []float64) { e.piece = times }

// Feature returns the named feature row by row, or nil if there is none such.
func (e *Extractor) Feature(name string) []float32 {
	switch name {
	case Keystrokes:
		return e.keystrokeRows()
	case Length:
		e.length[0] = float32(math.Log(float64(min(max(e.count, 1), longestTrained)) / typicalLength))
		return e.length[:]
	case Rhythm:
		return e.lagFeatures().spectrum[:rhythmBins*spectrumChannels]
	case Spectrum:
		return e.lagFeatures().spectrum[rhythmBins*spectrumChannels:]
	case Gaps:
		return e.lagFeatures().gaps[:]
	case Phases:
		size := clock.ImageRows * len(e.piece)
		e.phases = slices.Grow(e.phases[:0], size)[:size]
		clock.PhaseImage(e.phases, e.piece)
		return e.phases
	case Intervals:
		e.intervals = e.intervals[:0]
		for i := 1; i < len(e.piece); i++ {
			e.intervals = append(e.intervals, float32(math.Log1p(e.piece[i]-e.piece[i-1])-4))
		}
		return e.intervals
	}
	return nil
}

func (e *Extractor) lagFeatures() *lagFeatures {
	if e.lags == nil {
		e.lags = new(lagFeatures)
	}
	if !e.lagsReady {
		e.lags.compute(e.typing, e.hasHolds)
		e.lagsReady = true
	}
	return e.lags
}

const (
	keystrokeWidth = 6
	typicalLength  = 300
	longestTrained = 900    // longer timelines must not take the nets outside what they know
	longestPause   = 10_000 // ms; beyond it the typist has simply left
	segmentPause   = 1_000  // ms; stands in for the unknown gap after a segment
	shortSegment   = 50     // keystrokes; with less on average, that gap is left out
)

// keystrokeRows describes each keystroke by its hold and by the down-down,
// up-down and up-up times to the next. Four columns are on a log-like scale;
// two more resolve the holds and the key overlaps of fluent typing.
//
// The nets would take a stand-in that recurs for a habit, and so find any two
// people who share it alike. A missing hold therefore becomes the typist's usual
// one, and the ends of many short segments are left out.
func (e *Extractor) keystrokeRows() []float32 {
	rows := slices.Grow(e.keystrokes[:0], max(e.count, maxWindow)*keystrokeWidth)
	fill := e.fill()
	holdOf := func(k timeline.Keystroke) float64 {
		if e.hasHolds && k.HasHold() {
			return k.Hold()
		}
		return fill
	}
	fragmented := e.count < shortSegment*(len(e.typing.Segments)-1)
	seen := 0
	for _, segment := range e.typing.Segments {
		for i, k := range segment {
			seen++
			hold := holdOf(k)
			downDown, nextHold := float64(segmentPause), hold
			if i+1 < len(segment) {
				downDown, nextHold = min(segment[i+1].Press-k.Press, longestPause), holdOf(segment[i+1])
			} else if fragmented || seen == e.count {
				continue
			}
			upDown := downDown - hold
			const unit = 1.0 / 50
			rows = append(rows,
				float32(hold*unit), float32(downDown*unit), float32(upDown*unit), float32((upDown+nextHold)*unit),
				float32(clamp(upDown, -30, 30)*(1.0/15)), float32((clamp(hold, 0, 250)-100)*(1.0/100)))
		}
	}
	// A window always needs its rows.
	for len(rows) < maxWindow*keystrokeWidth {
		rows = append(rows, 0)
	}

	kernel.Asinh(rows)
	for row := rows; len(row) >= keystrokeWidth; row = row[keystrokeWidth:] {
		row[0], row[1], row[2], row[3], row[5] = 3*row[0]-4, row[1]-2, row[2]-1, row[3]-2, 2.5*row[5]
	}
	e.keystrokes = rows
	return rows
}

// fill returns the hold that stands in for a missing one: the median of the
// others, or zero if most are missing.
func (e *Extractor) fill() float64 {
	if !e.hasHolds {
		return 0
	}
	e.holds = e.holds[:0]
	for _, segment := range e.typing.Segments {
		for _, k := range segment {
			if k.HasHold() {
				e.holds = append(e.holds, k.Hold())
			}
		}
	}
	if len(e.holds) == e.count {
		return 0 // Nothing is missing, and sorting would be most of the work.
	}
	slices.Sort(e.holds)
	return e.holds[len(e.holds)/2]
}

// clamp is quicker than min and max, which must look out for NaN.
func clamp(x, lo, hi float64) float64 {
	if x < lo {
		return lo
	}
	if x > hi {
		return hi
	}
	return x
}
