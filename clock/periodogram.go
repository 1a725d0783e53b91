package clock

import (
	"cmp"
	"math"
	"slices"
)

const (
	fractionalTopHz = 1020 // takes in the fastest common USB polling
	levelReachHz    = 2    // to each side of a line, for the level around it
	lineReachHz     = 1    // within which only the highest point is a line
)

// A periodogram is the spectrum of some windows, on a grid fine enough to miss no line.
type periodogram struct {
	windows
	power     []float64
	step      float64 // between frequencies
	topHz     float64
	timerHz   float64
	fullPower float64 // of a perfect clock
	topPower  float64 // of the strongest line
	threshold float64
}

func newPeriodogram(all windows) *periodogram {
	s := &periodogram{windows: all, timerHz: all.timerHz(), topHz: fractionalTopHz}
	if s.timerHz > 0 {
		s.topHz = min(s.topHz, s.timerHz/2)
	}
	longest := 1000.0
	for _, w := range all {
		longest = max(longest, w[len(w)-1]-w[0])
	}
	s.step = 1 / math.Ceil(2*longest/1000)
	s.power = make([]float64, s.bin(s.topHz)+1)

	var count float64
	count, s.fullPower = all.events()
	weights := make([]float64, len(all))
	for i, w := range all {
		addPower(s.power, w, 0, s.step, 1/count)
		weights[i] = float64(len(w)) / count
	}
	searched := s.power[s.bin(RhythmHz):]
	s.topPower = searched[highest(searched)]
	// Half of the false alarm rate is reserved for the error in the level around a line.
	s.threshold = exceeded(weights, FalseAlarmRate/2/float64(len(s.power)))
	return s
}

func (s *periodogram) bin(hz float64) int { return int(math.Round(hz / s.step)) }

// around returns the power from reach below a bin to reach above it, as far as
// the spectrum goes, and the first bin of that.
func (s *periodogram) around(bin, reach int) (power []float64, first int) {
	first = min(max(bin-reach, 0), len(s.power)-1)
	return s.power[first:min(bin+reach+1, len(s.power))], first
}

// near returns the most power within a bin of hz.
func (s *periodogram) near(hz float64) float64 {
	power, _ := s.around(s.bin(hz), 1)
	return slices.Max(power)
}

// exceeded returns the value that noise passes with the given chance. Noise in
// each window is exponential, and the tail of their weighted sum comes from the
// saddlepoint approximation.
func exceeded(weights []float64, chance float64) (value float64) {
	lo, hi := 0.0, 1/slices.Max(weights)
	for range 40 {
		tilt := (lo + hi) / 2
		var logMoment, variance float64
		value = 0
		for _, w := range weights {
			mean := w / (1 - tilt*w)
			logMoment, value, variance = logMoment-math.Log1p(-tilt*w), value+mean, variance+mean*mean
		}
		if math.Exp(logMoment-tilt*value)/(tilt*math.Sqrt(2*math.Pi*variance)) > chance {
			lo = tilt
		} else {
			hi = tilt
		}
	}
	return value
}

// A line is a peak of the spectrum.
type line struct {
	hz, power float64
	errorHz   float64 // how far hz may be off, by noise or because the clock wanders
}

// lines returns the peaks that neither chance nor the person's rhythm explains,
// strongest first.
func (s *periodogram) lines() []line {
	var peaks []line
	for bin := s.bin(RhythmHz); bin < len(s.power); bin++ {
		p := s.power[bin]
		if p <= s.threshold {
			continue
		}
		nearby, _ := s.around(bin, s.bin(lineReachHz))
		if !slices.ContainsFunc(nearby, func(other float64) bool { return other > p }) && p > s.threshold*s.level(bin) {
			peaks = append(peaks, s.lineAt(float64(bin)*s.step))
		}
	}
	slices.SortStableFunc(peaks, func(a, b line) int { return cmp.Compare(b.power, a.power) })

	// Bursts and pauses, which show at low frequencies, repeat as sidebands around
	// every line.
	var lines []line
	for _, l := range peaks {
		if !slices.ContainsFunc(lines, func(stronger line) bool {
			gap := math.Abs(l.hz - stronger.hz)
			return gap < RhythmHz && 1+(s.near(gap)-1)*stronger.power/s.fullPower > l.power/3
		}) {
			lines = append(lines, l)
		}
	}
	return lines
}

// ownBins is how far a steady line spreads to each side.
const ownBins = 3

// level returns the mean power around a bin, or 1 if that is more. Events that
// follow each other at a steady distance raise it, clock or no clock.
func (s *periodogram) level(bin int) float64 {
	nearby, first := s.around(bin, max(s.bin(levelReachHz), 8*ownBins))
	var sum, count float64
	for i, p := range nearby {
		if offset := first + i - bin; offset < -ownBins || offset > ownBins {
			sum, count = sum+p, count+1
		}
	}
	return max(sum/count, 1)
}

// lineAt measures the line whose top is within a bin of hz.
func (s *periodogram) lineAt(hz float64) line {
	nearby, bin := s.around(s.bin(hz), 1)
	bin += highest(nearby)
	l := line{hz: float64(bin) * s.step, power: s.power[bin]}
	if bin > 0 && bin < len(s.power)-1 {
		l.hz += s.step * vertex(math.Sqrt(s.power[bin-1]), math.Sqrt(l.power), math.Sqrt(s.power[bin+1]))
	}
	l.errorHz = 2 * s.step / math.Sqrt(l.power)
	nearby, first := s.around(bin, s.bin(lineReachHz))
	for i, p := range nearby {
		if p > max(l.power/2, s.threshold*0.8) {
			l.errorHz = max(l.errorHz, (math.Abs(float64(first+i-bin))-1)*s.step)
		}
	}
	return l
}
