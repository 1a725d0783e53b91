package index

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tactus-auth/tactus/internal/lib/kernel"
)

// Keys returns all the keys, in no order.
func (x *Index) Keys() []string {
	x.mu.RLock()
	defer x.mu.RUnlock()
	return slices.Collect(maps.Keys(x.slots))
}

// Has reports whether a key is present.
func (x *Index) Has(key string) bool {
	x.mu.RLock()
	defer x.mu.RUnlock()
	return len(x.slots[key]) > 0
}

// Neighbours returns for each of some keys the top others that lie nearest to any of its
// vectors, best first. It uses one core, and is quickest for [kernel.MaxQueries] vectors.
func (x *Index) Neighbours(keys []string, top int) [][]Hit {
	x.mu.RLock()
	defer x.mu.RUnlock()
	var queries [][]float32
	var askers []int
	for i, key := range keys {
		for _, slot := range x.slots[key] {
			bank, within := x.locate(slot)
			queries, askers = append(queries, bank.Vector(within)), append(askers, i)
		}
	}
	var found [][]Hit
	for group := range slices.Chunk(queries, kernel.MaxQueries) {
		found = append(found, x.searchGroup(group, top+1, oneWorker)...)
	}
	neighbours := make([][]Hit, len(keys))
	for q, i := range askers {
		neighbours[i] = append(neighbours[i], found[q]...)
	}
	for i, hits := range neighbours {
		slices.SortStableFunc(hits, func(a, b Hit) int { return cmp.Compare(b.Score, a.Score) })
		seen := map[string]bool{keys[i]: true}
		hits = slices.DeleteFunc(hits, func(h Hit) bool {
			repeated := seen[h.Key]
			seen[h.Key] = true
			return repeated
		})
		neighbours[i] = hits[:min(top, len(hits))]
	}
	return neighbours
}

func oneWorker(n int, newWorker func() func(int)) {
	work := newWorker()
	for i := range n {
		work(i)
	}
}
