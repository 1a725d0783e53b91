package kernel

import (
	"bytes"
	"encoding/binary"
	"math"
)

// A codeMatrix holds int8 weights in panels, padded with zeros.
type codeMatrix struct {
	depth, width int       // inputs, rounded up to whole words; columns in a panel
	panels       []byte    // [columns/width][depth/4][width][4]
	steps        []float32 // for each column, the value of one step
	centre       []float32 // for each column, the bias that cancels zeroCode
}

func newCodeMatrix(in, out, width int) codeMatrix {
	m := codeMatrix{depth: roundUp(in, 4), width: width}
	columns := roundUp(out, m.width)
	m.panels = make([]byte, m.depth*columns)
	m.steps = make([]float32, columns)
	m.centre = make([]float32, columns)
	return m
}

// quantizeMatrix rounds weights, given as [in][out], into panels of the given width.
func quantizeMatrix(weights []float32, in, out, width int) codeMatrix {
	m := newCodeMatrix(in, out, width)
	zeros := make([]float32, out)
	row := func(i int) []float32 {
		if i >= in {
			return zeros
		}
		return weights[i*out:][:out]
	}

	peaks := make([]uint32, out)
	for i := 0; i < in; i += 4 {
		a, b, c, d := row(i)[:out], row(i + 1)[:out], row(i + 2)[:out], row(i + 3)[:out]
		for j := range peaks { // the shift drops the sign
			peaks[j] = max(peaks[j], math.Float32bits(a[j])<<1, math.Float32bits(b[j])<<1,
				math.Float32bits(c[j])<<1, math.Float32bits(d[j])<<1)
		}
	}
	inverses := make([]float32, out)
	for j, bits := range peaks {
		m.steps[j] = max(math.Float32frombits(bits>>1), leastPeak) / math.MaxInt8
		inverses[j] = 1 / m.steps[j]
	}

	for i := 0; i < in; i += 4 {
		for j := 0; j < out; j += m.width {
			packWords(m.panels[j*m.depth+i*m.width:], inverses[j:min(j+m.width, out)],
				row(i)[j:], row(i + 1)[j:], row(i + 2)[j:], row(i + 3)[j:])
		}
	}
	return m
}

// signedMatrix is quantizeMatrix for inputs that have both signs.
func signedMatrix(weights []float32, in, out int) codeMatrix {
	m := quantizeMatrix(weights, in, out, widePanel())
	ones := bytes.Repeat([]byte{1}, m.depth)
	m.multiply(m.centre, ones, make([]float32, len(m.centre)), []float32{-zeroCode}, 0, NoFloor)
	return m
}

func packWords(dst []byte, inverses, a, b, c, d []float32) {
	n := len(inverses)
	a, b, c, d = a[:n], b[:n], c[:n], d[:n]
	for j, inverse := range inverses {
		word := nearest(a[j]*inverse)&0xff | nearest(b[j]*inverse)&0xff<<8 |
			nearest(c[j]*inverse)&0xff<<16 | nearest(d[j]*inverse)<<24
		binary.LittleEndian.PutUint32(dst[4*j:4*j+4], uint32(word))
	}
}

// multiply runs the product of len(rowSteps) rows of codes with the first
// len(bias) columns, in whole panels or as [codeMatrix.span] allows. Results are
// in column steps.
func (m *codeMatrix) multiply(dst []float32, codes []byte, bias, rowSteps []float32, dstStride int, floor float32) {
	for j := 0; j < len(bias); j += m.width {
		panel := m.panels[j*m.depth:][:m.width*m.depth]
		codeProduct(dst[j:], codes, panel, bias[j:min(j+m.width, len(bias))], rowSteps, m.depth, dstStride, floor)
	}
}

// span returns the fewest columns that multiply takes, of which n are wanted.
func (m *codeMatrix) span(n int) int {
	whole := roundUp(n, m.width)
	if short := whole - m.width + layouts[level].shortPanel; short >= n {
		return short
	}
	return whole
}

// addHalves adds to totals the product with an input whose high and low
// codes are two rows, so that the weights are read once. Both rows get the
// centre, so the totals count in units of halvesUnit input steps.
func (m *codeMatrix) addHalves(totals []float32, codes []byte) {
	m.multiply(totals, codes, m.centre, []float32{128.0 / halvesUnit, 1.0 / halvesUnit}, 0, NoFloor)
}

const halvesUnit = 64

// column locates the weights of column j: word k starts at words[k*stride].
func (m *codeMatrix) column(j int) (words []byte, stride int) {
	within := j % m.width
	return m.panels[(j-within)*m.depth+4*within:], 4 * m.width
}
