package model

import (
	"math"

	"github.com/tactus-auth/tactus/internal/lib/kernel"
)

// A forward computes one layer's output. It may use the spare memory it is given.
type forward func(dst, src []float32, spare *[]float32)

// compile prepares the first of some steps for inference. Their parameters must be in weights.
func compile(steps []Step, weights Weights, precision kernel.Precision) forward {
	s := steps[0]
	var p [][]float32
	for _, parameter := range s.Parameters() {
		p = append(p, weights[parameter.Name].Values)
	}
	switch s.Op {
	case Pool:
		return poolLive(s, liveUnits(steps, weights), weights, precision)
	case Conv:
		filters := make([]kernel.Filter, len(s.Filters))
		for i, f := range s.Filters {
			filters[i] = kernel.Filter{Height: f.Rows, Width: s.Window, Weights: p[2*i], Bias: p[2*i+1]}
		}
		convolution := kernel.NewConvolution(filters, s.In.Width, precision)
		return func(dst, src []float32, _ *[]float32) { convolution.Apply(dst, src) }
	case LSTM:
		cells := kernel.NewLSTM(p[0], p[1], precision)
		return func(dst, src []float32, _ *[]float32) { cells.Apply(dst, src) }
	case Root:
		return func(dst, src []float32, _ *[]float32) {
			for i, x := range src {
				dst[i] = sqrt(max(x, 0) + RootOffset)
			}
		}
	case BatchNorm:
		return batchNorm(p[0], p[1])
	case LayerNorm:
		return layerNorm(p[0], p[1], s.ReLU)
	}

	// Small weights that serve many rows are already in the nearest cache.
	if s.Out.Rows > 1 {
		precision = kernel.Float32
	}
	dense := kernel.NewDense(p[0], p[1], s.ReLU, precision)
	return func(dst, src []float32, _ *[]float32) {
		dense.Apply(dst, src, s.Out.Rows, s.Window*s.In.Width)
		if s.Op == Head {
			if !kernel.Finite(dst) { // Absurd weights overflow, and then it resembles nothing.
				clear(dst)
			}
			Normalize(dst)
		}
	}
}

func batchNorm(mean, variance []float32) forward {
	gain := make([]float32, len(variance))
	for i, v := range variance {
		gain[i] = 1 / sqrt(max(v, 0)+NormEpsilon)
	}
	return func(dst, src []float32, _ *[]float32) {
		for i, x := range src {
			dst[i] = (x - mean[i]) * gain[i]
		}
	}
}

func layerNorm(gain, bias []float32, relu bool) forward {
	return func(dst, src []float32, _ *[]float32) {
		var mean float32
		for _, x := range src {
			mean += x
		}
		mean /= float32(len(src))
		for i, x := range src {
			dst[i] = x - mean
		}
		inverse := 1 / sqrt(kernel.Dot(dst, dst)/float32(len(dst))+NormEpsilon)
		for i, x := range dst {
			if dst[i] = x*inverse*gain[i] + bias[i]; relu {
				dst[i] = max(dst[i], 0)
			}
		}
	}
}

// Normalize scales v to unit length, unless it is all zeros.
func Normalize(v []float32) {
	if norm := sqrt(kernel.Dot(v, v)); norm > 0 {
		scale(v, 1/norm)
	}
}

func scale(v []float32, factor float32) {
	for i := range v {
		v[i] *= factor
	}
}

func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }
