package fit

import (
	"cmp"
	"math"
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

	// Strangers has the share of them whose score reached 0.1, 0.2 and so on, as far as any did.
	Strangers []float32

	loss         float64
	eers, losses []float64 // of each resample
}

// StrangersReaching returns the share whose score reached a threshold above zero.
func (r *Rate) StrangersReaching(threshold float64) float64 {
	if tenths := max(int(math.Ceil(10*threshold-1e-9)), 1); tenths <= len(r.Strangers) {
		return float64(r.Strangers[tenths-1])
	}
	return 0
}

// strangersReaching takes scores in rising order.
func strangersReaching(scores []scored) (shares []float32) {
	strangers := slices.DeleteFunc(slices.Clone(scores), func(s scored) bool { return s.owner == s.visitor })
	for tenths := 1.0; tenths/10 <= min(strangers[len(strangers)-1].score, decide.MaxThreshold); tenths++ {
		below, _ := slices.BinarySearchFunc(strangers, tenths/10, func(s scored, threshold float64) int { return cmp.Compare(s.score, threshold) })
		shares = append(shares, 1-float32(below)/float32(len(strangers)))
	}
	return shares
}

// beats compares two rates of the same trials. The log loss decides, since verdicts
// need scores that are well calibrated as well as in the right order.
func (r *Rate) beats(other *Rate) bool {
	return clearlyLower(r.losses, other.losses) && !clearlyLower(other.eers, r.eers)
}

// clearlyLower reports whether a is lower than b on nine resamples in ten.
func clearlyLower(a, b []float64) bool {
	lower := 0
	for i := range a {
		if a[i] < b[i] {
			lower++
		}
	}
	return 10*lower >= 9*len(a)
}

type scored struct {
	owner, visitor int
	score, loss    float64
}

func newScored(t trial, score float64) scored {
	wrong := score
	if t.genuine() {
		wrong = -score
	}
	return scored{t.owner, t.visitor, score, max(wrong, 0) + math.Log1p(math.Exp(-math.Abs(wrong)))}
}

// weights says how often a trial counts, given how often each account was drawn.
func (s scored) weights(draws []float64) (genuine, impostor float64) {
	if s.owner == s.visitor {
		return draws[s.owner], 0
	}
	return 0, draws[s.owner] * draws[s.visitor]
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
			scores, kinds[t.genuine()] = append(scores, newScored(t, e.Owner(decide.Tuning.NewDeviceOdds))), true
		}
	}
	if len(kinds) < 2 {
		return nil
	}
	slices.SortFunc(scores, func(a, b scored) int { return cmp.Compare(a.score, b.score) })
	r := &Rate{Strangers: strangersReaching(scores)}
	r.EER, r.loss = errorRates(scores, slices.Repeat([]float64{1}, accounts))
	rng := rand.New(rand.NewPCG(1, 1)) // Every rate has the same resamples, so that two can be compared.
	for range resamples {
		draws := make([]float64, accounts)
		for range accounts {
			draws[rng.IntN(accounts)]++
		}
		eer, loss := errorRates(scores, draws)
		r.eers, r.losses = append(r.eers, eer), append(r.losses, loss)
	}
	sorted := slices.Sorted(slices.Values(r.eers))
	// Resampling cannot show errors that a few accounts happened not to make. So the top is no
	// less than the rule of three gives for their two held-out parts each.
	r.Interval = [2]float64{sorted[resamples/40], max(sorted[resamples-1-resamples/40], 3/float64(2*accounts))}
	return r
}

// errorRates takes scores in rising order. In the log loss, owners and strangers weigh the same.
func errorRates(scores []scored, draws []float64) (eer, loss float64) {
	var owners, strangers float64
	for _, s := range scores {
		genuine, impostor := s.weights(draws)
		owners, strangers = owners+genuine, strangers+impostor
	}
	if eer = 0.5; owners == 0 || strangers == 0 {
		return eer, math.Ln2
	}
	rejected, accepted := 0.0, 1.0
	for i, s := range scores {
		if i > 0 && s.score > scores[i-1].score {
			eer = min(eer, max(rejected, accepted))
		}
		genuine, impostor := s.weights(draws)
		rejected, accepted = rejected+genuine/owners, accepted-impostor/strangers
		loss += s.loss * (genuine/owners + impostor/strangers) / 2
	}
	return eer, loss
}
