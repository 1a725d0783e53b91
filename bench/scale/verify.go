package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/tactus-auth/tactus/bench/internal/rig"
	"github.com/tactus-auth/tactus/internal/table"
)

// A verifier returns how long one verification took.
type verifier func(probe) (time.Duration, error)

// A way opens a store for verifying, until stop is called.
type way func(context.Context, rig.Store) (_ verifier, stop func() error, _ error)

func measureVerify(ctx context.Context, o options, rng *rand.Rand, small rig.Store) (err error) {
	dir, err := os.MkdirTemp("", "tactus-bench-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	program := filepath.Join(dir, "tactus.exe")
	if output, err := exec.CommandContext(ctx, "go", "build", "-o", program, "github.com/tactus-auth/tactus/cmd/tactus").CombinedOutput(); err != nil {
		return fmt.Errorf("building tactus: %w\n%s", err, output)
	}

	fmt.Printf("%-24s %-25s %-25s %s\n", "median and p99", "among a thousand", "among all", "ratio of medians")
	for _, m := range []struct {
		name   string
		open   way
		probes int
	}{
		{"Engine.Verify", throughLibrary, o.probes},
		{"verify over HTTP", overHTTP, o.probes},
		{"cold tactus verify", byCommand(program), max(o.probes/10, 1)},
	} {
		n := min(m.probes, smallAccounts, o.accounts)
		probes := [2][]probe{draw(rng, smallAccounts, n, o.keys), draw(rng, o.accounts, n, o.keys)}
		took, err := interleave(ctx, m.open, [2]rig.Store{small, o.large}, probes)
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
func interleave(ctx context.Context, open way, stores [2]rig.Store, probes [2][]probe) (took [2][]time.Duration, err error) {
	var verifiers [2]verifier
	var stops []func() error
	defer func() {
		for _, stop := range stops {
			err = errors.Join(err, stop())
		}
	}()
	for i, store := range stores {
		verify, stop, err := open(ctx, store)
		if err != nil {
			return took, err
		}
		verifiers[i], stops = verify, append(stops, stop)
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

func throughLibrary(ctx context.Context, store rig.Store) (verifier, func() error, error) {
	engine, err := store.Open(ctx)
	return func(p probe) (time.Duration, error) {
		start := time.Now()
		_, err := engine.Verify(ctx, p.owner, p.typing)
		return time.Since(start), err
	}, engine.Close, err
}

// overHTTP includes looking for a replay, and storing the typing's sketch.
func overHTTP(ctx context.Context, store rig.Store) (verifier, func() error, error) {
	server, err := store.Serve(ctx, "")
	return func(p probe) (time.Duration, error) {
		keys, start := rig.Pairs(p.keys()), time.Now()
		_, err := server.Verify(ctx, p.owner, keys)
		return time.Since(start), err
	}, server.Stop, err
}

func byCommand(program string) way {
	const noMatch = 1
	file := filepath.Join(filepath.Dir(program), "sample.csv")
	return func(ctx context.Context, store rig.Store) (verifier, func() error, error) {
		return func(p probe) (time.Duration, error) {
			sample := table.Sample{Subject: p.owner, Session: "1"}
			sample.SetKeyless(p.typing)
			if err := table.WriteFile(file, slices.Values([]table.Sample{sample})); err != nil {
				return 0, err
			}
			command := exec.CommandContext(ctx, program, "verify", file)
			command.Env = []string{"TACTUS_ENCRYPTION_KEY=" + store.Key, "TACTUS_DATA=" + store.Dir}
			if store.Database != "" {
				command.Env[1] = "TACTUS_DATABASE=" + store.Database
			}
			start := time.Now()
			output, err := command.CombinedOutput()
			if err != nil && command.ProcessState.ExitCode() != noMatch {
				return 0, fmt.Errorf("%w: %s", err, output)
			}
			return time.Since(start), nil
		}, func() error { return nil }, nil
	}
}
