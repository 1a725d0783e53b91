package keysens

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/tactus-auth/tactus/internal/lib/logistic"
	"github.com/tactus-auth/tactus/touch"
)

// A Model scores windows of presses against one owner.
type Model struct {
	keys    keyModels
	weights []float64
}

// keyModels are the models of all keys, of either kind.
type keyModels interface {
	// confidences returns a press's scores, which are higher for the owner, and how many
	// presses trained its key. That is zero for a key with no model.
	confidences(p touch.Press) (values []float64, trained int)
}

// Score returns the log of the odds that a window of presses is the owner's. The
// paper's threshold is at zero. Presses of keys with no model are ignored, and a
// window of nothing else scores zero.
func (m *Model) Score(window []touch.Press) float64 {
	if x := average(weigh(m.keys, window)); x != nil {
		return logistic.Score(m.weights, x)
	}
	return 0
}

// weigh returns, for each press whose key has a model, a 1 and its confidences,
// once as they are and once times the log of the key's count. From the two, the
// regression learns how much more a key with more training presses should count.
func weigh(keys keyModels, presses []touch.Press) (inputs [][]float64) {
	for _, p := range presses {
		values, trained := keys.confidences(p)
		if trained == 0 {
			continue
		}
		weight := math.Log(float64(trained) / MinKeyPresses)
		x := append(append(make([]float64, 0, 2+2*len(values)), 1, weight), values...)
		for _, v := range values {
			x = append(x, weight*v)
		}
		inputs = append(inputs, x)
	}
	return inputs
}

func average(inputs [][]float64) []float64 {
	if len(inputs) == 0 {
		return nil
	}
	mean := make([]float64, len(inputs[0]))
	for _, x := range inputs {
		for i, v := range x {
			mean[i] += v / float64(len(inputs))
		}
	}
	return mean
}

// The regression is fitted on windows of the paper's size.
const trainingWindow = 5

// newModel fits the weights and the threshold on the third part, and chooses
// their regularisation on the fourth.
func newModel(rng *rand.Rand, keys keyModels, p [parts]part) (*Model, error) {
	// The split has lost the order of typing, so windows are drawn afresh. Strangers
	// are listed one after another, which keeps nearly every window to one of them.
	windows := func(presses []touch.Press) (means [][]float64) {
		const most = 300
		inputs := weigh(keys, presses)
		starts := rng.Perm(max(len(inputs)-trainingWindow+1, 0))
		for _, start := range starts[:min(len(starts), most)] {
			means = append(means, average(inputs[start:][:trainingWindow]))
		}
		return means
	}
	sets := [][][]float64{
		windows(p[weighting].owner), windows(p[weighting].strangers),
		windows(p[weightingValidation].owner), windows(p[weightingValidation].strangers),
	}
	if slices.ContainsFunc(sets, func(set [][]float64) bool { return len(set) == 0 }) {
		return nil, errTooFew
	}
	m, least := &Model{keys: keys}, math.Inf(1)
	for _, penalty := range []float64{0.1, 0.01, 0.001} {
		weights := logistic.Fit(sets[0], sets[1], penalty)
		if loss := logLoss(weights, sets[2], 1) + logLoss(weights, sets[3], -1); m.weights == nil || loss < least {
			m.weights, least = weights, loss
		}
	}
	return m, nil
}

func logLoss(weights []float64, examples [][]float64, sign float64) (mean float64) {
	for _, x := range examples {
		mean -= math.Log(logistic.Sigmoid(sign*logistic.Score(weights, x))) / float64(len(examples))
	}
	return mean
}
