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
	s := series{values: values, least: values[0], most: values[0]}
	for _, v := range values {
		s.mean += v
		if v < s.least {
			s.least = v
		} else if v > s.most {
			s.most = v
		}
	}
	n := float64(len(values))
	s.mean /= n

	var squares, cubes, fourths, lag1, lag2, previous, earlier float64
	for _, v := range values {
		d := v - s.mean
		squares += d * d
		cubes += d * d * d
		fourths += d * d * (d * d)
		lag1 += d * previous
		lag2 += d * earlier
		previous, earlier = d, previous
	}
	variance := squares/n + 1e-9 // equal values must not divide by zero
	s.deviation = math.Sqrt(variance)
	s.skew = cubes / (n * variance * s.deviation)
	s.kurtosis = fourths/(n*variance*variance) - 3
	s.memory = (square(lag1) + square(lag2)) / square(n*variance)
	return s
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
