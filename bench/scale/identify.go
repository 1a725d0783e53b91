//go:build unix

package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/bench/internal/meter"
	"github.com/tactus-auth/tactus/bench/internal/rig"
	"github.com/tactus-auth/tactus/internal/admin"
)

// candidates is as many as the command line and the service return by default.
const candidates = 5

func measureIdentify(ctx context.Context, store rig.Store, probes []probe) (err error) {
	engine, err := store.Open(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, engine.Close()) }()
	if err := measureFirstCall("Engine.Identify", len(probes), func(i int) error {
		found, err := engine.Identify(ctx, probes[i].typing, candidates)
		probes[i].found = found
		return err
	}); err != nil {
		return err
	}
	const searches, perPage = 20, 50
	if err := measureFirstCall("search by name", searches, func(i int) error {
		_, err := admin.Of(engine).Accounts.Search.Find(ctx, fmt.Sprint(i), "", perPage)
		return err
	}); err != nil {
		return err
	}

	report := func(what string, holds func(probe) bool) {
		n := 0
		for _, p := range probes {
			if len(p.found.Candidates) > 0 && holds(p) {
				n++
			}
		}
		fmt.Printf("%4d of %d: %s\n", n, len(probes), what)
	}
	report("the first hit is the owner", func(p probe) bool { return p.found.Candidates[0].Account == p.owner })
	report("the owner is a candidate", func(p probe) bool {
		return slices.ContainsFunc(p.found.Candidates, func(c tactus.Candidate) bool { return c.Account == p.owner })
	})
	report("the owner is named", func(p probe) bool { return p.found.Account == p.owner })
	report("someone else is named", func(p probe) bool { return p.found.Account != "" && p.found.Account != p.owner })
	return nil
}

// measureFirstCall reports on a call that may fill memory first, and then on the other n-1.
func measureFirstCall(name string, n int, call func(i int) error) error {
	before, start := meter.LiveBytes(), time.Now()
	if err := call(0); err != nil {
		return err
	}
	first, kept := time.Since(start), meter.LiveBytes()-before
	took := make([]time.Duration, n-1)
	for i := range took {
		start := time.Now()
		if err := call(1 + i); err != nil {
			return err
		}
		took[i] = time.Since(start)
	}
	fmt.Printf("%-24s %-25s %-25s the first call takes %v and keeps %.0f MB\n", name, "", summary(took), first.Round(time.Millisecond), kept/1e6)
	return nil
}
