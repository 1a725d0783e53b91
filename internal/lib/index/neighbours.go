package index

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tactus-auth/tactus/internal/lib/kernel"
)

// IDs returns them all, in no order.
func (x *Index) IDs() []int64 {
	x.mu.RLock()
	defer x.mu.RUnlock()
	return slices.Collect(maps.Keys(x.first))
}

// Keys returns the set of them all.
func (x *Index) Keys() map[string]bool {
	x.mu.RLock()
	defer x.mu.RUnlock()
	keys := make(map[string]bool, len(x.first))
	for _, slot := range x.first {
		keys[x.keys[slot]] = true
	}
	return keys
}

// Neighbours returns, by the keys of some IDs, the top others that lie nearest to any of
// their vectors, best first. It uses one core, and is quickest for [kernel.MaxQueries] vectors.
func (x *Index) Neighbours(ids []int64, top int) map[string][]Hit {
	x.mu.RLock()
	defer x.mu.RUnlock()
	var queries [][]float32
	var askers []string
	for _, id := range ids {
		for slot := range x.slots(id) {
			bank, within := x.locate(slot)
			queries, askers = append(queries, bank.Vector(within, make([]float32, x.dim))), append(askers, x.keys[slot])
		}
	}
	var found [][]Hit
	for group := range slices.Chunk(queries, kernel.MaxQueries) {
		found = append(found, x.searchGroup(group, top+1, oneWorker)...)
	}
	neighbours := map[string][]Hit{}
	for q, key := range askers {
		neighbours[key] = append(neighbours[key], found[q]...)
	}
	for key, hits := range neighbours {
		slices.SortStableFunc(hits, func(a, b Hit) int { return cmp.Compare(b.Score, a.Score) })
		seen := map[string]bool{key: true}
		hits = slices.DeleteFunc(hits, func(h Hit) bool {
			repeated := seen[h.Key]
			seen[h.Key] = true
			return repeated
		})
		neighbours[key] = hits[:min(top, len(hits))]
	}
	return neighbours
}

func oneWorker(n int, newWorker func() func(int)) {
	work := newWorker()
	for i := range n {
		work(i)
	}
}
