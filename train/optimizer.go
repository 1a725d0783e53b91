package train

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/tactus-auth/tactus/internal/model"
)

// state is all that a net's training needs in order to go on.
type state struct {
	step                       int // the number already taken
	weights, momentum, squares model.Weights
}

// newState starts a net from random weights.
func newState(rng *rand.Rand, steps []model.Step) *state {
	s := &state{weights: model.Weights{}, momentum: model.Weights{}, squares: model.Weights{}}
	for _, step := range steps {
		fanIn := 0
		for _, p := range step.Parameters() {
			draw, isMatrix := constant(0), len(p.Shape) == 2
			switch {
			case strings.HasSuffix(p.Name, ".gain"), strings.HasSuffix(p.Name, ".variance"):
				draw = constant(1)
			case step.Op == model.Conv:
				if isMatrix { // wide enough that the image does not fade away in a deep stack
					draw = func() float64 { return (2*rng.Float64() - 1) * math.Sqrt(6/float64(p.Shape[0])) }
				}
			case isMatrix:
				fanIn = p.Shape[0]
				fallthrough
			case fanIn > 0: // the bias that goes with a matrix
				draw = func() float64 { return (2*rng.Float64() - 1) / math.Sqrt(float64(fanIn)) }
			}
			values := s.add(p.Name, draw, p.Shape...)
			if step.Op == model.LSTM && !isMatrix { // the forget gates start open
				copy(values[step.Units:], slices.Repeat([]float32{1}, step.Units))
			}
		}
	}
	return s
}

func (s *state) add(name string, draw func() float64, shape ...int) []float32 {
	t := model.NewTensor(shape...)
	for i := range t.Values {
		t.Values[i] = float32(draw())
	}
	s.weights[name], s.momentum[name], s.squares[name] = t, model.NewTensor(shape...), model.NewTensor(shape...)
	return t.Values
}

func constant(x float64) func() float64 { return func() float64 { return x } }

// An adam holds the settings of AdamW.
type adam struct{ beta2, epsilon, weightDecay float64 }

// oneCycle warms the learning rate up and then lets it fall to zero.
func oneCycle(step, steps int) float64 {
	const peak, warmUp = 0.004, 0.05
	progress := (float64(step) + 0.5) / float64(steps)
	return peak * min(progress/warmUp, (1-progress)/(1-warmUp))
}

// update takes one step of AdamW, and moves the tracked statistics toward the batch's.
func (s *state) update(a adam, gradients, statistics model.Weights, rate float64) {
	const beta1, trackingSteps = 0.9, 50
	beta2, renewal, epsilon := float32(a.beta2), float32(1-a.beta2), float32(a.epsilon)
	s.step++
	stepSize := float32(rate * math.Sqrt(1-math.Pow(a.beta2, float64(s.step))) / (1 - math.Pow(beta1, float64(s.step))))
	for name, gradient := range gradients {
		shrink := float32(1)
		if len(gradient.Shape) == 2 {
			shrink -= float32(rate * a.weightDecay)
		}
		weights, momentum, squares := s.weights[name].Values, s.momentum[name].Values, s.squares[name].Values
		for i, g := range gradient.Values {
			momentum[i] = beta1*momentum[i] + (1-beta1)*g
			squares[i] = beta2*squares[i] + renewal*g*g
			weights[i] = shrink*weights[i] - stepSize*momentum[i]/(float32(math.Sqrt(float64(squares[i])))+epsilon)
		}
	}
	for name, batch := range statistics {
		tracked := s.weights[name].Values
		for i, x := range batch.Values {
			tracked[i] += (x - tracked[i]) / float32(min(s.step, trackingSteps))
		}
	}
}
