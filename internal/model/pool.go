package model

import (
	"slices"

	"github.com/tactus-auth/tactus/internal/lib/kernel"
)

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
