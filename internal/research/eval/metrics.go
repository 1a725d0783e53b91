package eval

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
)

// An Interval is the low and the high end of a 95% confidence interval.
type Interval [2]float64

// Metrics says how well scores tell subjects apart. All rates are fractions.
//
// A tie counts as a coin toss: the error rates follow the straight line between
// the thresholds on either side of it, and a tied rank is shared out evenly.
type Metrics struct {
	// EER is the rate at which false matches and false non-matches are equal.
	EER         float64
	EERInterval Interval

	// TPR is the share of owners accepted while 0.1% of strangers are.
	TPR         float64
	TPRInterval Interval

	// RankK is the share of probes whose own profile is among their K best.
	Rank1           float64
	Rank1Interval   Interval
	Rank10          float64
	Rank10Interval  Interval
	Rank100         float64
	Rank100Interval Interval

	basis basis
}

const (
	strictFMR = 0.001
	resamples = 1000
)

// Measure scores every probe against every profile by their dot product.
// Probe i belongs to profile i. The estimates are exact, the intervals are the
// same on every run, and memory grows only with the number of subjects.
//
// If progress is not nil, it is told how many profiles are done, one call at a
// time.
func Measure(ctx context.Context, profiles, probes [][]float32, progress func(done, total int)) (Metrics, error) {
	counts, err := countScores(ctx, profiles, probes, progress)
	if err != nil {
		return Metrics{}, err
	}

	return counts.metrics(ctx)
}

// EER returns only the equal error rate of [Measure], and skips the slow intervals.
func EER(ctx context.Context, profiles, probes [][]float32) (float64, error) {
	counts, err := countScores(ctx, profiles, probes, nil)
	if err != nil {
		return 0, err
	}
	return counts.estimator()(slices.Repeat([]uint32{1}, len(probes)))[figureEER], nil
}

// Average returns the mean of metrics measured on separate subjects. The
// distances to the ends of their intervals add as independent errors do.
func Average(parts ...Metrics) (mean Metrics) {
	n := float64(len(parts))
	mean.basis = parts[0].basis
	for i, sum := range mean.figures() {
		var below, above float64
		for _, part := range parts {
			f := part.figures()[i]
			*sum.value += *f.value
			below, above = math.Hypot(below, *f.value-f.interval[0]), math.Hypot(above, f.interval[1]-*f.value)
		}
		*sum.interval = Interval{(*sum.value - below) / n, (*sum.value + above) / n}
		*sum.value /= n
	}
	return mean
}

// A figure points at one estimate in a [Metrics], and at its interval.
type figure struct {
	value    *float64
	interval *Interval
}

func (m *Metrics) figures() [figureCount]figure {
	return [...]figure{
		figureEER: {&m.EER, &m.EERInterval}, figureTPR: {&m.TPR, &m.TPRInterval},
		figureRank1: {&m.Rank1, &m.Rank1Interval}, figureRank10: {&m.Rank10, &m.Rank10Interval}, figureRank100: {&m.Rank100, &m.Rank100Interval},
	}
}

// An estimator gives the figures when subject i is drawn weights[i] times. It
// serves one goroutine.
type estimator func(weights []uint32) [figureCount]float64

// bootstrap finds the intervals by resampling subjects.
func bootstrap(ctx context.Context, subjects int, b basis, newEstimator func() estimator) (Metrics, error) {
	point := newEstimator()(slices.Repeat([]uint32{1}, subjects))
	var draws [figureCount][resamples]float64
	err := inParallel(ctx, resamples, func() func(int) {
		estimate, weights := newEstimator(), make([]uint32, subjects)
		return func(draw int) {
			rng := rand.New(rand.NewPCG(uint64(draw), uint64(len(weights))))
			clear(weights)
			for range weights {
				weights[rng.IntN(len(weights))]++
			}
			for i, value := range estimate(weights) {
				draws[i][draw] = value
			}
		}
	})
	if err != nil {
		return Metrics{}, err
	}
	m := Metrics{basis: b}
	for i, f := range m.figures() {
		const tail = resamples * 25 / 1000
		slices.Sort(draws[i][:])
		*f.value, *f.interval = point[i], Interval{draws[i][tail], draws[i][resamples-1-tail]}
		// Errors that the sample lacks are lacking in every resample too.
		if unseen := unseenShare(b.probes); i == figureEER {
			f.interval[1] = max(f.interval[1], unseen)
		} else {
			f.interval[0] = min(f.interval[0], 1-unseen)
		}
	}
	return m, nil
}

func checkVectors(profiles, probes [][]float32) error {
	if len(profiles) != len(probes) {
		return fmt.Errorf("there are %d profiles but %d probes", len(profiles), len(probes))
	}
	if len(profiles) < 2 {
		return errors.New("measuring errors takes at least two subjects")
	}
	for i, vector := range slices.Concat(profiles, probes) {
		subject := i % len(profiles)
		if len(vector) == 0 || len(vector) != len(profiles[0]) {
			return fmt.Errorf("a vector of subject %d is empty or differs in length from the first", subject)
		}
		var square float64
		for _, x := range vector {
			square += float64(x) * float64(x)
		}
		// No dot product exceeds the larger square, so every score is finite.
		if math.IsNaN(square) || square > math.MaxFloat32/4 {
			return fmt.Errorf("a vector of subject %d is not finite", subject)
		}
	}
	return nil
}
