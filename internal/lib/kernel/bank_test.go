package kernel

import (
	"math"
	"slices"
	"testing"
)

func TestBankScoresAreWithinTheirLosses(t *testing.T) {
	atEveryLevel(t, func(t *testing.T) {
		rng := seeded()
		for _, dim := range []int{1, 7, 50, 256} {
			bank, vectors := NewBank(dim), map[int][]float32{}
			for _, slot := range append(rng.Perm(BankSize)[:100], 0, BankSize-1) {
				direction := Direction(normals(rng, dim))
				vectors[slot] = Unit(direction)
				bank.Set(slot, direction)
			}
			queries := make([][]float32, 9)
			for r := range queries {
				queries[r] = guarded(t, normals(rng, dim))
			}
			q, found := NewQueries(dim, queries), 0
			q.Floors[8] = float32(math.Inf(1))
			bank.Scan(q, func(r, slot int, coarse float32) {
				found++
				query, v := queries[r], vectors[slot]
				want := float64(dotGo(query, v))
				bound := q.Losses[r]
				if !near(coarse, want, float64(bound)+1e-5) {
					t.Fatalf("dimension %d: coarse score %g, want %g ± %g", dim, coarse, want, bound)
				}
				if fine := bank.Score(slot, query); !near(fine, want, 1e-5) {
					t.Fatalf("dimension %d: fine score %g, want %g", dim, fine, want)
				}
			})
			if want := 8 * len(vectors); found != want {
				t.Fatalf("dimension %d: found %d, want %d", dim, found, want)
			}
		}
	})
}

func TestClearLeavesNoBytes(t *testing.T) {
	atEveryLevel(t, func(t *testing.T) {
		const dim = 50
		rng := seeded()
		got, want := NewBank(dim), NewBank(dim)
		for slot := range 200 {
			v := Direction(normals(rng, dim))
			got.Set(slot, v)
			if slot%3 == 0 {
				want.Set(slot, v)
			}
		}
		for slot := range 200 {
			if slot%3 != 0 {
				got.Clear(slot)
			}
		}
		same := func(a, b float32) bool { return math.Float32bits(a) == math.Float32bits(b) }
		if !slices.Equal(got.columns.panels, want.columns.panels) ||
			!slices.Equal(got.columns.centre, want.columns.centre) || !slices.EqualFunc(got.columns.steps, want.columns.steps, same) {
			t.Error("the bank differs from one that never held the cleared vectors")
		}
	})
}
