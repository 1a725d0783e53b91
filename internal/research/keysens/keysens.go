// Package keysens is the two models of "KeySens: Passive User Authentication
// through Micro-behavior Modeling of Soft Keyboard Interaction". Both give each
// press a confidence from a model of its key, weigh it by how well that key is
// known, and average over a window.
package keysens

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/tactus-auth/tactus/touch"
)

// The paper's amounts of training data.
const (
	// Negatives is how many other people serve as strangers in training.
	Negatives       = 3
	ownerPresses    = 3000
	negativePresses = 2000
	// MinKeyPresses is the fewest presses by the owner for which a key gets a model.
	MinKeyPresses = 15
)

var errTooFew = errors.New("too few presses: some key needs 15 by the owner in the training part, and others must have pressed it too")

// The parts of the paper's five-way split. The fifth, for the final test, is
// typing from a later day, which the caller keeps back.
const (
	training = iota
	validation
	weighting
	weightingValidation
	parts
)

var partShares = [parts]int{50, 15, 10, 10}

// A part is presses of the owner and of strangers.
type part struct{ owner, strangers []touch.Press }

func split(rng *rand.Rand, owner []touch.Press, others [][]touch.Press) (p [parts]part) {
	for i, share := range partition(rng, owner, ownerPresses) {
		p[i].owner = share
	}
	for _, presses := range others {
		for i, share := range partition(rng, presses, negativePresses) {
			p[i].strangers = append(p[i].strangers, share...)
		}
	}
	return p
}

// partition divides a random sample of at most limit presses among the parts.
func partition(rng *rand.Rand, presses []touch.Press, limit int) (divided [parts][]touch.Press) {
	order := rng.Perm(len(presses))[:min(limit, len(presses))]
	left := 0
	for _, share := range partShares {
		left += share
	}
	for i, share := range partShares {
		n := len(order) * share / left
		for _, j := range order[:n] {
			divided[i] = append(divided[i], presses[j])
		}
		order, left = order[n:], left-share
	}
	return divided
}

func byKey(presses []touch.Press) map[string][]touch.Press {
	keys := map[string][]touch.Press{}
	for _, p := range presses {
		keys[p.Key] = append(keys[p.Key], p)
	}
	return keys
}

// scalars are the paper's features other than location and drift.
const scalars = 9

func scalarsOf(p touch.Press) [scalars]float64 {
	return [scalars]float64{
		math.Log(max(p.Hold, 1)), p.Pressure, p.Size,
		p.PressureChange, p.SizeChange, p.PressureSpread, p.SizeSpread, p.Pitch, p.Roll,
	}
}

// A normal is a mean and a standard deviation, which is zero for a feature that
// is missing or constant.
type normal struct{ mean, deviation float64 }

func fitNormal(values []float64) (n normal) {
	values = slices.DeleteFunc(values, math.IsNaN)
	if len(values) == 0 || slices.Min(values) == slices.Max(values) {
		return n
	}
	n.mean, n.deviation = stat.PopMeanStdDev(values, nil)
	return n
}

// standard returns x in standard deviations from the mean, or zero if either is unknown.
func (n normal) standard(x float64) float64 {
	if n.deviation == 0 || math.IsNaN(x) {
		return 0
	}
	return (x - n.mean) / n.deviation
}

func column(presses []touch.Press, feature func(touch.Press) float64) []float64 {
	values := make([]float64, len(presses))
	for i, p := range presses {
		values[i] = feature(p)
	}
	return values
}
