package clock

import (
	"math"
	"math/cmplx"
	"slices"
)

// Drift is the rate at which a clock's [Skew] changes.
type Drift struct {
	PPMPerHour float64

	// Error is the standard error of PPMPerHour, and infinite if the phase could
	// not be followed.
	Error float64
}

// MeasureDrift fits a parabola to the unwrapped phase of sorted times under a
// clock of about hz.
func MeasureDrift(times []float64, hz float64) Drift {
	const leastRuns = 6
	hours, cycles := unwrap(times, hz)
	if len(hours) < leastRuns {
		return Drift{Error: math.Inf(1)}
	}

	// Once the straight line is taken out of both, one slope is left to fit.
	ones, squares := slices.Repeat([]float64{1}, len(hours)), make([]float64, len(hours))
	removeFit(hours, ones)
	for i, h := range hours {
		squares[i] = h * h
	}
	for _, series := range [][]float64{squares, cycles} {
		removeFit(series, ones)
		removeFit(series, hours)
	}
	bend := removeFit(cycles, squares)
	misfit := dot(cycles, cycles)
	spread := math.Sqrt(misfit / float64(len(hours)-3) / dot(squares, squares))
	// A phase that wanders leaves fewer independent points than it seems.
	if alike := dot(cycles[1:], cycles) / misfit; alike > 0 {
		spread *= math.Sqrt((1 + alike) / (1 - alike))
	}
	// A clock that slows down ticks later and later, so its phase curves upward.
	scale := 2 * 1e6 / (hz * 3600)
	return Drift{bend * scale, spread * scale}
}

// unwrap returns the mean time and phase of runs of events, each long enough to
// show the clock. It returns nothing if the phase jumps, since whole cycles may
// then be lost.
func unwrap(times []float64, hz float64) (hours, cycles []float64) {
	const clearPower, mostRuns, widestStep = 40, 400, 0.25
	strength := cut(times).strength(hz)
	if !(strength*strength*float64(len(times)) > clearPower) {
		return nil, nil
	}
	length := max(int(clearPower/(strength*strength)), len(times)/mostRuns)
	var last float64
	for run := range slices.Chunk(times[:len(times)/length*length], length) {
		var sum complex128
		var middle float64
		for _, t := range run {
			sin, cos := sincos((t - times[0]) * hz / 1000)
			sum, middle = sum+complex(cos, sin), middle+(t-times[0])/float64(len(run))
		}
		step := math.Remainder(cmplx.Phase(sum)/(2*math.Pi)-last, 1)
		if len(cycles) > 0 && math.Abs(step) > widestStep {
			return nil, nil
		}
		last += step
		hours, cycles = append(hours, middle/3.6e6), append(cycles, last)
	}
	return hours, cycles
}

// removeFit subtracts from y the multiple of x that fits it best, and returns
// that multiple.
func removeFit(y, x []float64) float64 {
	slope := dot(x, y) / dot(x, x)
	for i := range y {
		y[i] -= slope * x[i]
	}
	return slope
}

func dot(a, b []float64) (sum float64) {
	for i, x := range a {
		sum += x * b[i]
	}
	return sum
}
