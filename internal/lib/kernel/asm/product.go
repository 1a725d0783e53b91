package main

import (
	"slices"

	. "github.com/mmcloughlin/avo/build"   //nolint:revive,staticcheck // reads as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:revive,staticcheck // reads as assembly
	"github.com/mmcloughlin/avo/reg"
)

func (g *generator) products() {
	const (
		floats      = "func(dst, src, panel, bias []float32, rows, srcStride, dstStride int, floor float32)"
		pooledCodes = "func(dst []float32, src, panel []byte, bias, steps []float32, rows, srcStride, dstStride int, step, floor float32)"
		codes       = "func(dst []float32, src, panel []byte, bias, steps []float32, srcStride, dstStride int, floor float32)"
	)
	wide, codeRows, pooledRows := 2, 4, []int{4, 2, 1}
	if g.avx512() {
		wide, codeRows, pooledRows = 4, 6, []int{12, 6, 4, 3, 2, 1} // an odd tile can only be the last
	}
	g.function("wideProduct", floats, func() { g.product(product{columns: wide}, 6, 2, 1) })
	g.function("narrowProduct", floats, func() { g.product(product{columns: 1}, 12, 3, 1) })
	g.function("codeProduct", codes, func() { g.product(product{codes: true, columns: wide}, codeRows, 2, 1) })
	if g.avx512() {
		g.function("shortCodeProduct", codes, func() { g.product(product{codes: true, columns: wide - 1, skipped: 1}, 8, 2, 1) })
	}
	g.function("pooledFloats", floats, func() { g.product(product{pooled: true, columns: 2}, pooledRows...) })
	g.function("pooledCodes", pooledCodes, func() { g.product(product{codes: true, pooled: true, columns: 2}, pooledRows...) })
}

// A product is the state of a matrix product over one panel.
type product struct {
	*generator
	codes   bool // int8, not float32
	pooled  bool // keep the greater of each two rows
	columns int  // in vectors
	skipped int  // further vectors of the panel, which hold only padding

	dst, src, bias, steps, panelEnd reg.Register
	srcStride, dstStride            reg.Register // in bytes
	floor, step, ones, input, spare reg.VecPhysical
	weights                         []reg.VecPhysical
}

// product covers the rows with tiles of each height in turn.
func (g *generator) product(p product, heights ...int) {
	p.generator = g
	p.dst, p.src, p.bias, p.panelEnd = base("dst"), base("src"), base("bias"), base("panel")
	p.srcStride, p.dstStride = integer("srcStride"), integer("dstStride")
	p.floor, p.input, p.weights = g.broadcast("floor"), g.vector(), g.vectors(p.columns)
	SHLQ(U8(2), p.dstStride)
	var rows reg.Register
	if p.codes && !p.pooled {
		rows = length("steps")
	} else {
		rows = integer("rows")
	}
	if p.codes {
		p.steps = base("steps")
		if p.pooled {
			p.step = g.broadcast("step")
		}
		ADDQ(length("panel"), p.panelEnd)
		if !g.avx512() {
			p.ones, p.spare = g.bits(0x00010001), g.vector()
		}
	} else {
		LEAQ(at(p.panelEnd, length("panel")), p.panelEnd)
		SHLQ(U8(2), p.srcStride)
	}
	DECQ(p.panelEnd) // now its last byte

	sums := make([][]reg.VecPhysical, heights[0])
	for r := range sums {
		sums[r] = g.vectors(p.columns)
	}
	for _, height := range heights {
		g.while(rows, U8(height), func() {
			p.accumulate(sums[:height])
			if p.pooled {
				p.store(p.pool(sums[:height]))
			} else {
				p.finish(sums[:height])
				g.branch(p.dstStride, func() { p.add(sums[:height]) }, func() { p.store(sums[:height]) })
			}
			SUBQ(U8(height), rows)
		})
	}
}

func (p *product) column(from reg.Register, c int) Mem { return Mem{Base: from, Disp: c * p.size()} }

// accumulate runs a tile down the panel, and moves src past the tile's rows.
func (p *product) accumulate(sums [][]reg.VecPhysical) {
	var cursors []reg.Register // one serves three rows
	for r, row := range sums {
		if r%3 == 0 {
			cursors = append(cursors, copied(p.src))
		}
		ADDQ(p.srcStride, p.src)
		for c, sum := range row {
			if p.codes {
				VXORPS(sum, sum, sum)
			} else {
				VMOVUPS(p.column(p.bias, c), sum)
			}
		}
	}
	panel := base("panel")
	p.while(p.panelEnd, panel, func() {
		for c, w := range p.weights {
			VMOVUPS(p.column(panel, c), w)
		}
		for r, row := range sums {
			word := Mem{Base: cursors[r/3]}
			if r%3 != 0 {
				word = word.Idx(p.srcStride, uint8(r%3))
			}
			VBROADCASTSS(word, p.input)
			for c, sum := range row {
				p.multiplyAdd(p.weights[c], sum)
			}
		}
		for _, cursor := range cursors {
			ADDQ(U8(4), cursor)
		}
		ADDQ(U32((p.columns+p.skipped)*p.size()), panel)
	})
}

func (p *product) multiplyAdd(weights, sum reg.VecPhysical) {
	switch {
	case !p.codes:
		VFMADD231PS(weights, p.input, sum)
	case p.avx512():
		VPDPBUSD(weights, p.input, sum)
	default:
		VPMADDUBSW(weights, p.input, p.spare)
		VPMADDWD(p.ones, p.spare, p.spare)
		VPADDD(p.spare, sum, sum)
	}
}

// finish turns a tile's sums into outputs.
func (p *product) finish(sums [][]reg.VecPhysical) {
	for _, row := range sums {
		if p.codes {
			VBROADCASTSS(Mem{Base: p.steps}, p.input)
			ADDQ(U8(4), p.steps)
		}
		for c, sum := range row {
			if p.codes {
				VCVTDQ2PS(sum, sum)
				VFMADD213PS(p.column(p.bias, c), p.input, sum)
			}
			VMAXPS(sum, p.floor, sum) // in this order, NaN stays NaN
		}
	}
}

// pool turns each two rows of a tile's sums into one of outputs. It takes the
// greater first, which halves the rest of the work.
func (p *product) pool(sums [][]reg.VecPhysical) (outputs [][]reg.VecPhysical) {
	greater := VMAXPS
	if p.codes {
		greater = VPMAXSD
		for c, scale := range p.weights {
			VMULPS(p.column(p.steps, c), p.step, scale)
		}
	}
	for pair := range slices.Chunk(sums, 2) {
		for c, sum := range pair[0] {
			if len(pair) == 2 {
				greater(pair[1][c], sum, sum)
			}
			if p.codes {
				VCVTDQ2PS(sum, sum)
				VFMADD213PS(p.column(p.bias, c), p.weights[c], sum)
			}
			VMAXPS(sum, p.floor, sum)
		}
		outputs = append(outputs, pair[0])
	}
	return outputs
}

func (p *product) add(outputs [][]reg.VecPhysical) {
	for c, total := range outputs[0] {
		for _, row := range outputs[1:] {
			VADDPS(row[c], total, total)
		}
		VADDPS(p.column(p.dst, c), total, total)
		VMOVUPS(total, p.column(p.dst, c))
	}
}

func (p *product) store(outputs [][]reg.VecPhysical) {
	for _, row := range outputs {
		for c, y := range row {
			VMOVUPS(y, p.column(p.dst, c))
		}
		ADDQ(p.dstStride, p.dst)
	}
}
