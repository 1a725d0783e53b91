package kernel

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/x448/float16"
)

var nan = float32(math.NaN())

// atEveryLevel runs a test or benchmark on each instruction set of this CPU.
func atEveryLevel[T interface{ Run(string, func(T)) bool }](t T, f func(T)) {
	defer func() { level = detect() }()
	for level = plainGo; level <= detect(); level++ {
		t.Run(Level(), f)
	}
}

func seeded() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

func normals(rng *rand.Rand, n int) []float32 {
	x := make([]float32, n)
	for i := range x {
		x[i] = float32(rng.NormFloat64())
	}
	return x
}

func rectified(x []float32) []float32 {
	for i, v := range x {
		x[i] = max(v, 0)
	}
	return x
}

// guarded copies x between NaNs, which spoil the result of a stray read. Their
// payload differs from that of any computed NaN, and shows a stray write.
func guarded(t *testing.T, x []float32) []float32 {
	const margin, signalling = 67, 0x7fa00001
	guard := slices.Repeat([]float32{math.Float32frombits(signalling)}, margin)
	all := slices.Concat(guard, x, guard)
	t.Cleanup(func() {
		for _, v := range slices.Concat(all[:margin], all[margin+len(x):]) {
			if math.Float32bits(v) != signalling {
				t.Fatalf("wrote outside a slice of %d", len(x))
			}
		}
	})
	return all[margin : margin+len(x) : margin+len(x)]
}

func near(got float32, want, tolerance float64) bool {
	return math.Abs(float64(got)-want) <= tolerance
}

func TestAsinh(t *testing.T) {
	values := []float32{math.MaxFloat32, math.SmallestNonzeroFloat32}
	for v := 1e-8; v < 1e38; v *= 1.003 {
		values = append(values, float32(v), float32(-v))
	}
	atEveryLevel(t, func(t *testing.T) {
		for _, n := range []int{0, 1, 7, 8, 17, 47, len(values)} {
			got := guarded(t, values[:n])
			Asinh(got)
			for i, v := range values[:n] {
				if want := math.Asinh(float64(v)); !near(got[i], want, 1e-5) {
					t.Fatalf("asinh(%g) = %g, want %g", v, got[i], want)
				}
			}
		}
		special := slices.Repeat([]float32{0, nan, float32(math.Inf(1))}, 7)
		Asinh(special)
		for y := range slices.Chunk(special, 3) {
			if y[0] != 0 || !math.IsNaN(float64(y[1])) || !math.IsNaN(float64(y[2])) {
				t.Fatalf("asinh(0, NaN, Inf) = %v, want 0, NaN, NaN", y)
			}
		}
	})
}

func TestLog(t *testing.T) {
	var values []float32
	for v := 1e-6; v < 1e30; v *= 1.01 {
		values = append(values, float32(v))
	}
	atEveryLevel(t, func(t *testing.T) {
		got := guarded(t, values)
		Log(got)
		for i, v := range values {
			if want := math.Log(float64(v)); !near(got[i], want, 1e-5) {
				t.Fatalf("log(%g) = %g, want %g", v, got[i], want)
			}
		}
	})
}

func TestDotAndMulAdd(t *testing.T) {
	atEveryLevel(t, func(t *testing.T) {
		rng := seeded()
		for n := range 200 {
			a, b, start := guarded(t, normals(rng, n)), guarded(t, normals(rng, n)), normals(rng, n)
			dst := guarded(t, start)
			MulAdd(dst, a, b)
			var dot float64
			for i := range n {
				product := float64(a[i]) * float64(b[i])
				dot += product
				if want := float64(start[i]) + product; !near(dst[i], want, 1e-5) {
					t.Fatalf("MulAdd of %d: [%d] = %g, want %g", n, i, dst[i], want)
				}
			}
			if got := Dot(a, b); !near(got, dot, 1e-4) {
				t.Fatalf("Dot of %d = %g, want %g", n, got, dot)
			}
		}
	})
}

func TestWidenAndFinite(t *testing.T) {
	var every []byte
	for bits := range 1<<16 + 3 {
		every = binary.LittleEndian.AppendUint16(every, uint16(bits))
	}
	atEveryLevel(t, func(t *testing.T) {
		got := guarded(t, make([]float32, len(every)/2))
		Widen(got, every)
		for i, x := range got {
			want := float16.Frombits(uint16(i))
			if x != want.Float32() && (!want.IsNaN() || !math.IsNaN(float64(x))) {
				t.Fatalf("%#x became %g, want %g", i, x, want.Float32())
			}
			var row [35]float32
			if row[i%len(row)] = x; Finite(row[:]) != want.IsFinite() {
				t.Fatalf("Finite is wrong about %g", x)
			}
		}
	})
}

func TestFirstAbove(t *testing.T) {
	atEveryLevel(t, func(t *testing.T) {
		rng := seeded()
		for n := range 300 {
			x, scale := guarded(t, normals(rng, n)), guarded(t, normals(rng, n))
			if got, want := firstAbove(x, scale, 3), firstAboveGo(x, scale, 3); got != want {
				t.Fatalf("among %d: got %d, want %d", n, got, want)
			}
		}
	})
}

func TestShortSlicesPanic(t *testing.T) {
	long, short := make([]float32, 64), make([]float32, 63, 64)
	layer := NewDense(make([]float32, 32*32), make([]float32, 32), true, Float32)
	for name, call := range map[string]func(){
		"Dot":          func() { Dot(long, short) },
		"MulAdd":       func() { MulAdd(long, long, short) },
		"Apply input":  func() { layer.Apply(long, short, 2, 32) },
		"Apply output": func() { layer.Apply(short, long, 2, 32) },
		"Sum stride":   func() { layer.Sum(long, long, 2, -1) },
		"Transform":    func() { NewFFT(64).Transform(long, short) },
	} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				if recover() == nil {
					t.Error("no panic")
				}
			}()
			call()
		})
	}
}

func TestCallsDoNotAllocate(t *testing.T) {
	weights, bias := normals(seeded(), 64*21), make([]float32, 21)
	floats, codes, fft := NewDense(weights, bias, true, Float32), NewDense(weights, bias, true, Int8), NewFFT(256)
	for name, call := range map[string]func(){
		"Float32":   func() { var x, y [256]float32; floats.Apply(y[:], x[:], 4, 64) },
		"Int8":      func() { var x, y [256]float32; codes.Apply(y[:], x[:], 1, 64) },
		"Int8 Sum":  func() { var x, y [256]float32; codes.Sum(y[:], x[:], 4, 64) },
		"Transform": func() { var x, y [256]float32; fft.Transform(x[:], y[:]) },
	} {
		if n := testing.AllocsPerRun(1000, call); n != 0 {
			t.Errorf("%s allocates %g times", name, n)
		}
	}
}

func BenchmarkVector(b *testing.B) {
	x, y := normals(seeded(), 6000), make([]float32, 6000)
	atEveryLevel(b, func(b *testing.B) {
		b.Run("Asinh6000", func(b *testing.B) {
			for b.Loop() {
				copy(y, x)
				Asinh(y)
			}
		})
		b.Run("Dot256", func(b *testing.B) {
			for b.Loop() {
				Dot(x[:256], y)
			}
		})
		b.Run("MulAdd1024", func(b *testing.B) {
			for b.Loop() {
				MulAdd(y[:1024], x, x)
			}
		})
	})
}
