package clock

import (
	"math"
	"slices"
)

const (
	// windowMS is how long a clock is expected to keep its phase. Power adds up
	// across windows, so drift and corrections of the timer do not hide a clock.
	windowMS = 128_000

	// mostWindows bounds the work of the search.
	mostWindows = 48
)

// windows are runs of sorted times, each of two or more.
type windows [][]float64

func cut(times []float64) (all windows) {
	for len(times) > 0 {
		n, _ := slices.BinarySearch(times, times[0]+windowMS)
		if n > 1 {
			all = append(all, times[:n])
		}
		times = times[max(n, 1):]
	}
	return all
}

func (all windows) fullest() windows {
	sorted := slices.Clone(all)
	slices.SortStableFunc(sorted, func(a, b []float64) int { return len(b) - len(a) })
	return sorted[:min(len(sorted), mostWindows)]
}

// events returns the number of events, and the power of a perfect clock.
func (all windows) events() (count, fullPower float64) {
	for _, w := range all {
		count, fullPower = count+float64(len(w)), fullPower+float64(len(w))*float64(len(w))
	}
	return count, fullPower / count
}

// power averages the windows' [Power], weighted by their events.
func (all windows) power(hz float64) (sum float64) {
	for _, w := range all {
		sum += float64(len(w)) * Power(w, hz)
	}
	count, _ := all.events()
	return sum / count
}

// strength is the length of the mean phasor, less what chance would give.
func (all windows) strength(hz float64) float64 {
	_, full := all.events()
	return math.Sqrt(min(max((all.power(hz)-1)/(full-1), 0), 1))
}

// refinePeak returns the frequency of the top of the line that lies within about
// reach of hz.
func (all windows) refinePeak(hz, reach float64) float64 {
	for range 3 {
		hz += reach * vertex(all.power(hz-reach), all.power(hz), all.power(hz+reach))
		reach /= 2
	}
	return hz
}

// jitter takes the phases to be normally distributed around the circle, and
// compares each with one of the next few: not always the very next, which a
// pointer's steady pace would put at one distance. For a faint clock these
// steps drown in noise, and its strength says more.
func (all windows) jitter(hz float64) float64 {
	const reach = 16
	var sum, steps float64
	for _, w := range all {
		for i, t := range w[:len(w)-1] {
			_, cos := sincos((w[min(i+1+i%reach, len(w)-1)] - t) * hz / 1000)
			sum, steps = sum+cos, steps+1
		}
	}
	if steps == 0 {
		return 0
	}
	strength := all.strength(hz)
	agreement := min(max(sum/steps, strength*strength), 1)
	return math.Sqrt(math.Log(1/agreement)) * 1000 / (2 * math.Pi * hz)
}

// timerHz returns the rate of the timer if it counts in a round step of a
// millisecond or less, and otherwise zero.
func (all windows) timerHz() float64 {
	for _, hz := range [...]float64{1000, 2000, 4000, 5000, 8000, 10_000, 50_000} {
		if all.strength(hz) > 0.999 {
			return hz
		}
	}
	return 0
}
