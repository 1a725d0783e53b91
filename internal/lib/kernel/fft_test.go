package kernel

import (
	"fmt"
	"math"
	"testing"

	"gonum.org/v1/gonum/dsp/fourier"
)

func TestFFTAgreesWithGonum(t *testing.T) {
	atEveryLevel(t, func(t *testing.T) {
		rng := seeded()
		for n := 32; n <= 4096; n *= 2 {
			re, im := guarded(t, normals(rng, n)), guarded(t, normals(rng, n))
			x := make([]complex128, n)
			for i := range x {
				x[i] = complex(float64(re[i]), float64(im[i]))
			}
			NewFFT(n).Transform(re, im)
			tolerance := 2e-6 * math.Sqrt(float64(n))
			for i, want := range fourier.NewCmplxFFT(n).Coefficients(nil, x) {
				if !near(re[i], real(want), tolerance) || !near(im[i], imag(want), tolerance) {
					t.Fatalf("length %d: [%d] = %g, want %g", n, i, complex(re[i], im[i]), want)
				}
			}
		}
	})
}

func BenchmarkFFT(b *testing.B) {
	atEveryLevel(b, func(b *testing.B) {
		for _, n := range []int{1024, 4096} {
			b.Run(fmt.Sprint(n), func(b *testing.B) {
				f, x, re, im := NewFFT(n), normals(seeded(), n), make([]float32, n), make([]float32, n)
				for b.Loop() {
					copy(re, x)
					clear(im)
					f.Transform(re, im)
				}
			})
		}
	})
}
