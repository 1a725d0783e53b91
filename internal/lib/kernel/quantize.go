package kernel

import "math"

const (
	// maxCode keeps inputs to seven bits, because AVX2 adds pairs of products
	// in sixteen.
	maxCode = 127
	// zeroCode stands for zero in a row that has both signs.
	zeroCode = 64
	// maxSplit is the most steps that two codes can hold, either side of zero.
	maxSplit = 128*zeroCode - 1
	// leastPeak keeps the step of an all-zero row, and its inverse, finite.
	leastPeak = 1e-20
)

// nearest rounds v, which must be within ±2²², without a branch: adding a
// large constant leaves the integer in the low bits of the mantissa.
func nearest(v float32) int32 {
	return int32(math.Float32bits(v+3<<22)) - 0x4b400000
}

// peak returns the largest magnitude in x.
func peak(x []float32) float32 {
	n := inVectors(len(x))
	bits := max(math.Float32bits(leastPeak), math.Float32bits(peakVector(x[:n])))
	for _, v := range x[n:] {
		bits = max(bits, math.Float32bits(v)&^signBit)
	}
	return math.Float32frombits(bits)
}

// quantizeGo rounds len(steps) rows of n non-negative values to codes, and
// records for each row the value of one step.
func quantizeGo(dst []byte, steps, src []float32, n, srcStride, dstStride int) {
	for r := range steps {
		row, codes := src[r*srcStride:][:n], dst[r*dstStride:][:n]
		steps[r] = peak(row) / maxCode
		inverse := 1 / steps[r]
		for i, v := range row {
			codes[i] = byte(nearest(v*inverse)) & maxCode
		}
	}
}

// split rounds signed values to fourteen bits, such that x[i] is close to
// step·(128·high[i] + low[i] - 128·zeroCode).
func split(high, low []byte, x []float32) (step float32) {
	step = peak(x) / maxSplit
	halves(high, low, x, 1/step)
	return step
}

// halves is split with a step that is already known, by its inverse.
func halves(high, low []byte, x []float32, inverse float32) {
	high, low = high[:len(x)], low[:len(x)]
	n := inVectors(len(x))
	halvesVector(high, low, x[:n], inverse)
	for i := n; i < len(x); i++ {
		code := nearest(x[i]*inverse) + 128*zeroCode
		high[i], low[i] = byte(code>>7)&maxCode, byte(code)&maxCode
	}
}
