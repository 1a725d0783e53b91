// Package clock finds the clocks that input events passed through on their way
// to a timestamp, such as USB polling or the refresh of a display. It follows
// the dual clock model of John V. Monaco, "Device Fingerprinting with
// Peripheral Timestamps".
//
// [Analyze] does the whole job. [Spectrum], [Peaks], [Fundamentals], [Refine],
// [Skew], [Phase] and [PhaseImage] are the paper's own steps.
//
// Times are finite numbers of milliseconds from any origin, and may have
// fractions. They can be those of keys, touches, a pointer or a wheel. No
// function changes them, and all are safe for concurrent use.
package clock

import (
	"math"
	"slices"
)

// A Clock is a periodic process that holds events back until its next tick.
type Clock struct {
	// Hz is the frequency, as measured by the timer that timestamped the events.
	Hz float64

	// NominalHz is the standard frequency that the clock is meant to have, and
	// SkewPPM is its [Skew] from that. Both are zero if none is near.
	NominalHz, SkewPPM float64

	// Drift is measured on the segment with the most events.
	Drift Drift

	// JitterMS is the standard deviation of the events around the ticks. It
	// includes the rounding of the timestamps, and what any later clock adds.
	JitterMS float64

	// Strength runs from 0 to 1, where every event lies on a tick.
	Strength float64

	Source Source
}

// FalseAlarmRate bounds the share of samples without any clock in which
// [Analyze] finds one.
const FalseAlarmRate = 0.01

// RhythmHz is the frequency under which a pattern is taken to be the person's
// own rhythm, unless the events lie right on its ticks.
const RhythmHz = 20

const (
	steadiestHandMS  = 5.5 // of jitter; with more, a line may come from a person's steady rhythm
	slowestPollHz    = 45  // of common hardware
	roundingStrength = 0.3
)

// An Analysis is the clocks behind some events, and the evidence for them.
type Analysis struct {
	// Clocks lists the fundamentals, strongest first. It leaves out their
	// harmonics, their aliases, and the sums and differences of their frequencies.
	Clocks []Clock

	// Power is the spectrum that was searched, at every multiple of StepHz from
	// zero. It ends at 500 Hz for times in whole milliseconds, and else just
	// past 1000 Hz.
	Power  []float64
	StepHz float64

	// Threshold is the power that a line must pass, or that many times the level
	// around it where the spectrum is raised.
	Threshold float64
}

// Analyze finds the clocks behind events. Each segment holds times from one
// unbroken run of the timer, in any order.
func Analyze(segments ...[]float64) Analysis {
	var all windows
	var longest []float64
	for _, segment := range segments {
		// Events with the same timestamp count as one tick.
		times := slices.DeleteFunc(slices.Clone(segment), func(t float64) bool { return math.IsNaN(t - t) })
		slices.Sort(times)
		times = slices.Compact(times)
		if all = append(all, cut(times)...); len(times) > len(longest) {
			longest = times
		}
	}
	if len(all) == 0 {
		return Analysis{}
	}

	s := newPeriodogram(all.fullest())
	a := Analysis{Power: s.power, StepHz: s.step, Threshold: s.threshold}
	for _, l := range s.fundamentals() {
		c := Clock{Hz: min(refineCoherently(longest, all.refinePeak(l.hz, s.step/2)), s.topHz)}
		c.Strength, c.JitterMS = all.strength(c.Hz), all.jitter(c.Hz)
		byHand := c.Hz < slowestPollHz && c.JitterMS > steadiestHandMS || c.Hz < RhythmHz && c.JitterMS > onGridMS
		// Rounding halves to even makes even timestamps a little more common.
		byRounding := math.Abs(c.Hz-s.timerHz/2) < s.step && c.Strength < roundingStrength
		if byHand || byRounding {
			continue
		}
		c.Drift = MeasureDrift(longest, c.Hz)
		c.identify()
		a.Clocks = append(a.Clocks, c)
	}
	return a
}

// refineCoherently measures a frequency across all the windows of sorted times at once,
// which is far more exact, if the clock kept its phase throughout.
func refineCoherently(times []float64, hz float64) float64 {
	const reachHz, keptShare = 0.002, 0.9
	pieces := cut(times)
	if len(pieces) < 2 {
		return hz
	}
	whole := windows{times}
	best := whole.refinePeak(peakWithin(times, hz, reachHz), 100/(times[len(times)-1]-times[0]))
	if whole.strength(best) > keptShare*pieces.strength(hz) {
		return best
	}
	return hz
}
