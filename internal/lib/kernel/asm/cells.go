package main

import (
	. "github.com/mmcloughlin/avo/build"   //nolint:revive,staticcheck // reads as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:revive,staticcheck // reads as assembly
	"github.com/mmcloughlin/avo/reg"
)

// cells applies the gates' activations in one pass and combines them in another. In a
// single pass, the chain of work on each vector is too long to overlap the next.
func (g *generator) cells() {
	g.function("cells", "func(state, memory, sums, table []float32, x float32)", func() {
		const limit, constantTerm = 6.29, 34459425
		one, half, high, low := g.constant(1), g.constant(0.5), g.constant(limit), g.constant(-limit)
		series := func(terms ...float32) (coefficients []reg.VecPhysical) {
			for _, term := range terms {
				coefficients = append(coefficients, g.constant(term/constantTerm))
			}
			return append(coefficients, one)
		}
		numerator, denominator := series(1, 990, 135135, 4729725), series(45, 13860, 945945, 16216200)
		x, v, z, y := g.broadcast("x"), g.vector(), g.vector(), g.vector()
		evaluate := func(coefficients []reg.VecPhysical) {
			VMOVAPS(coefficients[0], y)
			for _, term := range coefficients[1:] {
				VFMADD213PS(term, z, y)
			}
		}
		tanh := func() {
			VMINPS(v, high, v)
			VMAXPS(v, low, v)
			VMULPS(v, v, z)
			evaluate(numerator)
			VMULPS(y, v, v)
			evaluate(denominator)
			VDIVPS(y, v, v)
		}

		state, memory, sums, table := base("state"), base("memory"), base("sums"), base("table")
		i := zeroed()
		g.each(i, length("sums"), g.lanes, func() {
			VMOVUPS(Mem{Base: table}, v)
			VFMADD231PS(Mem{Base: table, Disp: g.size()}, x, v)
			VMOVUPS(at(sums, i), z)
			VFMADD231PS(Mem{Base: table, Disp: 2 * g.size()}, z, v)
			tanh()
			VMOVUPS(v, at(sums, i))
			ADDQ(U32(3*g.size()), table)
		})

		gate := func(k int) Mem { return Mem{Base: sums, Disp: k * g.size()} }
		i = zeroed()
		g.each(i, length("state"), g.lanes, func() {
			VMOVUPS(gate(2), v)
			VFMADD231PS(gate(0), v, v)
			VMOVUPS(at(memory, i), z)
			VFMADD231PS(gate(1), z, z)
			VADDPS(z, v, v)
			VMULPS(half, v, v)
			VMOVUPS(v, at(memory, i))
			tanh()
			VFMADD231PS(gate(3), v, v)
			VMULPS(half, v, v)
			VMOVUPS(v, at(state, i))
			VXORPS(z, z, z)
			for k := range 4 {
				VMOVUPS(z, gate(k))
			}
			ADDQ(U32(4*g.size()), sums)
		})
	})
}
