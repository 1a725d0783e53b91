package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"   //nolint:revive,staticcheck // reads as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:revive,staticcheck // reads as assembly
	"github.com/mmcloughlin/avo/reg"
)

// quantize packs four vectors of values into one of codes. It needs rows at least
// that long, because the last four of a row may overlap those before them.
func (g *generator) quantize() {
	order := GLOBL("packedOrder"+g.suffix, RODATA|NOPTR) // undoes how packing works within each 128 bits
	for i := range g.lanes {
		DATA(4*i, U32(i%(g.lanes/4)*4+i/(g.lanes/4)))
	}
	g.function("quantize", "func(dst []byte, steps, src []float32, n, srcStride, dstStride int)", func() {
		dst, steps, src, rows := base("dst"), base("steps"), base("src"), length("steps")
		srcStride, dstStride, last, beforeLast := integer("srcStride"), integer("dstStride"), integer("n"), integer("n")
		SUBQ(U8(4*g.lanes), last)
		DECQ(beforeLast)
		least, maxCode, one, mask := g.constant(1e-20), g.constant(127), g.constant(1), g.bits(0x7f7f7f7f)
		inverse, permutation, x := g.vector(), g.vector(), g.vectors(4)
		VMOVUPS(order, permutation)
		across := func(body func(i reg.Register)) {
			i := zeroed()
			g.each(i, beforeLast, 4*g.lanes, func() { body(i) })
			body(last)
		}
		g.while(rows, U8(1), func() {
			for _, peak := range x {
				VMOVAPS(least, peak)
			}
			across(func(i reg.Register) {
				for k, peak := range x {
					VPMAXSD(at(src, i).Offset(k*g.size()), peak, peak)
				}
			})
			peak := x[0]
			for _, other := range x[1:] {
				VPMAXSD(other, peak, peak)
			}
			g.reduce(VPMAXSD, peak, x[1])
			VDIVSS(maxCode.AsX(), peak.AsX(), peak.AsX())
			VMOVSS(peak.AsX(), Mem{Base: steps})
			VDIVSS(peak.AsX(), one.AsX(), inverse.AsX())
			VBROADCASTSS(inverse.AsX(), inverse)
			across(func(i reg.Register) {
				for k, v := range x {
					VMULPS(at(src, i).Offset(k*g.size()), inverse, v)
					VCVTPS2DQ(v, v)
				}
				VPACKSSDW(x[1], x[0], x[0])
				VPACKSSDW(x[3], x[2], x[2])
				VPACKUSWB(x[2], x[0], x[0])
				VPERMD(x[0], permutation, x[0])
				VANDPS(mask, x[0], x[0])
				VMOVUPS(x[0], Mem{Base: dst, Index: i, Scale: 1})
			})
			LEAQ(at(src, srcStride), src)
			ADDQ(dstStride, dst)
			ADDQ(U8(4), steps)
			DECQ(rows)
		})
	})
}

func (g *generator) peak() {
	g.function("peak", "func(x []float32) float32", func() {
		x, i := base("x"), zeroed()
		magnitude, peak, v := g.bits(1<<31-1), g.bits(0), g.vector()
		g.each(i, length("x"), g.lanes, func() {
			VANDPS(at(x, i), magnitude, v)
			VPMAXSD(v, peak, peak)
		})
		g.reduce(VPMAXSD, peak, v)
		VZEROUPPER() // the store is an SSE instruction
		Store(peak.AsX(), ReturnIndex(0))
	})
}

func (g *generator) widen() {
	g.function("widen", "func(dst []float32, src []byte)", func() {
		dst, src, i, v := base("dst"), base("src"), zeroed(), g.vector()
		g.each(i, length("dst"), g.lanes, func() {
			VCVTPH2PS(Mem{Base: src, Index: i, Scale: 2}, v)
			VMOVUPS(v, at(dst, i))
		})
	})
}

func (g *generator) rescale() {
	g.function("rescale", "func(dst, totals, bias, steps []float32, unit, floor float32)", func() {
		dst, totals, bias, steps, i := base("dst"), base("totals"), base("bias"), base("steps"), zeroed()
		unit, floor, v := g.broadcast("unit"), g.broadcast("floor"), g.vector()
		g.each(i, length("dst"), g.lanes, func() {
			VMULPS(at(totals, i), unit, v)
			VADDPS(at(bias, i), v, v)
			VMULPS(at(steps, i), v, v)
			VMAXPS(v, floor, v)
			VMOVUPS(v, at(dst, i))
		})
	})
}

func (g *generator) halves() {
	g.function("halves", "func(high, low []byte, x []float32, inverse float32)", func() {
		high, low, x, i := base("high"), base("low"), base("x"), zeroed()
		inverse, zero, mask := g.broadcast("inverse"), g.bits(128*64), g.bits(127)
		code, half, spare := g.vector(), g.vector(), g.vector()
		g.each(i, length("x"), g.lanes, func() {
			VMULPS(at(x, i), inverse, code)
			VCVTPS2DQ(code, code)
			VPADDD(zero, code, code)
			for _, to := range []reg.Register{low, high} {
				VANDPS(mask, code, half)
				g.storeBytes(half, spare, Mem{Base: to, Index: i, Scale: 1})
				VPSRAD(U8(7), code, code)
			}
		})
	})
}

