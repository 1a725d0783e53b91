package eval

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// noisyPairs returns vectors of small whole numbers, whose scores are exact in
// any order of addition. The fewer the levels, the more ties.
func noisyPairs(rng *rand.Rand, subjects, size int, levels, noise float64) (profiles, probes [][]float32) {
	for range subjects {
		profile, probe := make([]float32, size), make([]float32, size)
		for i := range size {
			trait := rng.NormFloat64()
			profile[i] = float32(math.Round(levels * (trait + noise*rng.NormFloat64())))
			probe[i] = float32(math.Round(levels * (trait + noise*rng.NormFloat64())))
		}
		profiles, probes = append(profiles, profile), append(probes, probe)
	}
	return profiles, probes
}

type scoredPair struct {
	probe, profile int
	score          float32
}

// everyPair returns the whole matrix, lowest score first.
func everyPair(profiles, probes [][]float32) (pairs []scoredPair) {
	for i, probe := range probes {
		for j, profile := range profiles {
			pair := scoredPair{probe: i, profile: j}
			for k := range probe {
				pair.score += probe[k] * profile[k]
			}
			pairs = append(pairs, pair)
		}
	}
	slices.SortFunc(pairs, func(a, b scoredPair) int { return cmp.Compare(a.score, b.score) })
	return pairs
}

// bruteForceRates tries every threshold, with each subject drawn weights[i] times.
func bruteForceRates(pairs []scoredPair, weights []float64) (eer, tpr float64) {
	type point struct{ owners, strangers float64 } // rejected
	curve, all := []point{{}}, point{}
	for i, pair := range pairs {
		if pair.probe == pair.profile {
			all.owners += weights[pair.probe]
		} else {
			all.strangers += weights[pair.probe] * weights[pair.profile]
		}
		if i+1 == len(pairs) || pairs[i+1].score != pair.score {
			curve = append(curve, all)
		}
	}
	fnmrWhereZero := func(f func(fnmr, fmr float64) float64) float64 {
		at := func(i int) float64 {
			return f(curve[i].owners/all.owners, (all.strangers-curve[i].strangers)/all.strangers)
		}
		i := 1
		for at(i) > 0 {
			i++
		}
		return (curve[i-1].owners + (curve[i].owners-curve[i-1].owners)*at(i-1)/(at(i-1)-at(i))) / all.owners
	}
	return fnmrWhereZero(func(fnmr, fmr float64) float64 { return fmr - fnmr }),
		1 - fnmrWhereZero(func(_, fmr float64) float64 { return fmr - 0.001 })
}

func bruteForceRank(pairs []scoredPair, subjects, rank int) (share float64) {
	rows, own := make([][]float32, subjects), make([]float32, subjects)
	for _, pair := range slices.Backward(pairs) {
		rows[pair.probe] = append(rows[pair.probe], pair.score)
		if pair.probe == pair.profile {
			own[pair.probe] = pair.score
		}
	}
	for i, row := range rows {
		var inside, equal float64
		for place, score := range row {
			if score == own[i] {
				equal++
				if place < rank {
					inside++
				}
			}
		}
		share += inside / equal / float64(subjects)
	}
	return share
}

func wantFigures(t *testing.T, profiles, probes [][]float32, want ...float64) {
	t.Helper()
	m, err := Measure(t.Context(), profiles, probes, nil)
	if err != nil {
		t.Fatal(err)
	}
	got := []float64{m.EER, m.TPR, m.Rank1, m.Rank10, m.Rank100}
	if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) < 1e-9 }) {
		t.Errorf("%d subjects: got %v, want %v", len(probes), got, want)
	}
}

func TestMeasureAgreesWithBruteForce(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, subjects := range []int{2, 3, 17, tileSize, tileSize + 1, 300} {
		for _, levels := range []float64{0.5, 2, 100} {
			profiles, probes := noisyPairs(rng, subjects, 1+rng.IntN(40), levels, 2*rng.Float64())
			pairs := everyPair(profiles, probes)
			eer, tpr := bruteForceRates(pairs, slices.Repeat([]float64{1}, subjects))
			wantFigures(t, profiles, probes, eer, tpr,
				bruteForceRank(pairs, subjects, 1), bruteForceRank(pairs, subjects, 10), bruteForceRank(pairs, subjects, 100))
		}
	}
}

