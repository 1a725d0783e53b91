package eval

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tactus-auth/tactus/internal/research/report"
)

// Curves are what plots need to know of one kind of score.
type Curves struct {
	DET   report.Series // false non-match rate by false match rate
	Ranks report.Series // share of probes whose own profile is among their X best

	// Owners and Strangers are scores; the latter may be a random sample.
	Owners, Strangers []float64
}

// traceDET lowers the threshold bin by bin, and keeps the points that differ
// enough from the last to show on logarithmic axes.
func traceDET(owners, strangers []float64) (det report.Series) {
	const visible = 1.03
	allOwners, allStrangers := floats.Sum(owners), floats.Sum(strangers)
	missed, admitted := allOwners, 0.0
	det.Add(0, 1)
	for bin, count := range slices.Backward(strangers) {
		missed, admitted = missed-owners[bin], admitted+count
		fmr, fnmr, last := admitted/allStrangers, missed/allOwners, len(det.X)-1
		if fmr > det.X[last]*visible || fnmr*visible < det.Y[last] || bin == 0 {
			det.Add(fmr, fnmr)
		}
	}
	return det
}

func traceRanks(beaten, tied []uint32, gallery int) (ranks report.Series) {
	const stride = 1.15
	for rank := 1.0; ; rank = min(math.Ceil(rank*stride), float64(gallery)) {
		credit := 0.0
		for i := range beaten {
			credit += rankCredit(rank, beaten[i], tied[i])
		}
		if ranks.Add(rank, credit/float64(len(beaten))); int(rank) == gallery {
			return ranks
		}
	}
}

func (c *scoreCounts) curves(score func(probe, profile int) float32) Curves {
	const sampled = 100_000
	n := len(c.ownerBins)
	curves := Curves{Ranks: traceRanks(c.beaten, c.tied, n)}
	owners, strangers := make([]float64, len(c.strangers)), make([]float64, len(c.strangers))
	for i, bin := range c.ownerBins {
		owners[bin]++
		curves.Owners = append(curves.Owners, float64(score(i, i)))
	}
	for bin, count := range c.strangers {
		strangers[bin] = float64(count)
	}
	curves.DET = traceDET(owners, strangers)
	rng := rand.New(rand.NewPCG(1, 1))
	for i := range min(sampled, 10*n*(n-1)) {
		curves.Strangers = append(curves.Strangers, float64(score(i%n, (i%n+1+rng.IntN(n-1))%n)))
	}
	return curves
}
