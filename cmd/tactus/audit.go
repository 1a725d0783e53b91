package main

import (
	"context"
	"errors"

	"github.com/tactus-auth/tactus/internal/research/audit"
	"github.com/tactus-auth/tactus/internal/research/eval"
	"github.com/tactus-auth/tactus/internal/table"
)

type auditCmd struct {
	files
	Defense []audit.Defense `placeholder:"SPEC" help:"round=MS (a coarse timer), jitter=MS (random delays), delay=MS (the same, keeping order, as kloak does) or none. May be repeated; by default, none and each at 20 and 100 ms."`
	splitFlags
	Report reportFile `placeholder:"FILE.html" help:"Also write a page that plots error against latency."`
	Output tableFile  `short:"o" placeholder:"FILE" help:"Instead of measuring, write the typing behind one defence, to train on."`
}

// steadySubjects is about how many subjects it takes for the figures to vary little by chance.
const steadySubjects = 200

func (c *auditCmd) Validate() error {
	switch {
	case c.Output != "" && len(c.Defense) != 1:
		return errors.New("--output needs exactly one --defense")
	case c.Output != "" && c.Report != "":
		return errors.New("--output measures nothing, so there is no --report; run them one at a time")
	}
	return c.Output.checkNotInput(c.Files)
}

func (c *auditCmd) Run(ctx context.Context, a *app) error {
	samples, err := c.samples(a.out)
	if err != nil {
		return err
	}
	if c.Output != "" {
		return c.writeDefended(a, samples)
	}
	m, err := a.loadNets()
	if err != nil {
		return err
	}
	cohort, err := eval.NewCohort(samples, c.split(usualKeystrokes, usualKeystrokes))
	if err != nil {
		return err
	}
	if c.Defense == nil {
		c.Defense = audit.Defaults()
	}

	results, progress := make([]audit.Result, len(c.Defense)), eval.Progress(a.out.progress("auditing"))
	for i, defense := range c.Defense {
		if results[i], err = audit.Measure(ctx, m, cohort, defense, progress.Stage(i, len(results))); err != nil {
			return err
		}
		a.out.object(results[i])
	}
	page := audit.Page(results)
	printSummary(a.out, page)
	if cohort.Subjects < steadySubjects {
		a.out.note("%d subjects give a refit little to learn from; a tracker with thousands would do better", cohort.Subjects)
	}
	return c.Report.write(a.out, page)
}

// writeDefended leaves out touches and pointers, which the defence has not covered.
func (c *auditCmd) writeDefended(a *app, samples []table.Sample) error {
	return a.writeTable(c.Output, func(yield func(table.Sample) bool) {
		for i, s := range samples {
			defended, _ := c.Defense[0].Apply(uint64(i), s.Timeline)
			if !yield(table.Sample{Subject: s.Subject, Session: s.Session, Labels: s.Labels, Timeline: defended}) {
				return
			}
		}
	})
}
