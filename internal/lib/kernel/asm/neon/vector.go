package main

import "math"

// quantize needs rows of at least one block, the sixteen values whose codes
// fill a vector, because the last block of a row overlaps the one before it.
func quantize() {
	function("quantizeNEON", "func(dst []byte, steps, src []float32, n, srcStride, dstStride int)", func() {
		dst, steps, src, rows := base("dst"), base("steps"), base("src"), length("steps")
		srcStride, dstStride := integer("srcStride"), integer("dstStride")
		least, maxCode, one, mask := constant(1e-20), constant(127), constant(1), bits(0x7f7f7f7f)
		peaks, block := newVectors(4), newVectors(4)
		across := func(body func(codes register)) {
			values, codes, n := copied(src), copied(dst), integer("n")
			emit("SUB $1, %v", n) // which leaves something for the last block
			each(n, size, func() {
				loadNext(values, block...)
				body(codes)
			})
			emit("SUB $%d, %v", size-1, n) // now minus the overlap
			emit("ADD %v<<2, %v", n, values)
			emit("ADD %v, %v", n, codes)
			load(values, block...)
			body(codes)
		}
		each(rows, 1, func() {
			for _, peak := range peaks {
				mov(peak, least)
			}
			across(func(register) {
				for k, x := range block {
					smax(peaks[k], peaks[k], x)
				}
			})
			step, inverse := newVector(), newVector()
			fold(smax, peaks)
			smaxv(step, peaks[0])
			emit("FDIVS F%d, F%d", maxCode, step)
			emit("FMOVS.P F%d, 4(%v)", step, steps)
			emit("FDIVS F%d, F%d, F%d", step, one, inverse)
			dup(inverse, inverse, 0)
			across(func(codes register) {
				for _, x := range block {
					fmul(x, x, inverse)
					fcvtns(x, x)
				}
				uzp1H(block[0], block[0], block[1])
				uzp1H(block[2], block[2], block[3])
				uzp1B(block[0], block[0], block[2])
				and(block[0], block[0], mask)
				storeNext(codes, block[0])
			})
			emit("ADD %v<<2, %v", srcStride, src)
			emit("ADD %v, %v", dstStride, dst)
		})
	})
}

func peak() {
	function("peakVector", "func(x []float32) float32", func() {
		x, peak, v := base("x"), newVector(), newVector()
		zero(peak)
		each(length("x"), lanes, func() {
			loadNext(x, v)
			fabs(v, v)
			smax(peak, peak, v)
		})
		smaxv(peak, peak)
		emit("FMOVS F%d, %s", peak, result())
	})
}

func widen() {
	function("widenVector", "func(dst []float32, src []byte)", func() {
		dst, src, v := base("dst"), base("src"), newVector()
		each(length("dst"), lanes, func() {
			emit("FMOVD.P %d(%v), F%d", size/2, src, v)
			fcvtl(v, v)
			storeNext(dst, v)
		})
	})
}

func rescale() {
	function("rescaleVector", "func(dst, totals, bias, steps []float32, unit, floor float32)", func() {
		dst, totals, bias, steps := base("dst"), base("totals"), base("bias"), base("steps")
		unit, floor, y, total, step := broadcast("unit"), broadcast("floor"), newVector(), newVector(), newVector()
		each(length("dst"), lanes, func() {
			loadNext(totals, total)
			loadNext(bias, y)
			loadNext(steps, step)
			fmla(y, total, unit)
			fmul(y, y, step)
			fmax(y, y, floor)
			storeNext(dst, y)
		})
	})
}

func halves() {
	function("halvesVector", "func(high, low []byte, x []float32, inverse float32)", func() {
		high, low, x := base("high"), base("low"), base("x")
		inverse, centre, mask := broadcast("inverse"), bits(128*64), bits(0x7f7f7f7f)
		code, upper := newVector(), newVector()
		each(length("x"), lanes, func() {
			loadNext(x, code)
			fmul(code, code, inverse)
			fcvtns(code, code)
			add(code, code, centre)
			emit("VUSHR $7, V%d.S4, V%d.S4", code, upper)
			uzp1H(code, code, upper)
			uzp1B(code, code, code)
			and(code, code, mask)
			for lane, to := range []register{low, high} {
				emit("VST1.P V%d.S[%d], 4(%v)", code, lane, to)
			}
		})
	})
}

