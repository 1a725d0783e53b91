package forgery

import "math"

// A series is some delays in order, with their statistics.
type series struct {
	values          []float64
	least, most     float64
	mean, deviation float64
	skew, kurtosis  float64 // both zero for a Gaussian
	memory          float64 // the squared correlations with the next two values, summed
}

func newSeries(values []float64) series {
	var s sums
	return s.extendTo(values)
}

// sums are those of the last n values of a series, each less the very last, which keeps
// them precise. Windows that end together can so share their work.
type sums struct {
	n                            int
	least, most                  float64
	first, second, third, fourth float64 // powers
	lag1, lag2                   float64 // products with the next value, and the next but one
}

// extendTo takes in what comes before the last n of at least two values, and describes them all.
func (s *sums) extendTo(values []float64) series {
	origin := values[len(values)-1]
	at := func(i int) float64 { return values[min(i, len(values)-1)] - origin }
	next, later := at(len(values)-s.n), at(len(values)-s.n+1)
	least, most, first, second, third, fourth, lag1, lag2 := s.least, s.most, s.first, s.second, s.third, s.fourth, s.lag1, s.lag2
	for i := len(values) - s.n - 1; i >= 0; i-- {
		v := values[i] - origin
		if v < least {
			least = v
		} else if v > most {
			most = v
		}
		first, second, third, fourth = first+v, second+v*v, third+v*v*v, fourth+v*v*(v*v)
		lag1, lag2, next, later = lag1+v*next, lag2+v*later, v, next
	}
	*s = sums{len(values), least, most, first, second, third, fourth, lag1, lag2}

	// From here on they are about the mean.
	n := float64(len(values))
	m := first / n
	fourth += m * (-4*third + m*(6*second-3*m*first))
	third += m * (-3*second + 2*m*first)
	lag1 += m * (at(0) - first - m)
	lag2 += m * (at(0) + at(1) + at(len(values)-2) - first - 2*m)
	variance := max(second/n-m*m, 0) + 1e-9 // equal values must not divide by zero
	deviation := math.Sqrt(variance)
	return series{
		values: values, least: origin + least, most: origin + most, mean: origin + m, deviation: deviation,
		skew: third / (n * variance * deviation), kurtosis: fourth/(n*variance*variance) - 3,
		memory: (square(lag1) + square(lag2)) / square(n*variance),
	}
}

// dependence returns the squared z-scores, summed, of the correlations between
// the delays s and the holds on either side of them.
func (s series) dependence(holds series) float64 {
	var before, after, previous float64
	for i, v := range s.values {
		delay, hold := v-s.mean, holds.values[i]-holds.mean
		before += delay * hold
		after += previous * hold
		previous = delay
	}
	return (square(before) + square(after)) / (float64(len(s.values)) * square(s.deviation*holds.deviation))
}

func square(x float64) float64 { return x * x }
