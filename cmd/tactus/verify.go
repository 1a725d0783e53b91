package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/evidence/pointer"
	"github.com/tactus-auth/tactus/internal/table"
)

const noPointerFit = "pointer events are not judged until a store has a fit for them; enrol people's mice and run tactus fit"

type verifyCmd struct {
	files
	accountFlag
}

func (c *verifyCmd) Run(ctx context.Context, a *app) error {
	samples, err := c.keyless(a.out, false)
	if err != nil {
		return err
	}
	return a.withEngine(ctx, false, func(engine *tactus.Engine) error {
		if slices.ContainsFunc(samples, hasMouse) && !engine.Judges(pointer.Name) {
			a.out.note(noPointerFit)
		}
		allMatch := true
		a.out.columns(append([]string{"sample", "account"}, resultColumns...)...)
		err := eachSample(a.out, samples, func(s table.Sample) (tactus.Result, error) {
			return engine.VerifySample(ctx, sampleOf(c.of(s), s))
		}, func(from source, r tactus.Result) {
			allMatch = allMatch && r.Verdict == tactus.Match
			a.out.record(struct {
				tactus.Result
				source
			}{r, from}, append([]any{from, r.Account}, resultCells(r)...)...)
		})
		if err == nil && !allMatch {
			return errNoMatch
		}
		return err
	})
}

type compareCmd struct {
	A string `arg:"" help:"A file with one sample."`
	B string `arg:"" help:"Another."`
	inputFlags
}

func (c *compareCmd) Validate() error { return checkStdin(c.A, c.B) }

func (c *compareCmd) Run(ctx context.Context, a *app) error {
	var pair [2]table.Sample
	for i, path := range []string{c.A, c.B} {
		samples, err := c.readAny(a.out, path)
		if err != nil {
			return err
		}
		if len(samples) != 1 {
			return fmt.Errorf("%s holds %d samples, and compare takes one from each file; for many, use enroll and verify", path, len(samples))
		}
		pair[i] = samples[0]
	}
	// Both files' offsets must be from the same centres, but those need not be the true ones.
	keys := table.InferKeys(pair[:])
	pair[0].Timeline, pair[1].Timeline = keys.Keyless(pair[0], true), keys.Keyless(pair[1], true)
	r, err := a.compare(ctx, pair[0], pair[1])
	if err != nil {
		return err
	}
	a.out.columns(resultColumns...)
	a.out.record(r, resultCells(r)...)
	return nil
}

// compare opens the store only for pointer events, which take its fit.
func (a *app) compare(ctx context.Context, first, second table.Sample) (r tactus.Result, _ error) {
	if hasMouse(first) && hasMouse(second) {
		fitted := false
		err := a.withEngine(ctx, false, func(engine *tactus.Engine) (err error) {
			if fitted = engine.Judges(pointer.Name); fitted {
				r, err = engine.CompareSamples(sampleOf("", first), sampleOf("", second))
			}
			return err
		})
		if fitted || err != nil && !errors.Is(err, tactus.ErrNoStore) {
			return r, err
		}
		a.out.note(noPointerFit)
	}
	m, err := a.loadModel()
	if err != nil {
		return r, err
	}
	return m.CompareSamples(sampleOf("", first), sampleOf("", second))
}

var resultColumns = []string{"verdict", "person", "device", "keystrokes", "evidence", "reasons"}

func resultCells(r tactus.Result) []any {
	var parts []string
	for _, channel := range slices.Sorted(maps.Keys(r.Evidence)) {
		parts = append(parts, fmt.Sprintf("%s %+.1f", channel, r.Evidence[channel].Score))
	}
	return []any{scored(r.Verdict, r.Score), scored(r.Person.Verdict, r.Person.Score), scored(r.Device.Verdict, r.Device.Score),
		r.Keystrokes, cmp.Or(strings.Join(parts, ", "), "-"), reasonsCell(r.Reasons)}
}

func reasonsCell(reasons []tactus.Reason) string {
	codes := make([]string, len(reasons))
	for i, reason := range reasons {
		codes[i] = string(reason)
	}
	return cmp.Or(strings.Join(codes, ", "), "-")
}

func scored(verdict tactus.Verdict, score float64) string {
	if verdict == tactus.Insufficient || verdict == tactus.Learning {
		return string(verdict)
	}
	return fmt.Sprintf("%s (%+.1f)", verdict, score)
}
