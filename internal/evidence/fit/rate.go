package fit

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/tactus-auth/tactus/internal/decide"
)

const resamples = 400

// A Rate is an equal error rate, with one threshold for everyone.
type Rate struct {
	EER float64

	// Interval holds the middle 95% of the rates on resampled accounts.
	Interval [2]float64

	resampled []float64
}

// beats reports whether r is lower than another rate of the same trials, on four
// resamples in five.
func (r *Rate) beats(other *Rate) bool {
	lower := 0
	for i, eer := range r.resampled {
		if eer < other.resampled[i] {
			lower++
		}
	}
	return 5*lower >= 4*resamples
}

type scored struct {
	owner, visitor int
	score          float64
}

// measure returns the rate of the reported trials, given the evidence in each, or nil
// unless both owners and strangers have some.
func measure(trials []trial, accounts int, weigh func(i int) (_ decide.Evidence, ok bool)) *Rate {
	var scores []scored
	kinds := map[bool]bool{}
	for i, t := range trials {
		if !t.reported {
			continue
		}
		if e, ok := weigh(i); ok {
			scores, kinds[t.genuine()] = append(scores, scored{t.owner, t.visitor, e.Owner(decide.Tuning.NewDeviceOdds)}), true
		}
	}
	if len(kinds) < 2 {
		return nil
	}
	slices.SortFunc(scores, func(a, b scored) int { return cmp.Compare(a.score, b.score) })
	r := &Rate{EER: equalError(scores, slices.Repeat([]float64{1}, accounts))}
	rng := rand.New(rand.NewPCG(1, 1)) // Every rate has the same resamples, so that two can be compared.
	for range resamples {
		draws := make([]float64, accounts)
		for range accounts {
			draws[rng.IntN(accounts)]++
		}
		r.resampled = append(r.resampled, equalError(scores, draws))
	}
	sorted := slices.Sorted(slices.Values(r.resampled))
	r.Interval = [2]float64{sorted[resamples/40], sorted[resamples-1-resamples/40]}
	return r
}

// equalError takes scores in rising order, and how often each account was drawn.
func equalError(scores []scored, draws []float64) float64 {
	weigh := func(s scored) (genuine, impostor float64) {
		if s.owner == s.visitor {
			return draws[s.owner], 0
		}
		return 0, draws[s.owner] * draws[s.visitor]
	}
	var owners, strangers float64
	for _, s := range scores {
		genuine, impostor := weigh(s)
		owners, strangers = owners+genuine, strangers+impostor
	}
	least, rejected, accepted := 0.5, 0.0, strangers
	for i, s := range scores {
		if i > 0 && s.score > scores[i-1].score && owners*strangers > 0 {
			least = min(least, max(rejected/owners, accepted/strangers))
		}
		genuine, impostor := weigh(s)
		rejected, accepted = rejected+genuine, accepted-impostor
	}
	return least
}
