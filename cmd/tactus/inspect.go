package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tactus-auth/tactus/internal/research/report"
	"github.com/tactus-auth/tactus/internal/research/study"
	"github.com/tactus-auth/tactus/internal/table"
)

type inspectCmd struct {
	files
	Subject string     `placeholder:"NAME" help:"Look only at this subject's samples."`
	Report  reportFile `placeholder:"FILE.html" help:"Also write a page with the spectrum, the phase over time and the phase image; for touches, also where keys are pressed, drift roses and missed keys."`
}

// mostPlotted keeps a report to a few megabytes.
const mostPlotted = 8

func (c *inspectCmd) Run(a *app) error {
	samples, err := c.readAny(a.out, c.Files...)
	if err != nil {
		return err
	}
	keys := table.InferKeys(samples) // from everyone, so that one person's offsets show
	if c.Subject != "" {
		if samples = slices.DeleteFunc(samples, func(s table.Sample) bool { return s.Subject != c.Subject }); len(samples) == 0 {
			return fmt.Errorf("no sample has the subject %q", c.Subject)
		}
	}
	clocks := report.Table{Title: "Clocks, strongest first", Columns: study.InspectionColumns(),
		Note: "A fast clock has a negative skew. Drift is shown where it stands out from noise. Strength is 1 when every event lies on a tick."}
	a.out.columns(clocks.Columns...)
	err = eachSample(a.out, samples, func(s table.Sample) (study.Inspection, error) {
		return study.Inspect(s), nil
	}, func(from source, found study.Inspection) {
		a.out.object(struct {
			source
			study.Inspection
		}{from, found})
		for _, row := range found.Rows(from.String()) {
			a.out.row(row...)
			clocks.Row(row...)
		}
	})
	if c.Report == "" {
		return err
	}
	page := report.Page{Title: "The clocks behind the events", Summary: "Polling and timers hold each event back until their next tick, which leaves a pattern in its time.", Paper: report.Monaco}
	if len(samples) > mostPlotted {
		a.out.note("the report plots the first %d of %d samples; choose others with --subject", mostPlotted, len(samples))
	}
	for _, s := range samples[:min(len(samples), mostPlotted)] {
		page.Add(study.TouchPlots(sourceOf(s).String(), keys, s)...)
	}
	if len(page.Blocks) > 0 {
		page.Title, page.Summary = "Touches, and the clocks behind them", "Where fingers land on a drawn keyboard, how they slide, and which keys they miss."
		page.Paper = report.KeySens + "; " + report.Monaco
	}
	page.Add(clocks)
	for _, s := range samples[:min(len(samples), mostPlotted)] {
		page.Add(study.InspectionPlots(sourceOf(s).String(), s)...)
	}
	return errors.Join(err, c.Report.write(a.out, page))
}
