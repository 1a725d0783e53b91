package study

import (
	"math"
	"slices"
	"testing"
)

// The known values are those of SciPy (ks_2samp, spearmanr) and of scikit-learn
// (the estimator behind mutual_info_classif, with exact distances from a k-d tree).

func series(n int, f func(i float64) float64) (values []float64) {
	for i := range n {
		values = append(values, f(float64(i)))
	}
	return values
}

func near(t *testing.T, name string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s: got %v, want %v", name, got, want)
	}
}

func quiet(int, int) {}

func TestMutualInformation(t *testing.T) {
	var sixes, twos []int
	for i := range 60 {
		sixes, twos = append(sixes, i%6), append(twos, i/2)
	}
	values := series(60, func(i float64) float64 { return 1.3*math.Sin(1.7*i) + 0.8*math.Mod(i, 6) })
	near(t, "one neighbour", mutualInformation(values, sixes, 1), 1.0923301233299767, 1e-9)
	near(t, "three neighbours", mutualInformation(values, sixes, 3), 0.7916064336940029, 1e-9)
	values = series(60, func(i float64) float64 { return 0.3*math.Sin(1.7*i) + math.Sqrt(math.Floor(i/2)) })
	near(t, "two values a label", mutualInformation(values, twos, 3), 2.463693510857327, 1e-9)
	near(t, "equal values", mutualInformation(make([]float64, 60), sixes, 3), 0, 0.2)
	near(t, "entropy", entropy(sixes), math.Log2(6), 1e-12)
}

func TestMantel(t *testing.T) {
	onLine := func(points ...float64) []float64 {
		return pairwise(len(points), func(i, j int) float64 { return math.Abs(points[i] - points[j]) })
	}
	rho, p := mantel(7, onLine(0, 1, 3, 7, 8, 12, 20), onLine(2, 0, 9, 4, 15, 6, 13), 20_000, quiet)
	near(t, "rho", rho, 0.08912311199977135, 1e-12)
	near(t, "p", p, 0.3325396825396825, 0.01) // over all 5,040 permutations

	same := onLine(series(30, math.Sqrt)...)
	rho, p = mantel(30, same, slices.Clone(same), 999, quiet)
	near(t, "rho of equal distances", rho, 1, 1e-12)
	near(t, "p of equal distances", p, 0.001, 0)
}

func TestKolmogorovSmirnov(t *testing.T) {
	for _, c := range []struct {
		n, m        int
		shift, d, p float64
	}{
		{20, 31, 0.5, 0.3870967741935484, 0.03684453880432146},
		{200, 150, 0.2, 0.20666666666666667, 0.0011333010400381637},
		{3000, 5000, 0.03, 0.07833333333333332, 1.8969088486819653e-10},
	} {
		d, p := kolmogorovSmirnov(series(c.n, func(i float64) float64 { return math.Sin(1.7 * i) }),
			series(c.m, func(i float64) float64 { return math.Sin(2.3*i+1) + c.shift }))
		near(t, "statistic", d, c.d, 1e-12)
		near(t, "p", p/c.p, 1, 1e-8)
		near(t, "limiting p", kolmogorovTail(d, c.n, c.m)/c.p, 1, 0.12)
	}
	d, p := kolmogorovSmirnov([]float64{1, 2, 2, 3, 3, 3, 4}, []float64{2, 3, 4, 4, 5, 5})
	near(t, "statistic with ties", d, 0.5238095238095237, 1e-12)
	near(t, "p with ties", p, 0.2773892773892773, 1e-12)
	_, p = kolmogorovSmirnov([]float64{1, 2}, []float64{1, 2})
	near(t, "p of equal samples", p, 1, 0)
}

func TestForestLearnsWhatNoLineDivides(t *testing.T) {
	rng := seeded()
	var vectors [][]float32
	var labels []int
	for range 900 {
		v := []float32{rng.Float32(), rng.Float32(), rng.Float32(), 7}
		vectors, labels = append(vectors, v), append(labels, (int(2*v[0])+int(2*v[1]))%2)
	}
	trees, right := growForest(vectors[:600], labels[:600]), 0.0
	for i := 600; i < len(vectors); i++ {
		if trees.predict(vectors[i]) == labels[i] {
			right++
		}
	}
	near(t, "accuracy", right/300, 1, 0.07)

	same := [][]float32{{1}, {1}, {1}, {1}, {1}}
	if got := growForest(same, []int{1, 1, 0, 1, 1}).predict(same[0]); got != 1 {
		t.Errorf("vectors that cannot be split gave class %d, not the most common", got)
	}
}
