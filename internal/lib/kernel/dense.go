package kernel

// Precision says how a layer stores its weights.
type Precision int

const (
	// Float32 keeps the weights as they are.
	Float32 Precision = iota
	// Int8 rounds the weights to eight bits, with a scale for each output.
	Int8
)

// Dense is a fully connected layer.
//
// Its methods read row r of the input from src[r*stride : r*stride+in]. Rows
// may overlap, which makes the layer a convolution.
type Dense struct {
	in, out   int
	precision Precision
	floor     float32    // zero for a ReLU
	bias      []float32  // padded to whole panels; for Int8, in column steps
	panels    []float32  // the weights, for Float32
	codes     codeMatrix // the weights, for Int8
}

// NewDense copies weights, given as [in][len(bias)], and bias into a layer.
func NewDense(weights, bias []float32, relu bool, p Precision) *Dense {
	if len(bias) == 0 || len(weights) == 0 || len(weights)%len(bias) != 0 {
		panic("kernel: weights do not match bias")
	}
	d := &Dense{in: len(weights) / len(bias), out: len(bias), precision: p, floor: NoFloor}
	if relu {
		d.floor = 0
	}
	if p == Int8 {
		d.codes = signedMatrix(weights, d.in, d.out)
		d.bias = make([]float32, len(d.codes.steps))
		for j, b := range bias {
			d.bias[j] = b / d.codes.steps[j]
		}
		return d
	}
	d.bias = make([]float32, roundUp(d.out, vectorPanel()))
	copy(d.bias, bias)
	d.panels = make([]float32, d.in*len(d.bias))
	for j, width := 0, 0; j < d.out; j += width {
		width = floatPanel(d.out - j)
		for i := range d.in {
			copy(d.panels[j*d.in+i*width:][:width], weights[i*d.out+j:(i+1)*d.out])
		}
	}
	return d
}

// floatPanel returns the width of the next panel, given the columns left.
func floatPanel(columns int) int {
	if columns >= widePanel() {
		return widePanel()
	}
	return vectorPanel()
}

// Apply writes the outputs to dst, as [rows][out]. It must not overlap src.
// An Int8 layer rounds each row of the input to fourteen bits.
func (d *Dense) Apply(dst, src []float32, rows, stride int) {
	need(src, rows, stride, d.in)
	need(dst, rows, d.out, d.out)
	if d.precision == Float32 {
		d.runFloats(dst, src, rows, stride, d.out)
		return
	}
	for r := range rows {
		d.applyCodes(dst[r*d.out:][:d.out], src[r*stride:][:d.in])
	}
}

// Sum adds the output of every row, after any ReLU, to sum[:out].
// An Int8 layer rounds each row of the input to seven bits, and requires it to
// be non-negative, as the output of a ReLU is.
func (d *Dense) Sum(sum, src []float32, rows, stride int) {
	need(src, rows, stride, d.in)
	need(sum, 1, 0, d.out)
	if d.precision == Float32 {
		d.runFloats(sum, src, rows, stride, 0)
		return
	}
	s := borrow(len(d.bias), rowBlock*d.codes.depth)
	defer s.release()
	totals := s.floats[:len(d.bias)]
	clear(totals)
	var steps [rowBlock]float32
	for r := 0; r < rows; r += rowBlock {
		steps := steps[:min(rowBlock, rows-r)]
		quantize(s.codes, steps, src[r*stride:], d.in, stride, d.codes.depth)
		d.codes.multiply(totals, s.codes, d.bias[:d.codes.span(d.out)], steps, 0, d.floor)
	}
	MulAdd(sum[:d.out], totals, d.codes.steps)
}

func (d *Dense) runFloats(dst, src []float32, rows, srcStride, dstStride int) {
	for r := 0; r < rows; r += rowBlock {
		dst, src, rows := dst[r*dstStride:], src[r*srcStride:], min(rowBlock, rows-r)
		if d.out < len(d.bias) {
			d.runLastColumns(dst, src, rows, srcStride, dstStride)
		}
		for j, width := 0, 0; j+vectorPanel() <= d.out; j += width {
			width = floatPanel(d.out - j)
			floatProduct(dst[j:], src, d.panels[j*d.in:][:width*d.in], d.bias[j:j+width], rows, srcStride, dstStride, d.floor)
		}
	}
}

// runLastColumns computes a partly filled panel. The padding of most rows can spill into
// the rows after them, which are written later. The rest is kept out of dst.
func (d *Dense) runLastColumns(dst, src []float32, rows, srcStride, dstStride int) {
	width := vectorPanel()
	first, spilling := len(d.bias)-width, 0
	panel, bias := d.panels[first*d.in:], d.bias[first:]
	if dstStride != 0 {
		spilling = max(rows-(len(d.bias)-1)/dstStride, 0)
		floatProduct(dst[first:], src, panel, bias, spilling, srcStride, dstStride, d.floor)
	}
	s := borrow((rows-spilling)*width, 0)
	defer s.release()
	floatProduct(s.floats, src[spilling*srcStride:], panel, bias, rows-spilling, srcStride, width, d.floor)
	for r := spilling; r < rows; r++ {
		y, padded := dst[r*dstStride:][first:d.out], s.floats[(r-spilling)*width:]
		if dstStride != 0 {
			copy(y, padded)
			continue
		}
		for j := range y {
			y[j] += padded[j]
		}
	}
}

func (d *Dense) applyCodes(y, x []float32) {
	m := &d.codes
	s := borrow(len(d.bias), 2*m.depth)
	defer s.release()
	totals := s.floats[:len(d.bias)]
	unit := halvesUnit * split(s.codes, s.codes[m.depth:], x)
	clear(totals)
	m.addHalves(totals, s.codes)
	Rescale(y, totals, d.bias, m.steps, unit, d.floor)
}
