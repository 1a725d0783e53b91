package clock

import (
	"math"
	"slices"
)

// NyquistHz is the highest frequency that whole milliseconds can show.
const NyquistHz = 500

// Power returns the spectral density of events at one frequency (the paper's
// Equation 6). It averages 1 for events at random, and is their number if all
// lie on the ticks of a clock.
func Power(times []float64, hz float64) float64 {
	var re, im float64
	for _, t := range times {
		sin, cos := sincos((t - times[0]) * hz / 1000)
		re, im = re+cos, im+sin
	}
	return (re*re + im*im) / float64(max(len(times), 1))
}

// sincos returns the sine and cosine of a number of cycles, as exactly as
// [math.Sincos], whose branches cost the most when phases come at random. It
// starts from the nearest entry of a table, and adds a Taylor series.
func sincos(cycles float64) (sin, cos float64) {
	steps := fraction(cycles) * sincosSteps
	nearest := int(steps + 0.5)
	x := (steps - float64(nearest)) * (2 * math.Pi / sincosSteps)
	z := x * x
	sin, cos = x*(1-z*(1.0/6-z*(1.0/120))), 1-z*(1.0/2-z*(1.0/24-z*(1.0/720)))
	entry := sincosTable[nearest&(sincosSteps-1)]
	return entry.sin*cos + entry.cos*sin, entry.cos*cos - entry.sin*sin
}

const sincosSteps = 256

var sincosTable = func() (steps [sincosSteps]struct{ sin, cos float64 }) {
	for i := range steps {
		steps[i].sin, steps[i].cos = math.Sincos(2 * math.Pi * float64(i) / sincosSteps)
	}
	return steps
}()

func fraction(x float64) float64 { return x - math.Floor(x) }

// Spectrum returns the [Power] at each whole frequency from 0 to 500 Hz, by
// frequency. This is the paper's coarse search. A line is only about as wide as
// one over the sample's duration, so it misses most clocks that have any skew.
func Spectrum(times []float64) []float64 { return Scan(times, 0, 1, NyquistHz+1) }

// Scan returns the [Power] at count frequencies that start at fromHz and are
// stepHz apart, to about four digits of the greatest.
func Scan(times []float64, fromHz, stepHz float64, count int) []float64 {
	power := make([]float64, count)
	addPower(power, times, fromHz, stepHz, 1/float64(max(len(times), 1)))
	return power
}

// Refine returns the frequency with the most power within 1 Hz of hz. This is
// the paper's fine search, in steps of 0.0005 Hz or what a longer sample needs,
// and then between the steps.
func Refine(times []float64, hz float64) float64 { return peakWithin(times, hz, 1) }

// peakWithin returns the frequency with the most power within reach of hz.
func peakWithin(times []float64, hz, reach float64) float64 {
	const paperStep, mostSteps = 0.0005, 1 << 20
	if len(times) < 2 {
		return hz
	}
	lineWidth := 1000 / (slices.Max(times) - slices.Min(times))
	from, step := hz-reach, max(min(paperStep, lineWidth/4), 2*reach/mostSteps)
	power := Scan(times, from, step, int(2*reach/step)+1)
	best := highest(power)
	if best == 0 || best == len(power)-1 {
		return from + float64(best)*step
	}
	return from + (float64(best)+vertex(power[best-1], power[best], power[best+1]))*step
}

// highest returns the first place of the greatest power. It is several times as
// quick as [slices.Max], which has to heed NaN and the sign of zero.
func highest(power []float64) (at int) {
	top := power[0]
	for i, p := range power {
		if p > top {
			at, top = i, p
		}
	}
	return at
}

// vertex returns where a parabola through values at -1, 0 and 1 peaks, within
// that range.
func vertex(before, at, after float64) float64 {
	if bend := 2*at - before - after; bend > 0 {
		return min(max((after-before)/(2*bend), -1), 1)
	}
	return 0
}

// Peaks returns the frequencies of a [Spectrum] that have half as much power
// again as its 95th percentile. This is the paper's rule, which also passes
// five or six frequencies of pure noise; [Analyze] does not.
func Peaks(spectrum []float64) []int {
	if len(spectrum) < 3 {
		return nil
	}
	sorted := slices.Sorted(slices.Values(spectrum[1:]))
	rank, part := math.Modf(0.95 * float64(len(sorted)-1))
	limit := 1.5 * ((1-part)*sorted[int(rank)] + part*sorted[int(rank)+1])
	var peaks []int
	for hz := 1; hz < len(spectrum); hz++ {
		if spectrum[hz] > limit {
			peaks = append(peaks, hz)
		}
	}
	return peaks
}

// Fundamentals returns those of the rising [Peaks] that are no multiple of an
// earlier one.
func Fundamentals(peaks []int) []int {
	var kept []int
	for _, hz := range peaks {
		if !slices.ContainsFunc(kept, func(lower int) bool { return hz%lower == 0 }) {
			kept = append(kept, hz)
		}
	}
	return kept
}
