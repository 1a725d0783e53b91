package eval

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tactus-auth/tactus/internal/lib/parallel"
	"github.com/tactus-auth/tactus/timeline"
)

// The baseline is scaled Manhattan distance, the best detector in Killourhy and Maxion
// (2009). Free typing has no fixed keys to line up, so it compares quantiles of the times.

const baselineName = "scaled Manhattan"

// logFrom is the time, in ms, past which only ratios count, so that pauses do not drown the rest.
const logFrom = 50

var baselineQuantiles = []float64{0.1, 0.25, 0.5, 0.75, 0.9}

// quantilesOf sums up the holds, and the times to each press from the previous press and release.
func quantilesOf(typing timeline.Timeline) (features []float64) {
	var holds, gaps, flights []float64
	for _, keys := range typing.Segments {
		for i, k := range keys {
			if holds = append(holds, k.Hold()); i > 0 {
				gaps, flights = append(gaps, k.Press-keys[i-1].Press), append(flights, k.Press-keys[i-1].Release)
			}
		}
	}
	for _, times := range [][]float64{holds, gaps, flights} {
		if slices.Sort(times); len(times) == 0 {
			times = []float64{0}
		}
		for _, q := range baselineQuantiles {
			features = append(features, math.Asinh(quantile(times, q)/logFrom))
		}
	}
	return features
}

// scaledManhattan scales each feature by how far it differs between the halves of an enrolment.
func (c Cohort) scaledManhattan() scorer {
	profiles := parallel.Map(c.trials, func(t Trial) []float64 { return quantilesOf(t.Enrolled) })
	probes := parallel.Map(c.trials, func(t Trial) []float64 { return quantilesOf(t.Probe) })
	_, deviation := meanAndDeviation(parallel.Map(c.trials, func(t Trial) []float64 {
		first, second := quantilesOf(t.Enrolled.Head(c.Enroll/2)), quantilesOf(t.Enrolled.Tail(c.Enroll/2))
		return floats.SubTo(first, first, second)
	}))
	pair := func(probe, profile int) float32 {
		return float32(-scaledDistance(probes[probe], profiles[profile], deviation))
	}
	return scorer{c.Subjects, pair, func(tile int) strip {
		scores := make([]float32, len(tileOf(profiles, tile)))
		return func(probeTile int, use func(int, []float32)) {
			for row := range tileOf(probes, probeTile) {
				for i := range scores {
					scores[i] = pair(probeTile*tileSize+row, tile*tileSize+i)
				}
				use(probeTile*tileSize+row, scores)
			}
		}
	}}
}

// meanAndDeviation returns each feature's mean, and its mean absolute deviation.
func meanAndDeviation(vectors [][]float64) (mean, deviation []float64) {
	mean, deviation = make([]float64, len(vectors[0])), make([]float64, len(vectors[0]))
	for i := range mean {
		for _, v := range vectors {
			mean[i] += v[i]
		}
		mean[i] /= float64(len(vectors))
		for _, v := range vectors {
			deviation[i] += math.Abs(v[i]-mean[i]) / float64(len(vectors))
		}
	}
	return mean, deviation
}

func scaledDistance(a, b, deviation []float64) (distance float64) {
	for i, d := range deviation {
		if d > 0 {
			distance += math.Abs(a[i]-b[i]) / d
		}
	}
	return distance
}
