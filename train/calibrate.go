package train

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize"

	"github.com/tactus-auth/tactus/internal/model"
)

// calibrate fits the curves of every mode on subjects that the network has not
// seen. With few subjects the curves stay near those of prior, if it has any.
func calibrate(network *model.Network, subjects []Subject, prior model.Calibration, seed uint64) (model.Calibration, error) {
	calibration := model.Calibration{}
	for i, mode := range model.Modes {
		trials := drawTrials(stream(seed, -2, i), network, subjects, mode)
		curves, err := fitCurves(trials, mode, prior[mode], priorStrength/float64(len(subjects)))
		if err != nil {
			return nil, fmt.Errorf("calibrating %s typing: %w", mode, err)
		}
		calibration[mode] = curves
	}
	return calibration, nil
}

const priorStrength = 0.002

// A slope is one fitted term of a curve: the case whose logit it adds to, and the
// cosine that it multiplies.
type slope struct {
	noise  *model.Noise
	of     scenario
	cosine func(model.Similarity) float64
}

// freeSlopes says which cosines each case may depend on. A stranger on the
// owner's device depends only on the person's, so that the device never vouches
// for the person. A new device depends only on the device's.
func freeSlopes(c *model.Curves, mode model.Mode) []slope {
	one := func(model.Similarity) float64 { return 1 }
	person := func(s model.Similarity) float64 { return s.Person }
	device := func(s model.Similarity) float64 { return s.Device }
	both := func(s model.Similarity) float64 { return s.Both }

	slopes := []slope{
		{&c.Insider.Offset, insider, one}, {&c.Insider.Person, insider, person},
		{&c.Outsider.Offset, outsider, one}, {&c.Outsider.Person, outsider, person},
	}
	if mode.ShowsDevice() {
		slopes = append(slopes,
			slope{&c.NewDevice.Offset, newDevice, one}, slope{&c.NewDevice.Device, newDevice, device},
			slope{&c.Outsider.Device, outsider, device}, slope{&c.Outsider.Both, outsider, both})
	}
	return slopes
}

// fitCurves is a logistic regression over the four cases, each with the same
// total weight, which makes its logits log-likelihood ratios.
func fitCurves(trials trials, mode model.Mode, curves model.Curves, ridge float64) (model.Curves, error) {
	const terms = len(model.Noise{})
	slopes := freeSlopes(&curves, mode)
	var start []float64
	for _, s := range slopes {
		start = append(start, s.noise[:]...)
	}
	set := func(x []float64) {
		for i, s := range slopes {
			copy(s.noise[:], x[i*terms:])
		}
	}

	cost := func(x, gradient []float64) float64 {
		set(x)
		total := ridge / 2 * math.Pow(floats.Distance(x, start, 2), 2)
		floats.ScaleTo(gradient, ridge, floats.SubTo(gradient, x, start))
		for truth, comparisons := range trials {
			weight := 1 / float64(len(comparisons))
			for _, c := range comparisons {
				e, noise := curves.Weigh(c), c.Noise()
				logits := [...]float64{owner: 0, newDevice: e.NewDevice, insider: e.Insider, outsider: e.Outsider}
				normaliser := floats.LogSumExp(logits[:])
				total += weight * (normaliser - logits[truth])
				var errs [scenarios]float64
				for i, logit := range logits {
					errs[i] = math.Exp(logit - normaliser)
				}
				errs[truth]--
				for i, s := range slopes {
					floats.AddScaled(gradient[i*terms:][:terms], weight*errs[s.of]*s.cosine(c.Similarity), noise[:])
				}
			}
		}
		return total
	}

	// The optimiser asks for the gradient at the point whose cost it has just had.
	at, gradient := make([]float64, len(start)), make([]float64, len(start))
	value := func(x []float64) float64 { copy(at, x); return cost(x, gradient) }
	result, err := optimize.Minimize(optimize.Problem{
		Func: value,
		Grad: func(dst, x []float64) {
			if !floats.Equal(x, at) {
				value(x)
			}
			copy(dst, gradient)
		},
	}, start, &optimize.Settings{GradientThreshold: 1e-5, MajorIterations: 500}, &optimize.BFGS{})
	if err != nil {
		return curves, err
	}
	set(result.X)
	return curves, nil
}
