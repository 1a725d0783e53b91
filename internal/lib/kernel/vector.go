package kernel

import (
	"encoding/binary"
	"math"

	"github.com/x448/float16"
)

const signBit = 1 << 31

// Asinh replaces every x[i] by its inverse hyperbolic sine, with an absolute
// error under 1e-5. Values that are not finite become NaN.
func Asinh(x []float32) {
	n := inVectors(len(x))
	asinhVector(x[:n])
	asinhGo(x[n:])
}

// Log replaces every x[i], which must be positive, by its natural logarithm, as
// accurately as [Asinh].
func Log(x []float32) {
	for i, v := range x {
		x[i] = (v - 1/v) / 2
	}
	Asinh(x)
}

// Dot returns the inner product of a and b[:len(a)].
func Dot(a, b []float32) float32 {
	need(b, 1, 0, len(a))
	n := inVectors(len(a))
	return dotVector(a[:n], b) + dotGo(a[n:], b[n:])
}

// Normalize scales v to unit length, unless it is all zeros, and returns it.
func Normalize(v []float32) []float32 {
	if length := sqrt(Dot(v, v)); length > 0 {
		inverse := 1 / length
		for i := range v {
			v[i] *= inverse
		}
	}
	return v
}

// MulAdd adds a[i]*b[i] to every dst[i].
func MulAdd(dst, a, b []float32) {
	need(a, 1, 0, len(dst))
	need(b, 1, 0, len(dst))
	n := inVectors(len(dst))
	mulAddVector(dst[:n], a, b)
	mulAddGo(dst[n:], a[n:], b[n:])
}

// Rescale sets every dst[i] to (factor*x[i] + shifts[i]) * gains[i], or to floor if that is more.
func Rescale(dst, x, shifts, gains []float32, factor, floor float32) {
	for _, v := range [...][]float32{x, shifts, gains} {
		need(v, 1, 0, len(dst))
	}
	n := inVectors(len(dst))
	rescaleVector(dst[:n], x, shifts, gains, factor, floor)
	for i := n; i < len(dst); i++ {
		dst[i] = max((factor*x[i]+shifts[i])*gains[i], floor)
	}
}

// Widen fills dst from the little-endian float16 values in src.
func Widen(dst []float32, src []byte) {
	src = src[: 2*len(dst) : len(src)]
	n := inVectors(len(dst))
	widenVector(dst[:n], src)
	for i := n; i < len(dst); i++ {
		dst[i] = float16.Frombits(binary.LittleEndian.Uint16(src[2*i:])).Float32()
	}
}

// Finite reports whether x is free of infinities and NaNs.
func Finite(x []float32) bool { return peak(x) <= math.MaxFloat32 }

// asinhGo takes the logarithm of |x| + sqrt(x²+1), split as m·2^e with m near
// one, from the series of 2·atanh((m-1)/(m+1)).
func asinhGo(x []float32) {
	const sqrtHalfBits = 0x3f3504f3
	for i, v := range x {
		a := abs(v)
		root := a
		if a < 1e9 {
			root = sqrt(a*a + 1)
		}
		half := math.Float32bits(0.5*a + 0.5*root) // halved, so that it cannot overflow
		e := int32(half-sqrtHalfBits) >> 23
		m := math.Float32frombits(half - uint32(e)<<23)
		s := (m - 1) / (m + 1)
		z := s * s
		y := float32(e+1)*math.Ln2 + s*(2+z*(2.0/3+z*(2.0/5+z*(2.0/7))))
		x[i] = math.Float32frombits(math.Float32bits(y)|math.Float32bits(v)&signBit) + v*0
	}
}

func abs(v float32) float32 { return math.Float32frombits(math.Float32bits(v) &^ signBit) }

func sqrt(v float32) float32 { return float32(math.Sqrt(float64(v))) }

func dotGo(a, b []float32) float32 {
	var s0, s1, s2, s3 float32
	for ; len(a) >= 4 && len(b) >= 4; a, b = a[4:], b[4:] {
		s0 += a[0] * b[0]
		s1 += a[1] * b[1]
		s2 += a[2] * b[2]
		s3 += a[3] * b[3]
	}
	for i, v := range a {
		s0 += v * b[i]
	}
	return s0 + s1 + s2 + s3
}

func mulAddGo(dst, a, b []float32) {
	a, b = a[:len(dst)], b[:len(dst)]
	for i := range dst {
		dst[i] += a[i] * b[i]
	}
}

// firstAbove returns the first i at which x[i]*scale[i] exceeds limit, or else
// len(x).
func firstAbove(x, scale []float32, limit float32) int {
	i := firstAboveVector(x[:inVectors(len(x))], scale, limit) // may stop early
	return i + firstAboveGo(x[i:], scale[i:], limit)
}

func firstAboveGo(x, scale []float32, limit float32) int {
	for i, v := range x {
		if v*scale[i] > limit {
			return i
		}
	}
	return len(x)
}
