package main

import "slices"

// Every full tile has sixteen sums, enough to keep four pipelines busy when
// each result takes four cycles.
func products() {
	const (
		floats      = "func(dst, src, panel, bias []float32, rows, srcStride, dstStride int, floor float32)"
		pooledCodes = "func(dst []float32, src, panel []byte, bias, steps []float32, rows, srcStride, dstStride int, step, floor float32)"
		codes       = "func(dst []float32, src, panel []byte, bias, steps []float32, srcStride, dstStride int, floor float32)"
	)
	function("wideProductNEON", floats, product{columns: 4}.write)
	function("narrowProductNEON", floats, product{columns: 2}.write)
	function("pooledFloatsNEON", floats, product{pooled: true, columns: 4}.write)
	function("codeProductNEON", codes, product{codes: true, columns: 4}.write)
	function("codeProductSDOT", codes, product{codes: true, sdot: true, columns: 4}.write)
	function("pooledCodesNEON", pooledCodes, product{codes: true, pooled: true, columns: 4}.write)
	function("pooledCodesSDOT", pooledCodes, product{codes: true, sdot: true, pooled: true, columns: 4}.write)
}

// A product is the state of a matrix product over one panel.
type product struct {
	codes   bool // int8, not float32
	sdot    bool // the processor has that instruction
	pooled  bool // keep the greater of each two rows
	columns int  // in vectors

	dst, src, steps      register
	srcStride, dstStride register // in bytes
	floor, step          vector
}

// write covers the rows with tiles, each kind half as high as the one before.
func (p product) write() {
	p.dst, p.src, p.srcStride, p.dstStride = base("dst"), base("src"), integer("srcStride"), integer("dstStride")
	p.floor = broadcast("floor")
	emit("LSL $2, %v", p.dstStride)
	var rows register
	switch {
	case !p.codes:
		rows = integer("rows")
		emit("LSL $2, %v", p.srcStride)
	case p.pooled:
		rows, p.steps, p.step = integer("rows"), base("steps"), broadcast("step")
	default:
		rows, p.steps = length("steps"), base("steps")
	}
	for height := 16 / p.columns; height > 0; height /= 2 {
		each(rows, height, func() {
			sums := make([][]vector, height)
			for r := range sums {
				sums[r] = newVectors(p.columns)
			}
			scoped(func() { p.start(sums) })
			scoped(func() { p.accumulate(sums) })
			if p.pooled {
				p.store(p.pool(sums))
				return
			}
			scoped(func() { p.finish(sums) })
			branch(p.dstStride, 0, func() { p.add(sums) }, func() { p.store(sums) })
		})
	}
}

// loadRow returns a value for each column.
func (p product) loadRow(from register) []vector {
	row := newVectors(p.columns)
	load(from, row...)
	return row
}

func (p product) start(sums [][]vector) {
	if p.codes {
		for _, sum := range slices.Concat(sums...) {
			zero(sum)
		}
		return
	}
	bias := base("bias")
	for _, row := range sums {
		load(bias, row...)
	}
}

// accumulate runs a tile down the panel, and moves src past the tile's rows.
// It reads a vector of words from each row at a time, and the last few singly.
func (p product) accumulate(sums [][]vector) {
	cursors := make([]register, len(sums))
	for r := range cursors {
		cursors[r] = copied(p.src)
		emit("ADD %v, %v", p.srcStride, p.src)
	}
	panel, left, wordRow := base("panel"), length("panel"), p.columns*lanes
	if p.codes {
		wordRow *= 4
	}
	inputs, weights := newVectors(len(sums)), newVectors(p.columns)
	for _, words := range []int{lanes, 1} {
		each(left, words*wordRow, func() {
			for r, input := range inputs {
				if words == lanes {
					loadNext(cursors[r], input)
				} else {
					emit("FMOVS.P 4(%v), F%d", cursors[r], input)
				}
			}
			for lane := range words {
				loadNext(panel, weights...)
				for r, input := range inputs {
					scoped(func() { p.multiplyAdd(sums[r], weights, input, lane) })
				}
			}
		})
	}
}

// multiplyAdd adds the products of weights and one word of input to a row of
// sums. Codes have seven bits, so they can pass for signed, and two products fit
// in sixteen.
func (p product) multiplyAdd(sums, weights []vector, input vector, lane int) {
	if !p.codes || p.sdot {
		op := fmlaLane[lane]
		if p.sdot {
			op = sdotLane[lane]
		}
		for c, sum := range sums {
			op(sum, weights[c], input)
		}
		return
	}
	word, low, high := newVector(), newVectors(2), newVectors(2)
	dup(word, input, lane)
	for c := 0; c < len(sums); c += 2 { // two at once, for processors that run in order
		for k := range 2 {
			smull(low[k], weights[c+k], word)
			smull2(high[k], weights[c+k], word)
		}
		for k := range 2 {
			addp(low[k], low[k], high[k])
		}
		for k := range 2 {
			sadalp(sums[c+k], low[k])
		}
	}
}

// finish turns a tile's sums into outputs.
func (p product) finish(sums [][]vector) {
	if !p.codes {
		for _, sum := range slices.Concat(sums...) {
			fmax(sum, sum, p.floor)
		}
		return
	}
	bias, step := p.loadRow(base("bias")), newVector()
	for _, row := range sums {
		emit("VLD1R.P 4(%v), [V%d.S4]", p.steps, step)
		for c, sum := range row {
			p.decode(sum, step, bias[c])
		}
	}
}

// decode turns an integer sum into an output.
func (p product) decode(sum, step, bias vector) {
	scoped(func() {
		y := newVector()
		scvtf(sum, sum)
		mov(y, bias)
		fmla(y, sum, step)
		fmax(sum, y, p.floor)
	})
}

// pool turns each two rows of a tile's sums into one of outputs. It takes the
// greater first, which halves the rest of the work.
func (p product) pool(sums [][]vector) (outputs [][]vector) {
	greater := fmax
	if p.codes {
		greater = smax
	}
	for pair := range slices.Chunk(sums, 2) {
		if len(pair) == 2 {
			for c, sum := range pair[0] {
				greater(sum, sum, pair[1][c])
			}
		}
		outputs = append(outputs, pair[0])
	}
	if !p.codes {
		p.finish(outputs)
		return outputs
	}
	bias := p.loadRow(base("bias"))
	for c, step := range p.loadRow(p.steps) {
		fmul(step, step, p.step)
		for _, row := range outputs {
			p.decode(row[c], step, bias[c])
		}
	}
	return outputs
}

func (p product) add(outputs [][]vector) {
	totals := outputs[0]
	for _, row := range slices.Concat(outputs[1:], [][]vector{p.loadRow(p.dst)}) {
		for c, total := range totals {
			fadd(total, total, row[c])
		}
	}
	store(p.dst, totals...)
}

func (p product) store(outputs [][]vector) {
	for _, row := range outputs {
		store(p.dst, row...)
		emit("ADD %v, %v", p.dstStride, p.dst)
	}
}
