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
			Normalize(dst)
		}
	}
}

// A Pooler runs one Pool layer. The trainer uses it too.
type Pooler struct {
	step                        Step
	hidden, output, exactOutput *kernel.Dense
}

// NewPooler prepares a Pool step, whose parameters must be in weights.
func NewPooler(s Step, weights Weights, precision kernel.Precision) *Pooler {
	p := s.Parameters()
	return &Pooler{
		step:   s,
		hidden: kernel.NewDense(weights[p[0].Name].Values, weights[p[1].Name].Values, true, kernel.Float32),
		output: kernel.NewDense(weights[p[2].Name].Values, weights[p[3].Name].Values, true, precision),

		exactOutput: kernel.NewDense(weights[p[2].Name].Values, weights[p[3].Name].Values, true, kernel.Float32),
	}
}

// RoundPool sets the weights of a Pool step's second stage to the eight-bit
// values with which it runs, and so was trained. Their rounding errors do not
// average out over a timeline, so float32 would otherwise be the less true.
func RoundPool(s Step, weights Weights) {
	values := weights[s.Parameters()[2].Name].Values
	identity := make([]float32, s.Hidden*s.Hidden)
	for i := range s.Hidden {
		identity[i*s.Hidden+i] = 1
	}
	kernel.NewDense(values, make([]float32, s.Units), false, kernel.Int8).Apply(values, identity, s.Hidden, s.Hidden)
}

// fewWindows are too few for the errors of rounding their values to average out.
const fewWindows = 40

// poolChunk is how many windows are in flight, so that memory does not grow
// with the timeline and the hidden stage stays in cache.
const poolChunk = 48

// Mean writes the layer's output for the rows in src, growing spare as needed.
func (p *Pooler) Mean(dst, src []float32, spare *[]float32) {
	width, hiddenWidth := p.step.In.Width, p.step.Hidden
	*spare = slices.Grow((*spare)[:0], poolChunk*hiddenWidth)
	windows := len(src)/width - p.step.Window + 1
	output := p.output
	if windows < fewWindows {
		output = p.exactOutput
	}
	clear(dst)
	for first := 0; first < windows; first += poolChunk {
		rows := min(poolChunk, windows-first)
		hidden := (*spare)[:rows*hiddenWidth]
		p.hidden.Apply(hidden, src[first*width:], rows, width)
		output.Sum(dst, hidden, rows, hiddenWidth)
	}
	scale(dst, 1/float32(windows))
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
