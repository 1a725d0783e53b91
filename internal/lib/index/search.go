package index

import (
	"slices"

	"github.com/tactus-auth/tactus/internal/lib/kernel"
	"github.com/tactus-auth/tactus/internal/lib/parallel"
)

// floatError is more than float32 arithmetic adds to the error of a score.
const floatError = 1e-6

// A Hit is a key and the inner product of the query with its nearest vector.
type Hit struct {
	Key   string
	Score float32
}

// Search returns the top keys nearest to query, best first. It panics if query
// is not of the index's dimension.
func (x *Index) Search(query []float32, top int) []Hit {
	return x.SearchBatch([][]float32{query}, top)[0]
}

// SearchBatch returns what Search would for each query. It is several times
// quicker, because many queries share each pass through memory.
func (x *Index) SearchBatch(queries [][]float32, top int) [][]Hit {
	if top <= 0 {
		return make([][]Hit, len(queries))
	}
	x.mu.RLock()
	defer x.mu.RUnlock()
	hits := make([][]Hit, 0, len(queries))
	for group := range slices.Chunk(queries, kernel.MaxQueries) {
		// One core cannot use all the memory's bandwidth.
		hits = append(hits, x.searchGroup(group, top, parallel.Workers)...)
	}
	return hits
}

// searchGroup shares the banks among some workers. Each keeps its own shortlists,
// which are then merged. The caller holds the lock.
func (x *Index) searchGroup(queries [][]float32, top int, workers func(n int, newWorker func() func(int))) [][]Hit {
	var byCore [][]shortlist
	workers(len(x.banks), func() func(int) {
		rounded, lists := kernel.NewQueries(x.dim, queries), make([]shortlist, len(queries))
		for q, loss := range rounded.Losses {
			// By Cauchy-Schwarz, no score is wrong by more than the query is.
			lists[q] = shortlist{index: x, query: queries[q], top: top, margin: loss + floatError, floor: &rounded.Floors[q]}
		}
		byCore = append(byCore, lists)
		return func(b int) {
			x.banks[b].Scan(rounded, func(q, within int, score float32) {
				lists[q].add(candidate{int32(b*kernel.BankSize + within), score})
			})
		}
	})

	hits := make([][]Hit, len(queries))
	for q, merged := range byCore[0] {
		for _, lists := range byCore[1:] {
			merged.candidates = append(merged.candidates, lists[q].candidates...)
		}
		hits[q] = merged.rank()
	}
	return hits
}
