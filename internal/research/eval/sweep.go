package eval

import (
	"context"
	"slices"

	"github.com/tactus-auth/tactus/internal/model"
	"github.com/tactus-auth/tactus/internal/research/report"
)

// A Length holds the error rates with probes of one length.
type Length struct {
	Probe int `json:"probe"`
	Figures
}

// Sweep measures the same subjects with each length of probe, up to the cohort's own.
func (c Cohort) Sweep(ctx context.Context, m *model.Model, lengths []int, progress Progress) (sweep []Length, _ error) {
	lengths = slices.Compact(slices.Sorted(slices.Values(lengths)))
	for stage, n := range lengths {
		short := c
		short.Probe, short.trials = n, slices.Clone(c.trials)
		for i, t := range c.trials {
			if short.trials[i].Probe = t.Probe.Head(n); c.From == End {
				short.trials[i].Probe = t.Probe.Tail(n)
			}
		}
		t, err := short.Typing(ctx, m, progress.Stage(stage, len(lengths)))
		if err != nil {
			return nil, err
		}
		sweep = append(sweep, Length{n, t.Figures})
	}
	return sweep, nil
}

// sweepBlocks returns a table and a plot of the equal error rates.
func sweepBlocks(sweep []Length) (report.Table, report.Plot) {
	const title = "Equal error rate by the probe's length"
	table := report.Table{Title: title, Columns: []string{"Keystrokes"}}
	plot := report.Plot{Title: title, X: report.Axis{Label: "Keystrokes judged", Scale: report.Log}, Y: report.Axis{Label: "Equal error rate", Percent: true}}
	for _, s := range sweep[0].byScore() {
		table.Columns, plot.Series = append(table.Columns, s.name), append(plot.Series, report.Series{Name: s.name})
	}
	for _, l := range sweep {
		cells := []any{l.Probe}
		for i, s := range l.byScore() {
			cells = append(cells, within(s.EER, s.EERInterval))
			plot.Series[i].Add(float64(l.Probe), s.EER)
			plot.Marks, plot.Y.Max = append(plot.Marks, report.Mark{X: float64(l.Probe), Y: s.EER}), max(plot.Y.Max, 1.1*s.EER, 0.01)
		}
		table.Row(cells...)
	}
	return table, plot
}
