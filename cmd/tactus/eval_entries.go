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

func (c *evalCmd) measureEntries(ctx context.Context, a *app, samples []table.Sample) (measurement, error) {
	const usualEntries = 5
	enroll, progress := c.split(usualEntries, 1).Enroll, a.out.progress("evaluating")
	switch {
	case c.Probe != nil || c.ProbeFrom != string(eval.Next):
		return nil, errors.New("entries are judged one at a time; leave out --probe and --probe-from")
	case c.Protocol == benchmarkProtocol && c.Enroll != nil:
		return nil, errors.New("the benchmark fixes which entries enrol; leave out --enroll")
	case c.Protocol == benchmarkProtocol:
		return eval.MeasureBenchmark(ctx, samples, progress)
	case enroll < tactus.MinEntries:
		return nil, fmt.Errorf("--enroll must be at least %d entries", tactus.MinEntries)
	}
	return eval.MeasureEntries(ctx, samples, enroll, progress)
}
