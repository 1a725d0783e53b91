package main

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/table"
)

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

func (c *compareCmd) Run(a *app) error {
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
	m, err := a.loadModel()
	if err != nil {
		return err
	}
	// Both files' offsets must be from the same centres, but those need not be the true ones.
	keys := table.InferKeys(pair[:])
	pair[0].Timeline, pair[1].Timeline = keys.Keyless(pair[0], true), keys.Keyless(pair[1], true)
	r, err := m.CompareSamples(sampleOf("", pair[0]), sampleOf("", pair[1]))
	if err != nil {
		return err
	}
	a.out.columns(resultColumns...)
	a.out.record(r, resultCells(r)...)
	return nil
}

var resultColumns = []string{"verdict", "person", "device", "keystrokes", "reasons"}

func resultCells(r tactus.Result) []any {
	return []any{scored(r.Verdict, r.Score), scored(r.Person.Verdict, r.Person.Score), scored(r.Device.Verdict, r.Device.Score),
		r.Keystrokes, reasonsCell(r.Reasons)}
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
