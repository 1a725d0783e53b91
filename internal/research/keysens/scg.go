package keysens

import (
	"iter"
	"math"
	"slices"

	"github.com/tactus-auth/tactus/internal/lib/kernel"
)

// descend minimises a function by Møller's scaled conjugate gradient, and yields
// the point after each step that succeeds. The function also sets its gradient.
func descend(start []float32, steps int, f func(w, gradient []float32) float32) iter.Seq[[]float32] {
	return func(yield func([]float32) bool) {
		const (
			probe = 1e-2 // the length of the step that measures curvature, fit for float32
			flat  = 1e-10
		)
		n := len(start)
		w, trial := slices.Clone(start), make([]float32, n)
		gradient, trialGradient, direction := make([]float32, n), make([]float32, n), make([]float32, n)
		try := func(step float32) float32 {
			for i := range trial {
				trial[i] = w[i] + step*direction[i]
			}
			return f(trial, trialGradient)
		}
		setDirection := func(kept float32) {
			for i, g := range gradient {
				direction[i] = kept*direction[i] - g
			}
		}
		loss := f(w, gradient)
		setDirection(0)
		var curvature float32
		damping, moved := float32(1e-3), true
		for step := range steps {
			if kernel.Dot(gradient, gradient) < flat {
				return
			}
			if kernel.Dot(direction, gradient) >= 0 {
				setDirection(0)
				moved = true
			}
			descent, length := -kernel.Dot(direction, gradient), kernel.Dot(direction, direction)
			if moved {
				sigma := probe / float32(math.Sqrt(float64(length)))
				try(sigma)
				curvature = (kernel.Dot(direction, trialGradient) + descent) / sigma
			}
			if curvature+damping*length <= 0 {
				damping = -2 * curvature / length
			}
			scaled := curvature + damping*length
			trialLoss := try(descent / scaled)
			// The actual fall in the loss, as a share of what the quadratic model predicted.
			agreement := 2 * scaled * (loss - trialLoss) / (descent * descent)
			if agreement >= 0.75 {
				damping /= 4
			} else if agreement < 0.25 {
				damping += scaled * (1 - agreement) / length
			}
			if moved = agreement > 0; !moved {
				continue
			}
			kept := (kernel.Dot(trialGradient, trialGradient) - kernel.Dot(trialGradient, gradient)) / descent
			if (step+1)%n == 0 {
				kept = 0
			}
			w, trial, gradient, trialGradient, loss = trial, w, trialGradient, gradient, trialLoss
			setDirection(kept)
			if !yield(w) {
				return
			}
		}
	}
}
