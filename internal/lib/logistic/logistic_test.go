package logistic

import (
	"math"
	"math/rand/v2"
	"testing"
)

// For unit normals at 0 and 2, the log-likelihood ratio is 2x - 2, however many there are of each.
func TestFitFindsTheLikelihoodRatio(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	draw := func(n int, mean float64) (examples [][]float64) {
		for range n {
			examples = append(examples, []float64{1, mean + rng.NormFloat64(), 0})
		}
		return examples
	}
	positives, negatives := draw(3000, 2), draw(20_000, 0)
	if w := Fit(positives, negatives, 0); math.Abs(w[0]+2) > 0.1 || math.Abs(w[1]-2) > 0.1 || w[2] != 0 {
		t.Errorf("got %v", w)
	}
	if w := Fit(positives, negatives, 1); w[1] <= 0 || w[1] > 0.5 {
		t.Errorf("with a heavy penalty, got %v", w)
	}
}
