//go:build unix

package main

import (
	"fmt"
	"strconv"

	"github.com/tactus-auth/tactus/bench/internal/meter"
	"github.com/tactus-auth/tactus/internal/lib/index"
	"github.com/tactus-auth/tactus/internal/lib/kernel"
	"github.com/tactus-auth/tactus/internal/lib/parallel"
	"github.com/tactus-auth/tactus/internal/model"
	"github.com/tactus-auth/tactus/internal/simulate"
)

// search times the index, on simulated typists and their later typing.
func (b *bench) search() error {
	const profileCount, queryCount, singles, top = 100_000, 2000, 50, 10
	m, err := model.Load(model.DefaultName)
	if err != nil {
		return err
	}
	embed := func(typists, session int) [][]float32 {
		vectors := make([][]float32, typists)
		parallel.For(typists, func(i int) {
			vectors[i] = m.Embed(simulate.Population{Seed: 1}.Session(i, session, sampleLength)).Both
		})
		return vectors
	}
	profiles, queries := embed(profileCount, 0), embed(queryCount, 1)

	before := meter.LiveBytes()
	x := index.New(len(profiles[0]))
	for i, profile := range profiles {
		direction := kernel.Direction(profile)
		copy(profile, kernel.Unit(direction)) // so that the peer searches the same vectors
		if err := x.Set(int64(i), strconv.Itoa(i), direction); err != nil {
			return err
		}
	}
	size, input := meter.LiveBytes()-before, meter.Count(profileCount, "profiles")

	var firstHits []string
	for _, hits := range x.SearchBatch(queries, top) {
		firstHits = append(firstHits, hits[0].Key)
	}
	tensors := model.Weights{"profiles": matrix(profiles), "queries": matrix(queries)}
	if err := b.share("search", tensors, map[string]any{"top": top, "singles": singles, "first_hits": firstHits}); err != nil {
		return err
	}
	batch := perItem(1, func(int) { x.SearchBatch(queries, top) })
	return b.compare(comparison{
		name: fmt.Sprint("Search for the top ", top), input: input,
		ours:  perItem(singles, func(i int) { x.Search(queries[i], top) }),
		peers: []string{"search"}, bytes: size,
	}, comparison{
		name: "The same, for each of " + meter.Count(queryCount, "at once"), input: input,
		ours: func() (float64, error) {
			seconds, err := batch()
			return seconds / queryCount, err
		},
		peers: []string{"search_batch"},
	})
}
