package main

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/tactus-auth/tactus/internal/model"
	"github.com/tactus-auth/tactus/internal/research/eval"
	"github.com/tactus-auth/tactus/internal/research/report"
)

// splitFlags holds the flags that say which keystrokes enrol and which are judged.
type splitFlags struct {
	Enroll    *int   `placeholder:"N" help:"Keystrokes that enrol (default: 300), or entries (default: 5)."`
	Probe     *int   `placeholder:"N" help:"Keystrokes that are judged (default: 300)."`
	ProbeFrom string `default:"next" enum:"next,end,session" help:"Judge the keystrokes that come next, the last of that session (end), or the first of the next session."`
}

const usualKeystrokes = 300

// split takes what the flags leave open from its arguments.
func (s splitFlags) split(enroll, probe int) eval.Split {
	return eval.Split{Enroll: *cmp.Or(s.Enroll, &enroll), Probe: *cmp.Or(s.Probe, &probe), From: eval.ProbeFrom(s.ProbeFrom)}
}

type evalCmd struct {
	files
	Protocol string `default:"typing" enum:"typing,verify,takeover,entries,killourhy-maxion" help:"typing: error rates and ranks of the embeddings. verify: shares of each verdict. takeover: alarms in live sessions, by default enrolling 900 keystrokes and judging 1000. entries: error rates and verdicts of single entries. killourhy-maxion: their benchmark of entries. With --model pointer, mouse events are measured instead, and with --model touch, touches."`
	splitFlags
	touchFlags
	Report reportFile `placeholder:"FILE.html" help:"Also write the figures and their plots as one page."`
}

// pointerModel names no file. That model is fitted on the subjects at hand.
const pointerModel = "pointer"

// A measurement is the outcome of any protocol.
type measurement interface{ Page() report.Page }

func (c *evalCmd) Run(ctx context.Context, a *app) error {
	measure := c.measureTyping
	switch {
	case slices.Contains(eval.TouchModels, a.Model):
		measure = c.measureTouch
	case c.touchFlags != touchFlags{}:
		return errors.New("--window and --frr need --model touch, keysens-discriminant or keysens-generative")
	case a.Model == pointerModel:
		measure = c.measurePointer
	}
	figures, err := measure(ctx, a)
	if err != nil {
		return err
	}
	page := figures.Page()
	if !a.out.object(figures) {
		printSummary(a.out, page)
	}
	return c.Report.write(page)
}

func (c *evalCmd) measureTyping(ctx context.Context, a *app) (measurement, error) {
	collectOften()
	m, err := model.Load(a.Model)
	if err != nil {
		return nil, err
	}
	samples, err := c.samples(a.out)
	if err != nil {
		return nil, err
	}
	if c.measuresEntries(samples) {
		return c.measureEntries(ctx, a, samples)
	}
	split := c.split(usualKeystrokes, usualKeystrokes)
	if c.Protocol == "takeover" {
		split = c.split(900, 1000)
	}
	cohort, err := eval.NewCohort(samples, split)
	if err != nil {
		return nil, err
	}
	progress := a.out.progress("evaluating")
	switch c.Protocol {
	case "verify":
		return cohort.Verdicts(ctx, m, progress)
	case "takeover":
		return cohort.Takeover(ctx, m, progress)
	}
	return cohort.Disposable().Typing(ctx, m, progress)
}

// splitsTyping reports whether any flag of the protocols for typing was given.
func (c *evalCmd) splitsTyping() bool {
	return c.Protocol != "typing" || c.splitFlags != splitFlags{ProbeFrom: string(eval.Next)}
}

func (c *evalCmd) measurePointer(ctx context.Context, a *app) (measurement, error) {
	if c.splitsTyping() {
		return nil, errors.New("--model pointer enrols the first session and judges the second; leave out --protocol, --enroll, --probe and --probe-from")
	}
	collectOften()
	samples, err := c.readAny(a.out, c.Files...)
	if err != nil {
		return nil, err
	}
	return eval.MeasurePointer(ctx, samples, a.out.progress("evaluating"))
}

// printSummary prints a page's summary and tables, without its plots.
func printSummary(out *output, page report.Page) {
	out.line("%s", page.Summary)
	for _, block := range page.Blocks {
		table, ok := block.(report.Table)
		if !ok {
			continue
		}
		if table.Title != "" {
			out.line("%s:", table.Title)
		}
		out.columns(table.Columns...)
		for _, row := range table.Rows {
			cells := make([]any, len(row))
			for i, cell := range row {
				cells[i] = cell
			}
			out.row(cells...)
		}
		if table.Note != "" {
			out.line("%s", table.Note)
		}
	}
}
