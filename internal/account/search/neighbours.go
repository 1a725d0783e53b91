package search

import (
	"context"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/tactus-auth/tactus/internal/decide/duplicates"
	"github.com/tactus-auth/tactus/internal/lib/kernel"
)

// Neighbours returns the top nearest others of every account that has a vector. The work
// grows with the square of their number, so it leaves half of the cores to other calls.
func (x *Index) Neighbours(ctx context.Context, top int) (map[string][]duplicates.Neighbour, error) {
	v := x.vectors
	if err := v.catchUp(ctx); err != nil {
		return nil, err
	}
	var mu sync.Mutex
	var work errgroup.Group
	work.SetLimit(max(runtime.GOMAXPROCS(0)/2, 1))
	nearest := map[string][]duplicates.Neighbour{}
	for ids := range slices.Chunk(v.index.IDs(), kernel.MaxQueries) {
		work.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			found := v.index.Neighbours(ids, top)
			mu.Lock()
			defer mu.Unlock()
			for name, hits := range found {
				neighbours := make([]duplicates.Neighbour, len(hits))
				for j, hit := range hits {
					neighbours[j] = duplicates.Neighbour{Account: hit.Key, Distance: 1 - float64(hit.Score)}
				}
				nearest[name] = neighbours
			}
			return nil
		})
	}
	return nearest, work.Wait()
}

// Existing returns the names of the accounts that have a vector now.
func (x *Index) Existing(ctx context.Context) (map[string]bool, error) {
	err := x.vectors.catchUp(ctx)
	return x.vectors.index.Keys(), err
}