// asinh leaves the mantissa near a half, not one, so that the exponent it splits
// off is never negative.
func asinh() {
	function("asinhVector", "func(x []float32)", func() {
		x := base("x")
		sign, one, half, large := bits(1<<31), constant(1), constant(0.5), constant(1e9)
		leastMantissa, ln2 := constant(math.Sqrt2/4), constant(math.Ln2)
		series := []vector{constant(2.0 / 7), constant(2.0 / 5), constant(2.0 / 3), constant(2)}
		v, s, e, z, m := newVector(), newVector(), newVector(), newVector(), newVector()
		each(length("x"), lanes, func() {
			load(x, v)
			fabs(s, v)
			fmin(z, s, large)
			mov(m, one)
			fmla(m, z, z)
			fsqrt(m, m)
			fmax(m, m, s)
			fmul(m, m, half)
			fmla(m, s, half)

			emit("// Split off the exponent.")
			sub(e, m, leastMantissa)
			emit("VUSHR $23, V%d.S4, V%[1]d.S4", e)
			emit("VSHL $23, V%d.S4, V%d.S4", e, z)
			sub(m, m, z)
			scvtf(e, e)

			emit("// Sum the series.")
			fsub(s, m, half)
			fadd(m, m, half)
			fdiv(s, s, m)
			fmul(z, s, s)
			y := polynomial(z, series)
			fmul(y, y, s)
			fmla(y, e, ln2)

			emit("// Restore the sign, and turn what was not finite into NaN.")
			bit(y, v, sign)
			fsub(v, v, v)
			fadd(y, y, v)
			storeNext(x, y)
		})
	})
}

func dot() {
	function("dotVector", "func(a, b []float32) float32", func() {
		a, b, n, sums := base("a"), base("b"), length("a"), newVectors(4)
		for _, sum := range sums {
			zero(sum)
		}
		for _, sums := range [][]vector{sums, sums[:1]} {
			each(n, len(sums)*lanes, func() {
				x, y := newVectors(len(sums)), newVectors(len(sums))
				loadNext(a, x...)
				loadNext(b, y...)
				for k, sum := range sums {
					fmla(sum, x[k], y[k])
				}
			})
		}
		fold(fadd, sums)
		for range 2 {
			faddp(sums[0], sums[0], sums[0])
		}
		emit("FMOVS F%d, %s", sums[0], result())
	})
}

func mulAdd() {
	function("mulAddVector", "func(dst, a, b []float32)", func() {
		dst, a, b := base("dst"), base("a"), base("b")
		sum, x, y := newVector(), newVector(), newVector()
		each(length("dst"), lanes, func() {
			load(dst, sum)
			loadNext(a, x)
			loadNext(b, y)
			fmla(sum, x, y)
			storeNext(dst, sum)
		})
	})
}

// firstAbove tests four vectors at once, since a branch on a vector is slow. It
// stops before the four that hold the first match, or when fewer remain.
func firstAbove() {
	function("firstAboveVector", "func(x, scale []float32, limit float32) int", func() {
		x, scale, i, matches := base("x"), base("scale"), copied("ZR"), newRegister()
		limit, values, scales := broadcast("limit"), newVectors(4), newVectors(4)
		each(length("x"), len(values)*lanes, func() {
			loadNext(x, values...)
			loadNext(scale, scales...)
			for k, v := range values {
				fmul(v, v, scales[k])
				fcmgt(v, v, limit)
			}
			fold(add, values)
			emit("VADDV V%d.S4, V%[1]d", values[0])
			emit("FMOVS F%d, %v", values[0], matches)
			emit("CBNZW %v, found", matches)
			emit("ADD $%d, %v", len(values)*lanes, i)
		})
		mark("found")
		emit("MOVD %v, %s", i, result())
	})
}
