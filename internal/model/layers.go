package model

import (
	"math"
	"slices"

	"github.com/tactus-auth/tactus/internal/lib/kernel"
)

// A forward computes one layer's output. It may use the spare memory it is given.
type forward func(dst, src []float32, spare *[]float32)

// compile prepares a step for inference. Its parameters must be in weights.
func compile(s Step, weights Weights, precision kernel.Precision) forward {
	var p [][]float32
	for _, parameter := range s.Parameters() {
		p = append(p, weights[parameter.Name].Values)
	}
	switch s.Op {
	case Pool:
		return NewPooler(s, weights, precision).Mean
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
			kernel.Normalize(dst)
		}
	}
}

func batchNorm(mean, variance []float32) forward {
	shift, gain := slices.Clone(mean), make([]float32, len(variance))
	scale(shift, -1)
	for i, v := range variance {
		gain[i] = 1 / sqrt(max(v, 0)+NormEpsilon)
	}
	return func(dst, src []float32, _ *[]float32) { kernel.Rescale(dst, src, shift, gain, 1, kernel.NoFloor) }
}

func layerNorm(gain, bias []float32, relu bool) forward {
	ones, floor := slices.Repeat([]float32{1}, len(gain)), kernel.NoFloor
	if relu {
		floor = 0
	}
	return func(dst, src []float32, _ *[]float32) {
		mean := kernel.Dot(src, ones) / float32(len(src))
		kernel.Rescale(dst, ones, src, ones, -mean, kernel.NoFloor)
		inverse := 1 / sqrt(kernel.Dot(dst, dst)/float32(len(dst))+NormEpsilon)
		for i := range dst {
			dst[i] *= gain[i]
		}
		kernel.Rescale(dst, dst, bias, ones, inverse, floor)
	}
}

func scale(v []float32, factor float32) {
	for i := range v {
		v[i] *= factor
	}
}

func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }
