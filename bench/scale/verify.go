//go:build unix

package main

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/tactus-auth/tactus/bench/internal/meter"
	"github.com/tactus-auth/tactus/bench/internal/rig"
	"github.com/tactus-auth/tactus/internal/table"
)

// A verifier returns how long one verification took.
type verifier func(probe) (time.Duration, error)

// A way opens a store for verifying, until stop is called.
type way func(context.Context, meter.Program, rig.Store) (_ verifier, stop func(), _ error)

func measureVerify(ctx context.Context, o options, program meter.Program, rng *rand.Rand, small rig.Store) error {
	fmt.Printf("%-24s %-25s %-25s %s\n", "median and p99", "among a thousand", "among all", "ratio of medians")
	for _, m := range []struct {
		name   string
		open   way
		probes int
	}{
		{"Engine.Verify", throughLibrary, o.probes},
		{"verify over HTTP", overHTTP, o.probes},
		{"cold tactus verify", byCommand, max(o.probes/10, 1)},
	} {
		n := min(m.probes, smallAccounts, o.accounts)
		probes := [2][]probe{draw(rng, smallAccounts, n, o.keys), draw(rng, o.accounts, n, o.keys)}
		took, err := interleave(ctx, program, m.open, [2]rig.Store{small, o.large}, probes)
		if err != nil {
			return fmt.Errorf("%s: %w", m.name, err)
		}
		ratio := float64(rig.Quantile(took[1], 0.5)) / float64(rig.Quantile(took[0], 0.5))
		fmt.Printf("%-24s %-25s %-25s %.2f\n", m.name, summary(took[0]), summary(took[1]), ratio)
	}
	return nil
}

func summary(latencies []time.Duration) string {
	return fmt.Sprintf("%.3f and %.3f ms", rig.Quantile(latencies, 0.5).Seconds()*1000, rig.Quantile(latencies, 0.99).Seconds()*1000)
}

// interleave alternates between the stores, so that the machine's noise falls on both.
func interleave(ctx context.Context, program meter.Program, open way, stores [2]rig.Store, probes [2][]probe) (took [2][]time.Duration, _ error) {
	var verifiers [2]verifier
	for i, store := range stores {
		verify, stop, err := open(ctx, program, store)
		if err != nil {
			return took, err
		}
		defer stop()
		verifiers[i] = verify
	}
	for n := range probes[0] {
		for i, verify := range verifiers {
			d, err := verify(probes[i][n])
			if err != nil {
				return took, err
			}
			took[i] = append(took[i], d)
		}
	}
	return took, nil
}

func throughLibrary(ctx context.Context, _ meter.Program, store rig.Store) (verifier, func(), error) {
	engine, err := store.Open(ctx)
	return func(p probe) (time.Duration, error) {
		start := time.Now()
		_, err := engine.Verify(ctx, p.owner, p.typing)
		return time.Since(start), err
	}, func() { _ = engine.Close() }, err // it has only read
}

// overHTTP includes looking for a replay, and storing the typing's sketch.
func overHTTP(ctx context.Context, program meter.Program, store rig.Store) (verifier, func(), error) {
	server, err := store.Serve(program)
	return func(p probe) (time.Duration, error) {
		keys, start := rig.Pairs(p.keys()), time.Now()
		_, err := server.Verify(ctx, p.owner, keys)
		return time.Since(start), err
	}, server.Stop, err
}

func byCommand(ctx context.Context, program meter.Program, store rig.Store) (verifier, func(), error) {
	file := program.Path("sample.csv")
	return func(p probe) (time.Duration, error) {
		sample := table.Sample{Subject: p.owner, Session: "1"}
		sample.SetKeyless(p.typing)
		if err := cmp.Or(ctx.Err(), table.WriteFile(file, slices.Values([]table.Sample{sample}))); err != nil {
			return 0, err
		}
		command, start := program.Command(store.Variables(), "verify", file), time.Now()
		err := meter.Run(command)
		return time.Since(start), err
	}, func() {}, nil
}
