package main

import (
	"context"
	"fmt"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/table"
)

// accountFlag chooses the account that a sample is about.
type accountFlag struct {
	// A pointer, so that a script's empty variable is an error and not the default.
	Account *string `placeholder:"NAME" help:"The account; by default, each sample's subject."`
}

func (f accountFlag) of(s table.Sample) string {
	if f.Account != nil {
		return *f.Account
	}
	return s.Subject
}

type enrollCmd struct {
	files
	accountFlag
}

func (c *enrollCmd) Run(ctx context.Context, a *app) error {
	samples, err := c.keyless(a.out, false)
	if err != nil {
		return err
	}
	m, err := a.loadModel()
	if err != nil {
		return err
	}
	var (
		sources []source
		usable  []tactus.Sample
	)
	leftOut := eachSample(a.out, samples, func(s table.Sample) (tactus.Sample, error) {
		sample := sampleOf(c.of(s), s)
		return sample, m.CheckSample(sample)
	}, func(from source, s tactus.Sample) {
		sources, usable = append(sources, from), append(usable, s)
	})
	if len(usable) == 0 {
		return leftOut
	}

	return a.withEngine(ctx, true, func(engine *tactus.Engine) error {
		enrolled, err := engine.EnrollAll(ctx, usable)
		if err != nil {
			return err
		}
		a.out.columns("account", "sample", "keystrokes", "device", "profile")
		for i, e := range enrolled {
			a.out.record(struct {
				tactus.Enrollment
				source
			}{e, sources[i]}, e.Account, sources[i], e.Keystrokes, e.Device, readiness(e.Ready))
		}
		return leftOut
	})
}

func readiness(ready bool) string {
	if ready {
		return "ready"
	}
	return fmt.Sprintf("learning (needs %d keystrokes, %d entries of a field, or %d pointer events and a fit)", tactus.MinProfile, tactus.MinEntries, tactus.MinPointerEvents)
}
