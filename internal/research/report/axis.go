package report

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// A Scale says how an axis spaces its values.
type Scale int

// The scales. What a scale cannot place, such as zero on Log, goes to its edge.
const (
	Linear Scale = iota
	Log
	Probit // for shares, spaced as quantiles of a normal distribution, as on a DET plot
)

func (s Scale) forward(v float64) float64 {
	switch s {
	case Log:
		return math.Log10(max(v, 0))
	case Probit:
		return math.Erfinv(2*min(max(v, 0), 1) - 1)
	}
	return v
}

// An Axis is one side of a plot.
type Axis struct {
	Label string
	Scale Scale

	// Min and Max are the ends. If they are equal, the axis fits the data.
	Min, Max float64

	// Percent labels fractions as percentages.
	Percent bool

	// Categories name the values 0, 1, 2 and so on, in place of numbers.
	Categories []string

	// Reversed puts the greatest value of a Y axis at the bottom.
	Reversed bool
}

// A ruler maps the values of an axis to coordinates of the drawing.
type ruler struct {
	Axis
	lo, hi     float64 // the ends, on the scale
	start, end float64 // the ends, in the drawing
}

// fit spans the values unless the axis has its own ends. With round, it extends
// each end to the next tick.
func (a Axis) fit(values []float64, round bool, start, end float64) ruler {
	if a.Reversed {
		start, end = end, start
	}
	r := ruler{a, a.Scale.forward(a.Min), a.Scale.forward(a.Max), start, end}
	if a.Categories != nil {
		r.lo, r.hi = -0.5, float64(len(a.Categories))-0.5
	}
	if r.lo < r.hi && finite(r.hi-r.lo) {
		return r
	}
	r.lo, r.hi = math.Inf(1), math.Inf(-1)
	for _, v := range values {
		if v = a.Scale.forward(v); finite(v) {
			r.lo, r.hi = min(r.lo, v), max(r.hi, v)
		}
	}
	switch {
	case !finite(r.hi - r.lo):
		r.lo, r.hi = 0, 1
	case r.hi-r.lo <= 1e-9*math.Abs(r.lo):
		margin := max(math.Abs(r.lo)/10, 1e-3)
		share := a.Percent && a.Scale == Linear && r.lo >= 0 && r.hi <= 1
		r.lo, r.hi = r.lo-margin, r.hi+margin
		if share {
			r.lo, r.hi = max(r.lo, 0), min(r.hi, 1)
		}
	case round && a.Scale == Linear:
		step := roundStep((r.hi - r.lo) / 6)
		r.lo, r.hi = step*math.Floor(r.lo/step), step*math.Ceil(r.hi/step)
	case round:
		margin := (r.hi - r.lo) / 30
		r.lo, r.hi = r.lo-margin, r.hi+margin
	}
	return r
}

func finite(v float64) bool { return !math.IsNaN(v) && !math.IsInf(v, 0) }

// at returns where a value lies, to a tenth of a pixel. The result may be off
// the axis, though never so far that a browser would refuse to draw to it.
func (r ruler) at(v float64) float64 {
	share := (r.Scale.forward(v) - r.lo) / (r.hi - r.lo)
	if math.IsInf(share, 0) {
		share = min(max(share, 0), 1)
	}
	return math.Round(10*(r.start+min(max(share, -100), 100)*(r.end-r.start))) / 10
}

func (r ruler) holds(v float64) bool {
	slack := (r.hi - r.lo) * 1e-6
	v = r.Scale.forward(v)
	return v >= r.lo-slack && v <= r.hi+slack
}

// roundStep returns the least of 1, 2 and 5 times a power of ten that reaches least.
func roundStep(least float64) float64 {
	power := math.Pow10(int(math.Floor(math.Log10(least))))
	for _, factor := range [...]float64{1, 2, 5} {
		if factor*power >= least {
			return factor * power
		}
	}
	return 10 * power
}

type tick struct {
	At    float64
	Label string
}

// ticks returns round values that lie at least gap pixels apart.
func (r ruler) ticks(gap float64) []tick {
	var ticks []tick
	if r.Categories != nil {
		// Too many names for the axis are thinned out, and long ones cut short.
		const leastPitch = 12
		pitch := math.Abs(r.end-r.start) / float64(len(r.Categories))
		stride, letters := int(math.Ceil(2*leastPitch/pitch)), mostTickLetters
		if vertical := r.start > r.end != r.Reversed; vertical {
			stride = int(math.Ceil(leastPitch / pitch))
		} else {
			letters = int(pitch*float64(stride)/letterWidth) - 1
		}
		for i := 0; i < len(r.Categories); i += stride {
			ticks = append(ticks, tick{r.at(float64(i)), shorten(r.Categories[i], letters)})
		}
		return ticks
	}
	for _, v := range r.candidates(gap) {
		crowded := func(t tick) bool { return math.Abs(t.At-r.at(v)) < 0.7*gap }
		if r.holds(v) && !slices.ContainsFunc(ticks, crowded) {
			ticks = append(ticks, tick{r.at(v), r.format(v)})
		}
	}
	return ticks
}

// candidates lists values for ticks, the roundest first.
func (r ruler) candidates(gap float64) (values []float64) {
	lo, hi := r.lo, r.hi
	switch {
	case r.Scale == Probit:
		return []float64{0.01, 0.001, 0.1, 0.5, 1e-4, 1e-5, 1e-6, 0.9, 0.99, 0.999, 0.9999, 0.05, 0.2, 0.8, 0.02, 0.95, 0.005, 0.002}
	case r.Scale == Log && hi-lo >= 1:
		for _, factor := range [...]float64{1, 2, 5} {
			for power := int(math.Floor(lo)); power <= int(hi)+1; power++ {
				values = append(values, factor*math.Pow10(power))
			}
		}
		return values
	case r.Scale == Log:
		lo, hi = math.Pow(10, lo), math.Pow(10, hi)
	}
	count := math.Abs(r.end-r.start) / gap
	step := roundStep((hi - lo) / count)
	for i := range int(count) + 2 {
		values = append(values, (math.Floor(lo/step)+float64(i))*step)
	}
	return values
}

func (r ruler) format(v float64) string {
	suffix := ""
	if r.Percent {
		v, suffix = 100*v, "%"
	}
	return strings.Replace(strconv.FormatFloat(v, 'g', 10, 64), "-", "−", 1) + suffix
}

const (
	letterWidth     = 6.6 // of a tick's label, roughly
	mostTickLetters = 22
)

func shorten(text string, letters int) string {
	if runes := []rune(text); len(runes) > max(letters, 3) {
		return string(runes[:max(letters, 3)-1]) + "…"
	}
	return text
}