func TestMeasureAtTheExtremes(t *testing.T) {
	const n = 203
	vector := make([]float32, 131)
	for i := range vector {
		vector[i] = float32(math.Sin(float64(i)))
	}
	same := slices.Repeat([][]float32{vector}, n)
	wantFigures(t, same, same, 0.5, 0.001, 1.0/n, 10.0/n, 100.0/n)

	apart := [][]float32{{1, 0}, {0, 1}}
	wantFigures(t, apart, apart, 0, 1, 1, 1, 1)
	wantFigures(t, apart, [][]float32{{0, 1}, {1, 0}}, 1, 0, 0, 1, 1)
}

func TestIntervalsAgreeWithFullResampling(t *testing.T) {
	const subjects, draws = 250, 400
	rng := rand.New(rand.NewPCG(3, 4))
	profiles, probes := noisyPairs(rng, subjects, 24, 100, 0.8)
	got, err := Measure(t.Context(), profiles, probes, nil)
	if err != nil {
		t.Fatal(err)
	}
	if again, _ := Measure(t.Context(), profiles, probes, nil); again != got {
		t.Errorf("got %+v and then %+v", got, again)
	}

	pairs, eers, tprs := everyPair(profiles, probes), make([]float64, draws), make([]float64, draws)
	for draw := range draws {
		weights := make([]float64, subjects)
		for range subjects {
			weights[rng.IntN(subjects)]++
		}
		eers[draw], tprs[draw] = bruteForceRates(pairs, weights)
	}
	slices.Sort(eers)
	slices.Sort(tprs)
	margin := 1.96 * math.Sqrt(got.Rank1*(1-got.Rank1)/subjects)
	for name, c := range map[string]struct{ got, want Interval }{
		"eer":   {got.EERInterval, Interval{eers[draws/40], eers[draws-1-draws/40]}},
		"tpr":   {got.TPRInterval, Interval{tprs[draws/40], tprs[draws-1-draws/40]}},
		"rank1": {got.Rank1Interval, Interval{got.Rank1 - margin, got.Rank1 + margin}},
	} {
		t.Log(name, c.got, c.want)
		if slack := 0.15 * (c.want[1] - c.want[0]); math.Abs(c.got[0]-c.want[0]) > slack || math.Abs(c.got[1]-c.want[1]) > slack {
			t.Errorf("%s: got %v, want about %v", name, c.got, c.want)
		}
	}
}

func TestMeasureRefusesBadVectors(t *testing.T) {
	for name, probes := range map[string][][]float32{
		"too few":  {{1}},
		"ragged":   {{1}, {1, 2}},
		"empty":    {{1}, {}},
		"nan":      {{1}, {float32(math.NaN())}},
		"overflow": {{1}, {1e30}},
	} {
		if _, err := Measure(t.Context(), [][]float32{{1}, {2}}, probes, nil); err == nil {
			t.Errorf("%s: no error", name)
		}
	}
	if _, err := Measure(t.Context(), nil, nil, nil); err == nil {
		t.Error("no subjects: no error")
	}
}

func TestMeasureReportsProgressAndStops(t *testing.T) {
	profiles, probes := noisyPairs(rand.New(rand.NewPCG(5, 6)), 300, 4, 10, 1)
	var reports []int
	_, err := Measure(t.Context(), profiles, probes, func(done, total int) { reports = append(reports, done-total) })
	if err != nil || len(reports) < 2 || !slices.IsSorted(reports) || reports[len(reports)-1] != 0 {
		t.Errorf("got reports %v and error %v", reports, err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if _, err := Measure(ctx, profiles, probes, func(int, int) { cancel() }); !errors.Is(err, context.Canceled) {
		t.Errorf("got error %v after cancelling", err)
	}
}

func BenchmarkMeasure(b *testing.B) {
	for _, subjects := range []int{2210, 20_000} {
		b.Run(fmt.Sprint(subjects), func(b *testing.B) {
			profiles, probes := noisyPairs(rand.New(rand.NewPCG(1, 2)), subjects, 128, 100, 1.2)
			b.ReportAllocs()
			for b.Loop() {
				if _, err := Measure(b.Context(), profiles, probes, nil); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
