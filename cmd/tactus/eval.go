package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tactus-auth/tactus/internal/model"
	"github.com/tactus-auth/tactus/internal/research/eval"
	"github.com/tactus-auth/tactus/internal/research/report"
	"github.com/tactus-auth/tactus/internal/table"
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
	Sweep    []int      `placeholder:"N" help:"With --protocol typing: also measure the same subjects with probes of these lengths, as in 20,50,100,300."`
	By       string     `placeholder:"LABEL" help:"Also measure the samples with each value of this label on their own."`
	Baseline bool       `help:"With --protocol typing or entries: also measure scaled Manhattan distance, a classic method."`
	Scores   tableFile  `placeholder:"FILE" help:"Also write every comparison's scores, as .csv, .tsv, .jsonl or .parquet."`
	Report   reportFile `placeholder:"FILE.html" help:"Also write the figures and their plots as one page."`
}

// pointerModel names no file. That model is fitted on the subjects at hand.
const pointerModel = "pointer"

// mostScored bounds the subjects whose every pair --scores writes.
const mostScored = 10_000

// A protocol measures some samples.
type protocol func(context.Context, []table.Sample) (eval.Measurement, error)

func (c *evalCmd) Validate() error {
	switch {
	case c.Scores == "-":
		return errors.New("--scores needs a file, since the figures go to standard output")
	case c.Scores != "" && c.Protocol == benchmarkProtocol:
		return errors.New("the benchmark has no --scores; use --protocol entries")
	}
	return c.Scores.checkNotInput(c.Files)
}

func (c *evalCmd) Run(ctx context.Context, a *app) error {
	collectOften()
	measure, samples, err := c.prepare(a)
	var groups []eval.Group
	if err == nil && c.By != "" {
		groups, err = eval.GroupBy(samples, c.By)
	}
	if err != nil {
		return err
	}
	figures, err := measure(ctx, samples)
	if err != nil {
		return err
	}
	if c.Scores != "" {
		if err := figures.Scores().Sheet().WriteFile(string(c.Scores)); err != nil {
			return err
		}
	}
	if err := eval.CheckSize(figures); err != nil && c.Scores == "" {
		return fmt.Errorf("%w; --scores FILE writes their scores", err)
	} else if err != nil {
		a.out.note("wrote %s, and nothing else: %v", c.Scores, err)
		return nil
	}

	page := figures.Page()
	a.out.object(figures)
	for i, g := range groups {
		if g.Figures, err = measure(ctx, g.Samples); err == nil {
			err = eval.CheckSize(g.Figures)
		}
		if err != nil {
			g.Figures, g.Skipped = nil, err.Error()
		}
		groups[i] = g
		a.out.object(g)
	}
	if groups != nil {
		page.Blocks = slices.Insert(page.Blocks, 1, report.Block(eval.GroupTable(groups)))
	}
	printSummary(a.out, page)
	return c.Report.write(a.out, page)
}

// prepare reads the files, and chooses the protocol for them.
func (c *evalCmd) prepare(a *app) (measure protocol, samples []table.Sample, err error) {
	switch {
	case slices.Contains(eval.TouchModels, a.Model):
		measure, err = c.touchProtocol(a)
	case c.touchFlags != touchFlags{}:
		err = errors.New("--window and --frr need --model touch, keysens-discriminant or keysens-generative")
	case a.Model == pointerModel:
		measure, err = c.pointerProtocol(a)
	}
	if err == nil {
		samples, err = c.readFiles(a.out, c.Files, measure == nil)
	}
	switch {
	case err != nil || measure != nil:
	case c.measuresEntries(samples):
		measure, err = c.entriesProtocol(a)
	default:
		measure, err = c.typingProtocol(a)
	}
	return measure, samples, err
}

func (c *evalCmd) typingProtocol(a *app) (protocol, error) {
	split := c.split(usualKeystrokes, usualKeystrokes)
	switch {
	case c.Protocol != "typing" && (c.Sweep != nil || c.Baseline):
		return nil, errors.New("--sweep and --baseline need --protocol typing")
	case c.Protocol == "takeover":
		split = c.split(900, 1000)
	case c.Sweep != nil:
		if split = c.split(usualKeystrokes, slices.Max(c.Sweep)); slices.Min(c.Sweep) < model.MinKeystrokes || slices.Max(c.Sweep) > split.Probe {
			return nil, fmt.Errorf("--sweep takes lengths from %d up to that of --probe", model.MinKeystrokes)
		}
	}
	m, err := a.loadNets()
	return func(ctx context.Context, samples []table.Sample) (eval.Measurement, error) {
		cohort, err := eval.NewCohort(samples, split)
		progress := eval.Progress(a.out.progress("evaluating"))
		switch {
		case err != nil:
			return nil, err
		case c.Protocol == "verify":
			return cohort.Verdicts(ctx, m, progress)
		case c.Protocol == "takeover":
			return cohort.Takeover(ctx, m, progress)
		case c.Scores != "" && cohort.Subjects > mostScored:
			return nil, fmt.Errorf("--scores writes every pair, so it takes at most %d subjects; for more, use embed", mostScored)
		case c.Baseline:
			cohort = cohort.WithBaseline()
		}
		sweep, err := cohort.Sweep(ctx, m, c.Sweep, a.out.progress("sweeping"))
		if err != nil {
			return nil, err
		}
		typing, err := cohort.Disposable().Typing(ctx, m, progress)
		typing.Sweep = sweep
		return typing, err
	}, err
}

// splitsTyping reports whether any flag of the protocols for typing was given.
func (c *evalCmd) splitsTyping() bool {
	return c.Protocol != "typing" || c.splitFlags != splitFlags{ProbeFrom: string(eval.Next)} || c.Sweep != nil || c.Baseline
}

const typingFlags = "--protocol, --enroll, --probe, --probe-from, --sweep and --baseline"

func (c *evalCmd) pointerProtocol(a *app) (protocol, error) {
	if c.splitsTyping() {
		return nil, errors.New("--model pointer enrols the first session and judges the second; leave out " + typingFlags)
	}
	return func(ctx context.Context, samples []table.Sample) (eval.Measurement, error) {
		return eval.MeasurePointer(ctx, samples, a.out.progress("evaluating"))
	}, nil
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
