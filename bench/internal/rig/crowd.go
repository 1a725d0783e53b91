// Package rig holds what the benchmarks of the whole service share: a simulated
// crowd, stores of it, and a server in a process of its own.
package rig

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sort"
	"time"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/client"
	"github.com/tactus-auth/tactus/internal/lib/parallel"
	"github.com/tactus-auth/tactus/internal/simulate"
	"github.com/tactus-auth/tactus/timeline"
)

// Crowd is everyone who is enrolled. Session zero is the one that enrols them.
var Crowd = simulate.Population{Seed: 1}

// Name returns a subject's account.
func Name(subject int) string { return fmt.Sprint("typist-", subject) }

// Fill enrols the first subjects of the crowd in order, from where it last stopped.
func (s Store) Fill(ctx context.Context, subjects, keystrokes int) error {
	const perTransaction = 2000
	engine, err := s.Open(ctx)
	if err != nil {
		return err
	}
	first := sort.Search(subjects, func(subject int) bool {
		_, lookup := engine.Account(ctx, Name(subject))
		if !errors.Is(lookup, tactus.ErrNotFound) {
			err = errors.Join(err, lookup)
		}
		return lookup != nil
	})
	for ; first < subjects && err == nil; first += perTransaction {
		samples := make([]tactus.Sample, min(perTransaction, subjects-first))
		parallel.For(len(samples), func(i int) {
			samples[i] = tactus.Sample{Account: Name(first + i), Typing: Crowd.Session(first+i, 0, keystrokes)}
		})
		_, err = engine.EnrollAll(ctx, samples)
	}
	return errors.Join(err, engine.Close())
}

// Pairs returns keystrokes as the client takes them.
func Pairs(keys []timeline.Keystroke) []client.Keystroke {
	pairs := make([]client.Keystroke, len(keys))
	for i, k := range keys {
		pairs[i] = client.Keystroke{k.Press, k.Release}
	}
	return pairs
}

// Quantile sorts latencies, and returns the one that a share of them lie below.
func Quantile(latencies []time.Duration, share float64) time.Duration {
	slices.Sort(latencies)
	return latencies[int(share*float64(len(latencies)-1))].Round(time.Microsecond)
}
