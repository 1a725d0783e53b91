package index

import (
	"maps"
	"slices"
	"strconv"
	"testing"
)

func TestNeighboursAgreeWithASlowSearch(t *testing.T) {
	const dim, top = 64, 5
	rng, x, all := seeded(), New(dim), accounts{}
	for i := range 700 {
		key := strconv.Itoa(i)
		for range 1 + i%2 {
			all[key] = append(all[key], unit(rng, dim))
		}
		set(t, x, key, all[key]...)
	}
	found := x.Neighbours(append(x.IDs()[:150], idOf("missing")), top)
	if len(found) != 150 || len(x.Keys()) != len(all) {
		t.Errorf("%d of %d keys have neighbours", len(found), len(x.Keys()))
	}
	for key, hits := range found {
		best := map[string]float32{}
		for other := range all {
			for _, v := range all[key] {
				best[other] = max(best[other], all.score(other, v))
			}
		}
		delete(best, key)
		scores := slices.Sorted(maps.Values(best))
		if len(hits) != min(top, len(best)) {
			t.Fatalf("%s has the neighbours %v", key, hits)
		}
		for rank, hit := range hits {
			if want := scores[len(scores)-1-rank]; max(want-hit.Score, hit.Score-want, hit.Score-best[hit.Key]) > 1e-4 {
				t.Errorf("neighbour %d of %s is %v, want a score of %v", rank, key, hit, want)
			}
		}
	}
}
