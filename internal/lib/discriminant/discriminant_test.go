package discriminant

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/tactus-auth/tactus/internal/lib/kernel"
)

// noisySubjects adds a large noise that all features share, so that only
// differences between features identify a subject.
func noisySubjects(rng *rand.Rand, subjects, examples int) [][][]float32 {
	const size = 20
	all := make([][][]float32, subjects)
	for i := range all {
		var own [size]float64
		for j := range own {
			own[j] = rng.NormFloat64()
		}
		for range examples {
			x, shared := make([]float32, size), 3*rng.NormFloat64()
			for j := range x {
				x[j] = float32(7 + own[j] + shared + 0.2*rng.NormFloat64())
			}
			all[i] = append(all[i], x)
		}
	}
	return all
}

func TestProjectionServesUnseenSubjects(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	p, err := Fit(noisySubjects(rng, 200, 3), 1.0/3)
	if err != nil {
		t.Fatal(err)
	}
	unseen := noisySubjects(rng, 50, 2)
	for i, s := range unseen {
		probe := p.Apply(s[1])
		own, other := kernel.Dot(probe, p.Apply(s[0])), kernel.Dot(probe, p.Apply(unseen[(i+1)%len(unseen)][0]))
		if own < 0.6 || other >= own {
			t.Errorf("subject %d has cosine %.2f to themselves and %.2f to another", i, own, other)
		}
	}
}

func TestSeparateFindsTheLargestRatios(t *testing.T) {
	within := mat.NewSymDense(3, []float64{4, 0, 0, 0, 1, 0, 0, 0, 1})
	between := mat.NewSymDense(3, []float64{12, 0, 0, 0, 0.001, 0, 0, 0, 1})
	got, err := separate(within, between, 2, 0, 0)
	if err != nil {
		t.Fatal(err)
	}
	got.Apply(func(_, _ int, v float64) float64 { return math.Abs(v) }, got)
	// The ratios are 1 and 3, in rising order.
	if want := mat.NewDense(3, 2, []float64{0, math.Sqrt(0.75) / 2, 0, 0, math.Sqrt(0.5), 0}); !mat.EqualApprox(got, want, 1e-6) {
		t.Errorf("got\n%v\nwant\n%v", mat.Formatted(got), mat.Formatted(want))
	}
}

func TestConstantFeaturesGiveZeros(t *testing.T) {
	same := [][]float32{{1, 2, 3}}
	p, err := Fit([][][]float32{same, same, same}, 0)
	if err != nil {
		t.Fatal(err)
	}
	if got := p.Apply([]float32{4, 5, 6}); !slices.Equal(got, []float32{0, 0}) {
		t.Errorf("got %v", got)
	}
}

func TestTally(t *testing.T) {
	counts := make([]float32, 3)
	for _, v := range []float64{2, -99, 99} {
		new(NewAxis(0, 16, 3)).Tally(counts, v)
	}
	if want := []float32{1.75, 0.25, 1}; !slices.Equal(counts, want) {
		t.Errorf("got %v, want %v", counts, want)
	}
}
