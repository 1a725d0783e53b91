package clock

import (
	"cmp"
	"math"
	"slices"
)

// One clock makes lines at every multiple of its frequency. Each later clock,
// and the timer last of all, copies those lines to both sides of its own. This
// file works back from the lines to the few clocks that account for them.

const mostClocks = 4

func (s *periodogram) fundamentals() []line {
	var clocks []line
	for _, l := range s.lines() {
		if len(clocks) == mostClocks {
			break
		}
		if s.explains(clocks, l) {
			continue
		}
		l.hz = s.refinePeak(l.hz, s.step/2)
		l = s.lowestOfSeries(l)
		if len(clocks) > 0 {
			l = s.likeliestCopy(l, clocks[0])
		}
		if s.explains(clocks, l) {
			continue
		}
		// A faint clock may turn out to account for an earlier one. An earlier one at a
		// standard rate is kept, unless the new one is standard too.
		for i, earlier := range slices.Backward(clocks) {
			others := slices.Delete(slices.Clone(clocks), i, i+1)
			if (!common(earlier.hz) || common(l.hz)) && s.explains(append(others, l), earlier) {
				clocks = others
			}
		}
		clocks = append(clocks, l)
	}
	slices.SortStableFunc(clocks, func(a, b line) int { return cmp.Compare(b.power, a.power) })
	return clocks
}

// lowestOfSeries returns the lowest line that l is a harmonic of and that is
// about as strong, or else l.
func (s *periodogram) lowestOfSeries(l line) line {
	const slowestHz = 0.9
	strong := func(hz float64) bool { return s.near(hz) > max(l.power/2, s.threshold) }
	for k := math.Floor(l.hz / slowestHz); k > 1; k-- {
		// Bursts give power to any low frequency, but not to its neighbour in the series.
		if hz := l.hz / k; strong(hz) && (hz >= RhythmHz || strong(l.hz-hz)) {
			return s.measure(hz)
		}
	}
	return l
}

func (s *periodogram) measure(hz float64) line {
	l := s.lineAt(hz)
	l.hz = s.refinePeak(l.hz, s.step/2)
	return l
}

// likeliestCopy chooses among l and its copies at multiples of a known clock's
// frequency from it. Any of them could be the other clock, before or after the
// known one, so it takes the arrangement that best predicts all their strengths.
func (s *periodogram) likeliestCopy(l, known line) line {
	type copied struct{ hz, strength float64 } // hz is negative for a mirrored one
	var copies []copied
	for k := -8.0; k <= 8; k++ {
		if hz := l.hz + k*known.hz; math.Abs(hz) >= RhythmHz && math.Abs(hz) <= s.topHz {
			copies = append(copies, copied{hz, s.strength(hz)})
		}
	}
	base := copied{known.hz, s.strength(known.hz)}

	best, least := l.hz, math.Inf(1)
	for _, other := range copies {
		hz := math.Abs(other.hz)
		if s.near(hz) <= s.threshold {
			continue
		}
		// The last clock keeps a share of an earlier line, and jitter then fades
		// all lines as it does the last clock's own.
		miss := func(c, last copied, earlierHz float64) float64 {
			kept := math.Abs(sinc(earlierHz / last.hz))
			gap := c.strength - kept*math.Pow(last.strength, c.hz*c.hz/(last.hz*last.hz))
			return gap * gap
		}
		before, after := 0.0, miss(base, other, base.hz)
		for _, c := range copies {
			before += miss(c, base, other.hz)
			after += miss(c, other, c.hz-other.hz)
		}
		misfit := min(before, after) + 4/s.fullPower
		if common(hz) {
			misfit /= 5
		}
		if misfit < least {
			best, least = hz, misfit
		}
	}
	return s.measure(best)
}

func sinc(x float64) float64 {
	if x == 0 {
		return 1
	}
	return math.Sin(math.Pi*x) / (math.Pi * x)
}

// explains reports whether l lies at a sum of multiples of the clocks and of
// the timer's rate. High multiples make only faint lines, so a strong line must
// be a simple sum.
func (s *periodogram) explains(clocks []line, l line) bool {
	budget := max(int(1.5*math.Sqrt(s.topPower/l.power)), 1)
	for i, c := range clocks {
		// The first harmonics of a clock that wanders, and their aliases, peak a
		// little off their places.
		harmonic := func(hz, tolerance float64) bool {
			k := math.Round(hz / c.hz)
			return k <= 10 && math.Abs(hz-k*c.hz) < tolerance*hz
		}
		if l.power < c.power && (harmonic(l.hz, 2e-3) || harmonic(s.timerHz-l.hz, 2e-4)) {
			return true
		}
		others := slices.Delete(slices.Clone(clocks), i, i+1)
		if s.timerHz > 0 {
			others = append(others, line{hz: s.timerHz})
		}
		if reaches(l.hz, s.step+l.errorHz, c, others, budget) {
			return true
		}
	}
	return false
}

// reaches reports whether hz is near any multiple of free plus multiples of the
// others whose product is within budget.
func reaches(hz, tolerance float64, free line, others []line, budget int) bool {
	const widestHz = 0.25 // beyond which a match would mean little
	if len(others) == 0 {
		k := math.Round(hz / free.hz)
		return math.Abs(hz-k*free.hz) <= min(tolerance+math.Abs(k)*free.errorHz/4, widestHz)
	}
	for k := -budget; k <= budget; k++ {
		size := max(k, -k)
		if reaches(hz-float64(k)*others[0].hz, tolerance+float64(size)*others[0].errorHz/2, free, others[1:], budget/max(size, 1)) {
			return true
		}
	}
	return false
}
