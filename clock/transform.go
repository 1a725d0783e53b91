package clock

import (
	"math"
	"math/bits"
	"sync"

	"github.com/tactus-auth/tactus/internal/lib/kernel"
)

// The power at evenly spaced frequencies is a non-uniform Fourier transform.
// Each event is spread over a few cells of a grid by a Kaiser-Bessel bump, the
// grid goes through an FFT, and the bump's own transform is divided out.
const (
	bumpCells = 6
	bumpShape = 13.9 // for a grid of twice as many cells as frequencies
	bumpSteps = 256  // of the table, within a cell

	// gridMargin takes the bumps that run off the end, and is a whole cache line.
	gridMargin = 16

	// Longer runs of frequencies go in blocks, whose grids stay in the cache.
	leastBlockBits, mostBlockBits = 4, 14
)

// bumps holds the bump's value in each cell, for each position of an event.
var bumps = sync.OnceValue(func() *[bumpSteps + 1][bumpCells]float32 {
	var table [bumpSteps + 1][bumpCells]float32
	for step := range table {
		for cell := range bumpCells {
			x := (float64(cell+1)-float64(step)/bumpSteps)*2/bumpCells - 1
			// The series of the Bessel function I₀.
			sum, term := 1.0, 1.0
			for k := 1.0; term > 1e-9*sum; k++ {
				term *= bumpShape * bumpShape * (1 - x*x) / (4 * k * k)
				sum += term
			}
			table[step][cell] = float32(sum / math.Sinh(bumpShape))
		}
	}
	return &table
})

// A plan transforms blocks of one size.
type plan struct {
	once  sync.Once
	fft   *kernel.FFT
	gains []float64 // undo the bump, for each frequency of the block
	grids sync.Pool // of *[]float32
}

var plans [mostBlockBits + 1]plan

func planFor(frequencies int) *plan {
	sizeBits := min(max(bits.Len(uint(frequencies-1)), leastBlockBits), mostBlockBits)
	p, size := &plans[sizeBits], 1<<sizeBits
	p.once.Do(func() {
		p.fft, p.gains = kernel.NewFFT(2*size), make([]float64, size)
		for i := range p.gains {
			x := math.Pi * bumpCells * float64(i-size/2) / float64(2*size)
			root := math.Sqrt(bumpShape*bumpShape - x*x)
			gain := root * math.Sinh(bumpShape) / (bumpCells * math.Sinh(root))
			p.gains[i] = gain * gain
		}
		p.grids.New = func() any { return new(make([]float32, 2*(2*size+gridMargin))) }
	})
	return p
}

// addPower adds weight·|Σ exp(2πi·f·t)|² to power, for frequencies f that start
// at fromHz and are stepHz apart.
func addPower(power, times []float64, fromHz, stepHz, weight float64) {
	p, table := planFor(len(power)), bumps()
	size, cells := len(p.gains), 2*len(p.gains)
	grid := p.grids.Get().(*[]float32)
	defer p.grids.Put(grid)
	re, im := (*grid)[:cells+gridMargin], (*grid)[cells+gridMargin:]

	for first := 0; first < len(power); first += size {
		clear(*grid)
		centreHz := fromHz + float64(first+size/2)*stepHz
		for _, t := range times {
			seconds := (t - times[0]) / 1000
			sin, cos := sincos(-seconds * centreHz)
			x, y := float32(cos), float32(sin)
			position := fraction(seconds*stepHz) * float64(cells*bumpSteps)
			at := int(position)
			cell, step, part := at/bumpSteps&(cells-1), at&(bumpSteps-1), float32(position-float64(at))
			low, high := &table[step], &table[step+1]
			toRe, toIm := (*[bumpCells]float32)(re[cell:]), (*[bumpCells]float32)(im[cell:])
			for i := range bumpCells {
				share := low[i] + part*(high[i]-low[i])
				toRe[i] += share * x
				toIm[i] += share * y
			}
		}
		for i := range bumpCells { // the grid is a circle
			re[i] += re[cells+i]
			im[i] += im[cells+i]
		}
		p.fft.Transform(re, im)
		block := power[first:min(first+size, len(power))]
		for i := range block {
			cell := (i - size/2) & (cells - 1)
			x, y := float64(re[cell]), float64(im[cell])
			block[i] += weight * p.gains[i] * (x*x + y*y)
		}
	}
}
