package main

import (
	. "github.com/mmcloughlin/avo/build"   //nolint:revive,staticcheck // reads as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:revive,staticcheck // reads as assembly
	"github.com/mmcloughlin/avo/reg"
)

// butterflies takes a span of at least one vector. Shorter runs are made by
// shuffling the sums and differences, if there is an order.
func (g *generator) butterflies() {
	g.function("butterflies", "func(dstRe, dstIm, re, im, cos, sin []float32, order []int32, span int)", func() {
		g.branch(length("order"), func() { g.pass(false) }, func() { g.pass(true) })
	})
}

func (g *generator) pass(shuffle bool) {
	g.used = 0
	var orders []reg.VecPhysical
	if shuffle {
		orders = g.vectors(2)
		order := base("order")
		for k, v := range orders {
			VMOVUPS(Mem{Base: order, Disp: k * g.size()}, v)
		}
	}
	dst := []reg.Register{base("dstRe"), base("dstIm")}
	src := []reg.Register{base("re"), base("im")}
	cos, sin, half, span, i := base("cos"), base("sin"), length("cos"), integer("span"), zeroed()
	sums, differences, rotated, spare := g.vectors(2), g.vectors(2), g.vectors(2), g.vectors(3)
	g.each(i, half, g.lanes, func() {
		partner := copied(i)
		ADDQ(half, partner)
		for part := range src {
			VMOVUPS(at(src[part], i), spare[0])
			VMOVUPS(at(src[part], partner), spare[1])
			VADDPS(spare[1], spare[0], sums[part])
			VSUBPS(spare[1], spare[0], differences[part])
		}
		j := copied(span)
		NEGQ(j)
		ANDQ(i, j)
		load := VBROADCASTSS
		if shuffle {
			load = VMOVUPS
		}
		load(at(cos, j), spare[0])
		load(at(sin, j), spare[1])
		VMULPS(spare[0], differences[0], rotated[0])
		VMULPS(spare[0], differences[1], rotated[1])
		VFNMADD231PS(spare[1], differences[1], rotated[0])
		VFMADD231PS(spare[1], differences[0], rotated[1])

		ADDQ(i, j)
		for k, run := range [][]reg.VecPhysical{sums, rotated} {
			if k > 0 {
				ADDQ(span, j)
			}
			for part, v := range run {
				if shuffle {
					v = g.pick(orders[k], sums[part], rotated[part], spare)
				}
				VMOVUPS(v, at(dst[part], j))
			}
		}
	})
}

// pick gathers lanes from a and b, counted as one list, into a spare register.
func (g *generator) pick(order, a, b reg.VecPhysical, spare []reg.VecPhysical) reg.VecPhysical {
	if g.avx512() {
		VMOVAPS(order, spare[0])
		VPERMI2PS(b, a, spare[0])
		return spare[0]
	}
	VPERMPS(a, order, spare[0])
	VPERMPS(b, order, spare[1])
	VPSLLD(U8(28), order, spare[2]) // the bit that means b becomes the sign
	VBLENDVPS(spare[2], spare[1], spare[0], spare[0])
	return spare[0]
}
