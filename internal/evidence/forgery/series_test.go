package forgery

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

func TestSharedSumsGiveEachWindowsStatistics(t *testing.T) {
	rng, values := rand.New(rand.NewPCG(1, 1)), make([]float64, Context)
	for i := range values {
		values[i] = 1000 + 80*rng.ExpFloat64()
	}
	var shared sums
	for _, n := range windows {
		window := values[Context-n:]
		mean, variance := stat.PopMeanVariance(window, nil)
		centred := slices.Clone(window)
		floats.AddConst(-mean, centred)
		correlation := func(lag int) float64 { return floats.Dot(centred[lag:], centred[:n-lag]) / (float64(n) * variance) }
		want := []float64{
			slices.Min(window), slices.Max(window), mean, math.Sqrt(variance),
			stat.Moment(3, window, nil) / math.Pow(variance, 1.5), stat.Moment(4, window, nil)/square(variance) - 3, square(correlation(1)) + square(correlation(2)),
		}
		s := shared.extendTo(window)
		if got := []float64{s.least, s.most, s.mean, s.deviation, s.skew, s.kurtosis, s.memory}; !floats.EqualApprox(got, want, 1e-9) {
			t.Errorf("of %d: got %v, want %v", n, got, want)
		}
	}
}
