package eval

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tactus-auth/tactus/timeline"
)

// An attempt is a probe's scores against some subjects' profiles. The first
// score is against its own.
type attempt struct {
	profiles []int
	scores   []float32
	entry    timeline.Entry // the probe, if it is one
}

// measureAttempts is like [Measure], for scores that are few enough to keep and
// subjects who may have many probes.
func measureAttempts(ctx context.Context, attempts []attempt, subjects int) (Metrics, Curves, error) {
	var curves Curves
	own := make([]float32, len(attempts))
	beaten, tied := make([]uint32, len(attempts)), make([]uint32, len(attempts))
	for i, a := range attempts {
		own[i], curves.Owners = a.scores[0], append(curves.Owners, float64(a.scores[0]))
		for _, score := range a.scores[1:] {
			curves.Strangers = append(curves.Strangers, float64(score))
			if score > a.scores[0] {
				beaten[i]++
			} else if score == a.scores[0] {
				tied[i]++
			}
		}
	}
	scale, bins := newScoreScale(own), make([][]int, len(attempts))
	for i, a := range attempts {
		for _, score := range a.scores {
			bins[i] = append(bins[i], scale.bin(score))
		}
	}
	count := func(weights []uint32) (owners, strangers []float64) {
		owners, strangers = make([]float64, scale.bins()), make([]float64, scale.bins())
		for i, a := range attempts {
			weight := float64(weights[a.profiles[0]])
			if weight == 0 { // as for a third of the subjects in a resample
				continue
			}
			bins, lowest := bins[i][:len(a.profiles)], uint64(0)
			owners[bins[0]] += weight
			for j := 1; j < len(bins); j++ {
				// Most strangers share the lowest bin, whose sum is best kept in a register.
				if other := uint64(weights[a.profiles[j]]); bins[j] == 0 {
					lowest += other
				} else {
					strangers[bins[j]] += weight * float64(other)
				}
			}
			strangers[0] += weight * float64(lowest)
		}
		return owners, strangers
	}
	curves.DET = traceDET(count(slices.Repeat([]uint32{1}, subjects)))
	curves.Ranks = traceRanks(beaten, tied, len(attempts[0].scores))

	metrics, err := bootstrap(ctx, subjects, basis{len(attempts), len(curves.Strangers), len(attempts[0].scores)}, func() estimator {
		return func(weights []uint32) (figures [figureCount]float64) {
			owners, strangers := count(weights)
			probes := floats.Sum(owners)
			figures[figureEER], figures[figureTPR] = walkROC(owners, strangers, probes, floats.Sum(strangers))
			for i, a := range attempts {
				for j, rank := range reportedRanks {
					figures[figureRank1+j] += float64(weights[a.profiles[0]]) * rankCredit(rank, beaten[i], tied[i])
				}
			}
			for j := range reportedRanks {
				figures[figureRank1+j] /= probes
			}
			return figures
		}
	})
	return metrics, curves, err
}
