package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/research/eval"
	"github.com/tactus-auth/tactus/internal/table"
)

const entriesProtocol, benchmarkProtocol = "entries", "killourhy-maxion"

// measuresEntries reports whether the protocol is one for entries, as it is by default
// for files that have no other keystrokes.
func (c *evalCmd) measuresEntries(samples []table.Sample) bool {
	hasTyping := slices.ContainsFunc(samples, func(s table.Sample) bool { return s.Timeline.Len() > 0 })
	hasEntries := slices.ContainsFunc(samples, func(s table.Sample) bool { return len(s.Entries) > 0 })
	return c.Protocol == entriesProtocol || c.Protocol == benchmarkProtocol || c.Protocol != "takeover" && hasEntries && !hasTyping
}

func (c *evalCmd) entriesProtocol(a *app) (protocol, error) {
	const usualEntries = 5
	enroll := c.split(usualEntries, 1).Enroll
	switch {
	case c.Probe != nil || c.ProbeFrom != string(eval.Next) || c.Sweep != nil:
		return nil, errors.New("entries are judged one at a time; leave out --probe, --probe-from and --sweep")
	case c.Protocol == benchmarkProtocol && c.Enroll != nil:
		return nil, errors.New("the benchmark fixes which entries enrol; leave out --enroll")
	case enroll < tactus.MinEntries:
		return nil, fmt.Errorf("--enroll must be at least %d entries", tactus.MinEntries)
	}
	return func(ctx context.Context, samples []table.Sample) (eval.Measurement, error) {
		progress := a.out.progress("evaluating")
		if c.Protocol == benchmarkProtocol {
			return eval.MeasureBenchmark(ctx, samples, progress)
		}
		entries, err := eval.MeasureEntries(ctx, samples, enroll, progress)
		if err != nil || !c.Baseline {
			return entries, err
		}
		return entries.WithBaseline(ctx)
	}, nil
}
