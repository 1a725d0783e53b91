package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func scaled(x []float32, factor float64) []float32 {
	for i := range x {
		x[i] *= float32(factor)
	}
	return x
}

func randomFilters(rng *rand.Rand, width int, heights, units []int) (filters []Filter) {
	in := 1
	for i, out := range units {
		depth := heights[i] * width * in
		filters = append(filters, Filter{heights[i], width, scaled(normals(rng, depth*out), 1/math.Sqrt(float64(depth))), scaled(normals(rng, out), 0.1)})
		in = out
	}
	return filters
}

// convolve follows the definition, one whole stage after another.
func convolve(filters []Filter, image []float32, columns int) (x []float64) {
	for _, v := range image {
		x = append(x, float64(v))
	}
	rows, in := len(image)/columns, 1
	for _, f := range filters {
		out, pooled := len(f.Bias), (columns-f.Width+2)/2
		rows -= f.Height - 1
		y := make([]float64, rows*pooled*out)
		for r := range rows {
			for c := range columns - f.Width + 1 {
				for j, bias := range f.Bias {
					sum := float64(bias)
					for dy := range f.Height {
						for k, v := range x[((r+dy)*columns+c)*in:][:f.Width*in] {
							sum += v * float64(f.Weights[(dy*f.Width*in+k)*out+j])
						}
					}
					y[(r*pooled+c/2)*out+j] = max(y[(r*pooled+c/2)*out+j], sum)
				}
			}
		}
		x, columns, in = y, pooled, out
	}
	return x
}

var tolerances = map[Precision]float64{Float32: 1e-4, Int8: 0.1}

func TestConvolution(t *testing.T) {
	atEveryLevel(t, func(t *testing.T) {
		rng := seeded()
		for columns := 15; columns < 70; columns++ {
			random := func(n int) []int { return []int{1 + rng.IntN(n), 1 + rng.IntN(n), 1 + rng.IntN(n)} }
			filters, image := randomFilters(rng, 1+rng.IntN(3), random(3), random(40)), guarded(t, normals(rng, 9*columns))
			want := convolve(filters, image, columns)
			for p, tolerance := range tolerances {
				dst := guarded(t, slices.Repeat([]float32{nan}, len(want)))
				NewConvolution(filters, columns, p).Apply(dst, image)
				compare(t, "convolution", shape{rows: 9, in: columns}, dst, want, tolerance)
			}
		}
	})
}

func TestLSTM(t *testing.T) {
	logistic := func(x float64) float64 { return 1 / (1 + math.Exp(-x)) }
	atEveryLevel(t, func(t *testing.T) {
		rng := seeded()
		for _, n := range []int{1, 5, 16, 37, 64} {
			const in = 1
			weights, bias := scaled(normals(rng, (in+n)*4*n), 1/math.Sqrt(float64(n))), normals(rng, 4*n)
			src, cell, state := guarded(t, scaled(normals(rng, 30*in), 10)), make([]float64, n), make([]float64, n)
			s := shape{1, in + n, 4 * n, 0}
			for row := range slices.Chunk(src, in) {
				for _, h := range state {
					row = append(row, float32(h))
				}
				gates, _ := s.exact(weights, bias, row, false)
				for j := range n {
					cell[j] = logistic(gates[n+j])*cell[j] + logistic(gates[j])*math.Tanh(gates[2*n+j])
					state[j] = logistic(gates[3*n+j]) * math.Tanh(cell[j])
				}
			}
			for p, tolerance := range tolerances {
				dst := guarded(t, make([]float32, n))
				NewLSTM(weights, bias, p).Apply(dst, src)
				compare(t, "LSTM", s, dst, state, tolerance/5)
			}
		}
	})
}

func TestTanh(t *testing.T) {
	for v := 1e-3; v < 1e38; v *= 1.003 {
		if got := tanh(float32(v)); !near(got, math.Tanh(v), 1e-5) || got > 1+1e-6 || tanh(float32(-v)) != -got {
			t.Fatalf("tanh(%g) = %g, want %g", v, got, math.Tanh(v))
		}
	}
}

func TestSplitRoundsToNearest(t *testing.T) {
	atEveryLevel(t, func(t *testing.T) {
		rng := seeded()
		for n := range 100 {
			x, high, low := guarded(t, normals(rng, n)), make([]byte, n), make([]byte, n)
			step := float64(split(high, low, x))
			for i, v := range x {
				if got := step * (128*float64(high[i]) + float64(low[i]) - 128*zeroCode); !near(v, got, 0.501*step) {
					t.Fatalf("among %d: %g became %g", n, v, got)
				}
			}
		}
	})
}

func BenchmarkConvolution(b *testing.B) {
	rng := seeded()
	filters := randomFilters(rng, 3, []int{1, 1, 1, 1, 3, 3, 3, 3}, []int{24, 32, 64, 64, 96, 96, 128, 128})
	image, dst := normals(rng, 481*600), make([]float32, 473*128)
	atEveryLevel(b, func(b *testing.B) {
		c := NewConvolution(filters, 600, Int8)
		for b.Loop() {
			c.Apply(dst, image)
		}
	})
}

func BenchmarkLSTM(b *testing.B) {
	rng := seeded()
	weights, bias, src, dst := scaled(normals(rng, 257*1024), 0.06), normals(rng, 1024), normals(rng, 599), make([]float32, 256)
	atEveryLevel(b, func(b *testing.B) {
		l := NewLSTM(weights, bias, Int8)
		for b.Loop() {
			l.Apply(dst, src)
		}
	})
}
