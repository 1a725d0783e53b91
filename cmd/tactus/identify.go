package main

import (
	"context"
	"fmt"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/table"
)

type identifyCmd struct {
	files
	Top int `default:"5" placeholder:"N" help:"How many candidates to list (default: ${default})."`
}

func (c *identifyCmd) Validate() error {
	if c.Top < 1 || c.Top > tactus.MaxCandidates {
		return fmt.Errorf("--top must be from 1 to %d", tactus.MaxCandidates)
	}
	return nil
}

// noFit explains each verdict of an identification that names nobody.
var noFit = map[tactus.Verdict]string{
	tactus.Uncertain:    "no account fits well enough",
	tactus.Mismatch:     "no account fits",
	tactus.Insufficient: "too little usable typing",
	tactus.Learning:     "no account can be judged against yet",
}

func (c *identifyCmd) Run(ctx context.Context, a *app) error {
	samples, err := c.keyless(a.out, true)
	if err != nil {
		return err
	}
	return a.withEngine(ctx, false, func(engine *tactus.Engine) error {
		a.out.columns("sample", "answer", "candidate", "score")
		return eachSample(a.out, samples, func(s table.Sample) (tactus.Identification, error) {
			return engine.Identify(ctx, s.Timeline, c.Top)
		}, func(from source, found tactus.Identification) {
			if a.out.object(struct {
				source
				tactus.Identification
			}{from, found}) {
				return
			}
			sample, answer := from.String(), found.Account+noFit[found.Verdict]
			if len(found.Candidates) == 0 {
				a.out.row(sample, answer, "-", "-")
			}
			for _, candidate := range found.Candidates {
				a.out.row(sample, answer, candidate.Account, fmt.Sprintf("%+.1f", candidate.Score))
				sample, answer = "", ""
			}
		})
	})
}