// storeBytes stores each lane of x as one byte.
func (g *generator) storeBytes(x, spare reg.VecPhysical, to Mem) {
	if g.avx512() {
		VPMOVDB(x, to)
		return
	}
	VEXTRACTI128(U8(1), x, spare.AsX())
	VPACKSSDW(spare.AsX(), x.AsX(), x.AsX())
	VPACKUSWB(x.AsX(), x.AsX(), x.AsX())
	VMOVQ(x.AsX(), to)
}

func (g *generator) asinh() {
	g.function("asinh", "func(x []float32)", func() {
		x, i := base("x"), zeroed()
		sign, one, half, large := g.bits(1<<31), g.constant(1), g.constant(0.5), g.constant(1e9)
		sqrtHalf, ln2 := g.constant(math.Sqrt2/2), g.constant(math.Ln2)
		series := []reg.VecPhysical{g.constant(2.0 / 7), g.constant(2.0 / 5), g.constant(2.0 / 3), g.constant(2)}
		v, s, e, z, y := g.vector(), g.vector(), g.vector(), g.vector(), g.vector()
		g.each(i, length("x"), g.lanes, func() {
			VMOVUPS(at(x, i), v)
			VANDNPS(v, sign, s)
			VMINPS(large, s, y)
			VFMADD213PS(one, y, y)
			VSQRTPS(y, y)
			VMAXPS(s, y, y)
			VMULPS(half, y, y)
			VFMADD231PS(half, s, y)

			Comment("Split off the exponent.")
			VPSUBD(sqrtHalf, y, e)
			VPSRAD(U8(23), e, e)
			VPSLLD(U8(23), e, z)
			VPSUBD(z, y, y)
			VCVTDQ2PS(e, e)
			VADDPS(one, e, e)

			Comment("Sum the series.")
			VSUBPS(one, y, s)
			VADDPS(one, y, y)
			VDIVPS(y, s, s)
			VMULPS(s, s, z)
			VMOVAPS(series[0], y)
			for _, term := range series[1:] {
				VFMADD213PS(term, z, y)
			}
			VMULPS(s, y, y)
			VFMADD231PS(ln2, e, y)

			Comment("Restore the sign, and turn what was not finite into NaN.")
			VANDPS(v, sign, s)
			VORPS(s, y, y)
			VSUBPS(v, v, v)
			VADDPS(v, y, y)
			VMOVUPS(y, at(x, i))
		})
	})
}

func (g *generator) dot() {
	g.function("dot", "func(a, b []float32) float32", func() {
		a, b, n, i := base("a"), base("b"), length("a"), zeroed()
		sums, x := g.vectors(4), g.vector()
		for _, sum := range sums {
			VXORPS(sum, sum, sum)
		}
		for _, sums := range [][]reg.VecPhysical{sums, sums[:1]} {
			g.each(i, n, len(sums)*g.lanes, func() {
				for k, sum := range sums {
					VMOVUPS(at(a, i).Offset(k*g.size()), x)
					VFMADD231PS(at(b, i).Offset(k*g.size()), x, sum)
				}
			})
		}
		for _, sum := range sums[1:] {
			VADDPS(sum, sums[0], sums[0])
		}
		g.reduce(VADDPS, sums[0], x)
		VZEROUPPER() // the store is an SSE instruction
		Store(sums[0].AsX(), ReturnIndex(0))
	})
}

func (g *generator) mulAdd() {
	g.function("mulAdd", "func(dst, a, b []float32)", func() {
		dst, a, b, i := base("dst"), base("a"), base("b"), zeroed()
		sum, x := g.vector(), g.vector()
		g.each(i, length("dst"), g.lanes, func() {
			VMOVUPS(at(dst, i), sum)
			VMOVUPS(at(a, i), x)
			VFMADD231PS(at(b, i), x, sum)
			VMOVUPS(sum, at(dst, i))
		})
	})
}

// firstAbove stops at the start of the vector that holds the first match.
func (g *generator) firstAbove() {
	g.function("firstAbove", "func(x, scale []float32, limit float32) int", func() {
		const greater = U8(0x1e)
		x, scale, i := base("x"), base("scale"), zeroed()
		limit, v := g.broadcast("limit"), g.vector()
		g.each(i, length("x"), g.lanes, func() {
			VMOVUPS(at(x, i), v)
			VMULPS(at(scale, i), v, v)
			if g.avx512() {
				VCMPPS(greater, limit, v, reg.K1)
				KORTESTW(reg.K1, reg.K1)
			} else {
				VCMPPS(greater, limit, v, v)
				VTESTPS(v, v)
			}
			JNZ(LabelRef("found"))
		})
		Label("found")
		Store(i, ReturnIndex(0))
	})
}
