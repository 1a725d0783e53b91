package clock

import (
	"math"
	"math/cmplx"
)

// Skew returns how far a clock runs from its nominal frequency, in parts per
// million. As in the paper's Equation 9, a fast clock has a negative skew.
func Skew(hz, nominalHz float64) float64 { return 1e6 * (nominalHz - hz) / nominalHz }

// Phase returns the instantaneous phase of each event: the milliseconds since
// the last tick of a clock that ticked at time zero (Equation 10).
func Phase(times []float64, hz float64) []float64 {
	phases := make([]float64, len(times))
	for i, t := range times {
		// Whole seconds are multiplied apart, keeping what the product rounds off.
		seconds := math.Floor(t / 1000)
		cycles := float64(seconds * hz)
		rest := math.FMA(seconds, hz, -cycles) + (t-1000*seconds)*hz/1000
		phases[i] = fraction(fraction(cycles)+rest) * 1000 / hz
	}
	return phases
}

// Offsets returns how many milliseconds each event lies after the nearest tick,
// with the ticks placed where they fit the events best.
func Offsets(times []float64, hz float64) []float64 {
	offsets, period := Phase(times, hz), 1000/hz
	var sum complex128
	for _, phase := range offsets {
		sum += cmplx.Rect(1, 2*math.Pi*phase/period)
	}
	for i, phase := range offsets {
		offsets[i] = math.Remainder(phase-period*cmplx.Phase(sum)/(2*math.Pi), period)
	}
	return offsets
}

// Jitter returns the standard deviation of sorted times around the ticks of a
// clock, in milliseconds. It comes from the changes of phase between nearby events,
// so slow wandering does not count.
func Jitter(times []float64, hz float64) float64 { return cut(times).jitter(hz) }
