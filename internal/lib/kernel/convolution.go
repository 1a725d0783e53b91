package kernel

// A Filter is one stage of a Convolution.
type Filter struct {
	Height, Width int
	Weights       []float32 // [Height][Width][inputs][len(Bias)]
	Bias          []float32
}

// A Convolution passes an image of one channel through filters in turn. After
// each come a ReLU and the greater of each two adjacent columns, where an odd
// last column stands alone.
//
// Each row of the image goes through every stage before the next row starts,
// so that no stage's output ever leaves the cache.
type Convolution struct {
	stages        []stage // the last only collects the output
	channels      int     // in the output
	floats, codes int     // the scratch that Apply needs
}

// A stage reads a band: the latest rows of its input, as [columns][height][in].
// All that one output needs then lies in one run.
type stage struct {
	height, width int
	columns, in   int // in is padded to whole panels
	offset        int // of the band in scratch

	bias   []float32
	panels []float32  // the weights, if in float32
	codes  codeMatrix // or else
}

// pooledPanel is the panel width of the pooled products.
func pooledPanel() int { return layouts[level].pooledPanel }

// NewConvolution prepares filters for images of the given width. With Int8,
// every stage but the first rounds each band of its input to seven bits.
func NewConvolution(filters []Filter, columns int, p Precision) *Convolution {
	c, in := &Convolution{channels: 1}, 1
	add := func(s stage) {
		s.columns, s.in, s.offset = columns, in, c.floats
		c.stages = append(c.stages, s)
		c.floats, c.codes = c.floats+roundUp(s.size(), 16), max(c.codes, s.size())
	}
	for i, f := range filters {
		if columns < f.Width || len(f.Bias) == 0 || len(f.Weights) != f.Height*f.Width*c.channels*len(f.Bias) {
			panic("kernel: filter does not match its input")
		}
		out, depth, width := roundUp(len(f.Bias), pooledPanel()), f.Width*f.Height*in, pooledPanel()
		s, weights := stage{height: f.Height, width: f.Width, bias: make([]float32, out)}, f.inBandOrder(c.channels, in, out)
		copy(s.bias, f.Bias)
		if p == Int8 && i > 0 {
			s.codes = quantizeMatrix(weights, depth, out, width)
		} else {
			for j := 0; j < out; j += width {
				for k := range depth {
					s.panels = append(s.panels, weights[k*out+j:][:width]...)
				}
			}
		}
		add(s)
		columns, in, c.channels = (columns-f.Width+2)/2, out, len(f.Bias)
	}
	add(stage{height: 1})
	return c
}

// inBandOrder returns the weights as [Width][Height][in][out], padded with zeros.
func (f Filter) inBandOrder(channels, in, out int) []float32 {
	weights, units := make([]float32, f.Width*f.Height*in*out), len(f.Bias)
	for y := range f.Height {
		for x := range f.Width {
			for k := range channels {
				copy(weights[((x*f.Height+y)*in+k)*out:], f.Weights[((y*f.Width+x)*channels+k)*units:][:units])
			}
		}
	}
	return weights
}

// Apply writes the output for an image of whole rows to dst, as [rows][columns][channels].
func (c *Convolution) Apply(dst, image []float32) {
	s := borrow(c.floats, c.codes)
	defer s.release()
	first, last := &c.stages[0], len(c.stages)-1
	for r := range len(image) / first.columns {
		newest := first.advance(s.floats)
		for column, x := range image[r*first.columns:][:first.columns] {
			newest[column*first.height] = x
		}
		// A stage starts once enough rows have reached it to fill its band.
		i := 0
		for rows := r + 1; i < last && rows >= c.stages[i].height; i++ {
			rows -= c.stages[i].height - 1
			next := &c.stages[i+1]
			c.stages[i].run(next.advance(s.floats), next.stride(), s)
		}
		if output := &c.stages[i]; i == last {
			for column := range output.columns {
				dst = dst[copy(dst[:c.channels:len(dst)], output.band(s.floats)[column*output.in:]):]
			}
		}
	}
}

func (s *stage) stride() int { return s.height * s.in }

func (s *stage) size() int { return s.columns * s.stride() }

func (s *stage) band(floats []float32) []float32 { return floats[s.offset:][:s.size()] }

// advance drops the band's oldest row, and returns where the newest starts.
func (s *stage) advance(floats []float32) []float32 {
	band := s.band(floats)
	if s.height > 1 {
		copy(band, band[s.in:])
	}
	return band[s.stride()-s.in:]
}

// run computes one row of output from the band.
func (s *stage) run(dst []float32, dstStride int, work *scratch) {
	band, positions, depth, width := s.band(work.floats), s.columns-s.width+1, s.width*s.stride(), pooledPanel()
	var step [1]float32
	if s.panels == nil {
		quantize(work.codes, step[:], band, len(band), 0, 0)
	}
	for j := 0; j < len(s.bias); j += width {
		if bias := s.bias[j : j+width]; s.panels == nil {
			pooledCodes(dst[j:], work.codes, s.codes.panels[j*depth:][:width*depth], bias, s.codes.steps[j:], positions, s.stride(), dstStride, step[0])
		} else {
			pooledFloats(dst[j:], band, s.panels[j*depth:][:width*depth], bias, positions, s.stride(), dstStride)
		}
	}
}

// pooledFloatsGo is floatProductGo with a ReLU, and the greater of each two rows.
func pooledFloatsGo(dst, src, panel, bias []float32, rows, srcStride, dstStride int) {
	for r := 0; r < rows; r += 2 {
		var y [2 * narrowPanel]float32
		floatProductGo(y[:], src[r*srcStride:], panel, bias, min(2, rows-r), srcStride, narrowPanel, 0)
		for j := range narrowPanel {
			dst[r/2*dstStride+j] = max(y[j], y[narrowPanel+j])
		}
	}
}

// pooledCodesGo is the same for codes, with one step for all rows and another
// for each column.
func pooledCodesGo(dst []float32, src, panel []byte, bias, steps []float32, rows, srcStride, dstStride int, step float32) {
	for r := 0; r < rows; r += 2 {
		var zeros [narrowPanel]float32
		var y [2 * narrowPanel]float32
		pair := []float32{step, step}[:min(2, rows-r)]
		codeProductGo(y[:], src[r*srcStride:], panel, zeros[:], pair, srcStride, narrowPanel, NoFloor)
		for j := range narrowPanel {
			dst[r/2*dstStride+j] = max(max(y[j], y[(len(pair)-1)*narrowPanel+j])*steps[j]+bias[j], 0)
		}
	}
}
