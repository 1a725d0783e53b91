package kernel

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

type shape struct{ rows, in, out, stride int }

func (s shape) String() string { return fmt.Sprintf("%dx%dx%d", s.rows, s.in, s.out) }

func (s shape) inputs() int { return max(s.rows-1, 0)*s.stride + s.in }

// exact computes a layer's outputs, and their sums, in float64.
func (s shape) exact(weights, bias, src []float32, relu bool) (outputs, sums []float64) {
	sums = make([]float64, s.out)
	for r := range s.rows {
		for j, b := range bias {
			y := float64(b)
			for i, x := range src[r*s.stride:][:s.in] {
				y += float64(x) * float64(weights[i*s.out+j])
			}
			if relu {
				y = max(y, 0)
			}
			outputs = append(outputs, y)
			sums[j] += y
		}
	}
	return outputs, sums
}

func shapes(rng *rand.Rand) []shape {
	all := []shape{{0, 5, 5, 5}, {1, 1, 1, 1}, {300, 18, 128, 6}, {255, 32, 8, 32}, {131, 128, 256, 128}, {1, 2200, 512, 0}}
	for range 60 {
		all = append(all, shape{1 + rng.IntN(140), 1 + rng.IntN(70), 1 + rng.IntN(150), rng.IntN(80)})
	}
	return all
}

// onGrid returns values that rounding to integers up to limit leaves unchanged,
// given that one in each row or column is set to limit.
func onGrid(rng *rand.Rand, n, low, limit int) []float32 {
	x := make([]float32, n)
	for i := range x {
		x[i] = float32(low + rng.IntN(limit-low+1))
	}
	return x
}

func compare(t *testing.T, what string, s shape, got []float32, want []float64, tolerance float64) {
	t.Helper()
	for i := range want {
		if !near(got[i], want[i], tolerance) {
			t.Fatalf("%s of %v, stride %d: [%d] = %g, want %g", what, s, s.stride, i, got[i], want[i])
		}
	}
}

func TestFloat32Layer(t *testing.T) {
	atEveryLevel(t, func(t *testing.T) {
		rng := seeded()
		for k, s := range shapes(rng) {
			weights, bias, relu := guarded(t, normals(rng, s.in*s.out)), guarded(t, normals(rng, s.out)), k%2 == 0
			src := guarded(t, normals(rng, s.inputs()))
			outputs, sums := s.exact(weights, bias, src, relu)
			layer := NewDense(weights, bias, relu, Float32)

			dst := guarded(t, slices.Repeat([]float32{nan}, len(outputs)))
			layer.Apply(dst, src, s.rows, s.stride)
			compare(t, "Apply", s, dst, outputs, 1e-6*float64(s.in))

			sum := guarded(t, slices.Repeat([]float32{1}, s.out))
			layer.Sum(sum, src, s.rows, s.stride)
			for j := range sums {
				sums[j]++
			}
			compare(t, "Sum", s, sum, sums, 1e-5*float64(s.in*s.rows))
		}
	})
}

// With weights that eight bits hold exactly, only the input's rounding is left.
func TestInt8Layer(t *testing.T) {
	atEveryLevel(t, func(t *testing.T) {
		rng := seeded()
		for k, s := range shapes(rng) {
			weights, bias, relu := guarded(t, onGrid(rng, s.in*s.out, -127, 127)), guarded(t, onGrid(rng, s.out, -99, 99)), k%2 == 0
			for j := range s.out {
				weights[rng.IntN(s.in)*s.out+j] = -127
			}
			layer := NewDense(weights, bias, relu, Int8)

			src := guarded(t, normals(rng, s.inputs()))
			outputs, _ := s.exact(weights, bias, src, relu)
			dst := guarded(t, slices.Repeat([]float32{nan}, len(outputs)))
			layer.Apply(dst, src, s.rows, s.stride)
			compare(t, "Apply", s, dst, outputs, 0.06*math.Sqrt(float64(s.in)))

			src = guarded(t, onGrid(rng, s.inputs(), 0, 127))
			for r := range s.rows {
				src[r*s.stride+rng.IntN(s.in)] = 127
			}
			_, sums := s.exact(weights, bias, src, relu)
			sum := guarded(t, make([]float32, s.out))
			layer.Sum(sum, src, s.rows, s.stride)
			compare(t, "Sum", s, sum, sums, 0.01*float64(s.in*s.rows))
		}
	})
}

func TestInt8Extremes(t *testing.T) {
	atEveryLevel(t, func(t *testing.T) {
		s := shape{7, 2200, 3, 0}
		weights, bias := slices.Repeat([]float32{1, -1, 0}, s.in), []float32{1, 2, 3}
		layer := NewDense(weights, bias, false, Int8)
		for _, x := range []float32{0, 1e-40, 1} {
			src := slices.Repeat([]float32{x}, s.in)
			outputs, sums := s.exact(weights, bias, src, false)
			dst, sum := make([]float32, len(outputs)), make([]float32, s.out)
			layer.Apply(dst, src, s.rows, s.stride)
			layer.Sum(sum, src, s.rows, s.stride)
			compare(t, "Apply", s, dst, outputs, 0.01)
			compare(t, "Sum", s, sum, sums, 0.01)
		}
	})
}

func TestQuantizeRoundsToNearest(t *testing.T) {
	atEveryLevel(t, func(t *testing.T) {
		rng := seeded()
		for n := 1; n < 150; n++ {
			src := guarded(t, rectified(normals(rng, 3*n)))
			src[0] = float32(math.Copysign(0, -1)) // a ReLU can give this
			codes, steps := make([]byte, 3*n+1), guarded(t, make([]float32, 3))
			quantize(codes, steps, src, n, n, n)
			for i, v := range src {
				step := float64(steps[i/n])
				if !near(v, float64(codes[i])*step, 0.5001*step) {
					t.Fatalf("rows of %d: %g became %d steps of %g", n, v, codes[i], step)
				}
			}
			if codes[3*n] != 0 {
				t.Fatalf("rows of %d: wrote past the codes", n)
			}
		}
	})
}

func BenchmarkDense(b *testing.B) {
	apply, sum := (*Dense).Apply, (*Dense).Sum
	atEveryLevel(b, func(b *testing.B) {
		for _, c := range []struct {
			name string
			p    Precision
			run  func(d *Dense, dst, src []float32, rows, stride int)
			shape
		}{
			{"Float32", Float32, apply, shape{300, 40, 128, 8}},
			{"Float32", Float32, apply, shape{255, 32, 32, 16}},
			{"Float32", Float32, apply, shape{255, 32, 8, 32}},
			{"Float32Sum", Float32, sum, shape{300, 128, 256, 128}},
			{"Int8Sum", Int8, sum, shape{300, 128, 256, 128}},
			{"Int8", Int8, apply, shape{1, 2200, 512, 0}},
			{"Int8", Int8, apply, shape{1, 512, 512, 0}},
		} {
			b.Run(c.name+"/"+c.String(), func(b *testing.B) {
				rng := seeded()
				layer := NewDense(normals(rng, c.in*c.out), normals(rng, c.out), true, c.p)
				src, dst := rectified(normals(rng, c.inputs())), make([]float32, c.rows*c.out)
				for b.Loop() {
					c.run(layer, dst, src, c.rows, c.stride)
				}
			})
		}
	})
}

func BenchmarkNewDense(b *testing.B) {
	weights, bias := normals(seeded(), 4000*512), make([]float32, 512)
	for p, name := range []string{Float32: "Float32", Int8: "Int8"} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				NewDense(weights, bias, true, Precision(p))
			}
		})
	}
}
