package eval

import (
	"fmt"
	"maps"
	"slices"

	"github.com/tactus-auth/tactus/internal/research/report"
)

// String says who was measured, and on what.
func (c Cohort) String() string {
	return fmt.Sprintf("%s; %d keystrokes enrol and %d are judged (%s)",
		Headcount(c.Subjects, c.Skipped, "keystrokes"), c.Enroll, c.Probe, c.From)
}

// Headcount says how many subjects were used, and how many lacked enough of something.
func Headcount(used, skipped int, lacking string) string {
	if skipped == 0 {
		return fmt.Sprint(used, " subjects")
	}
	return fmt.Sprintf("%d subjects (and %d with too few %s)", used, skipped, lacking)
}

// Percent formats a rate.
func Percent(share float64) string { return fmt.Sprintf("%.2f%%", 100*share) }

// Page sets out the error rates and their plots.
func (t Typing) Page() report.Page {
	page := report.Page{Title: "Recognition by typing", Summary: t.String(), Paper: report.Monaco, Blocks: t.blocks("Cosine")}
	if t.Baseline != nil {
		page.Paper += ". The baseline is after " + report.KillourhyMaxion
	}
	if len(t.Sweep) > 0 {
		table, plot := sweepBlocks(t.Sweep)
		page.Blocks = slices.Insert(page.Blocks, 1, []report.Block{table, plot}...)
	}
	return page
}

// Page sets out the error rates and their plots.
func (p Pointer) Page() report.Page {
	return report.Page{
		Title: "Recognition by pointer",
		Summary: fmt.Sprintf("%s; %d probes each meet up to %d profiles",
			Headcount(p.Subjects, p.Skipped, "events"), p.Probes, p.Gallery),
		Model: "Tactus's features of the pointer, fitted on these subjects' enrolments", Paper: report.Monaco,
		Blocks: p.blocks("Log-likelihood ratio"),
	}
}

// A namedScore is the figures of one kind of score, or of the baseline.
type namedScore struct {
	name string
	Metrics
	Curves
}

func (f *Figures) byScore() (scores []namedScore) {
	for _, kind := range Kinds {
		scores = append(scores, namedScore{kind.String(), *f.Of(kind), f.Curves[kind]})
	}
	if f.Baseline != nil {
		scores = append(scores, namedScore{baselineName, *f.Baseline, f.baselineCurves})
	}
	return scores
}

// blocks returns a table and then plots. The unit is that of the model's scores.
func (f *Figures) blocks(unit string) []report.Block {
	table := report.Table{Columns: slices.Concat([]string{"Score"}, metricColumns), Note: f.Both.basis.note()}
	ranks := report.Plot{
		Title: "Identification", Note: "How often a probe's own profile is among its best matches.",
		X: report.Axis{Label: "Rank", Scale: report.Log}, Y: report.Axis{Label: "Probes", Percent: true},
	}
	var det []report.Series
	var distributions []report.Block
	for _, s := range f.byScore() {
		if s.name == baselineName {
			unit = "Minus the distance"
		}
		table.Row(s.cells(s.name)...)
		s.DET.Name, s.Ranks.Name = s.name, s.name
		det, ranks.Series = append(det, s.DET), append(ranks.Series, s.Ranks)
		distributions = append(distributions, s.distribution("Scores: "+s.name, unit))
	}
	return append([]report.Block{table, detPlot(len(f.Curves[Both].Owners), det), ranks}, distributions...)
}

func within(share float64, i Interval) string {
	return fmt.Sprintf("%s (%.2f-%.2f)", Percent(share), 100*i[0], 100*i[1])
}

func detPlot(owners int, curves []report.Series) report.Plot {
	// The axes end where a single error would lie.
	floor := min(max(1/float64(owners), 1e-5), 0.01)
	return report.Plot{
		Title: "Detection error trade-off", Note: "Lower is better. A curve crosses the dashed line at its equal error rate.",
		X:      report.Axis{Label: "Strangers accepted", Scale: report.Probit, Percent: true, Min: floor / 10, Max: 0.6},
		Y:      report.Axis{Label: "Owners rejected", Scale: report.Probit, Percent: true, Min: floor / 2, Max: 0.6},
		Series: append(curves, report.Series{Style: report.Dashed, X: []float64{floor / 2, 0.6}, Y: []float64{floor / 2, 0.6}}),
	}
}

func (c Curves) distribution(title, unit string) report.Plot {
	const bins = 50
	all := slices.Concat(c.Owners, c.Strangers)
	slices.Sort(all)
	low, high := quantile(all, 0.002), all[len(all)-1]+1e-6 // A few far strangers would squeeze the rest.
	return report.Plot{
		Title: title, X: report.Axis{Label: unit}, Y: report.Axis{Label: "Comparisons", Percent: true},
		Series: []report.Series{
			report.Histogram("owners", c.Owners, low, high, bins), report.Histogram("strangers", c.Strangers, low, high, bins),
		},
	}
}

// Page sets out the shares of the verdicts.
func (v Verdicts) Page() report.Page {
	verdicts := []string{"Match", "Uncertain", "Mismatch", "Abstained"}
	table := report.Table{Columns: slices.Concat([]string{"Typist", "Comparisons"}, verdicts, []string{"Same device"}), Note: zeroNote(v.Subjects)}
	plot := report.Plot{
		Title: "Verdicts at the shipped thresholds", Wide: true,
		X: report.Axis{Categories: verdicts}, Y: report.Axis{Label: "Comparisons", Percent: true, Max: 1},
	}
	add := func(name string, s Shares) {
		table.Row(name, s.Comparisons, Percent(s.Match), Percent(s.Uncertain), Percent(s.Mismatch), Percent(s.Abstained), Percent(s.SameDevice))
		plot.Series = append(plot.Series, report.Series{
			Name: name, Style: report.Bars, X: []float64{0, 1, 2, 3}, Y: []float64{s.Match, s.Uncertain, s.Mismatch, s.Abstained},
		})
	}
	add("owner", v.Owners)
	add("stranger", v.Strangers)
	return report.Page{Title: "Verification", Summary: v.String(), Paper: report.Monaco, Blocks: []report.Block{table, plot}}
}

// Page sets out who is allowed, and how soon alarms come.
func (t Takeover) Page() report.Page {
	table := report.Table{Columns: []string{"Sessions", "Share"}, Note: zeroNote(t.Subjects)}
	rows := func(who string, shares map[int]float64) {
		for _, deadline := range slices.Sorted(maps.Keys(shares)) {
			table.Row(fmt.Sprintf("%s by %d keystrokes", who, deadline), Percent(shares[deadline]))
		}
	}
	table.Row("owners alarmed", Percent(t.OwnersAlarmed))
	rows("owners allowed", t.OwnersAllowedBy)
	table.Row("strangers ever allowed", Percent(t.StrangersAllowed))
	rows("strangers caught", t.CaughtBy)
	alarms := func(title string, l report.Series, most float64) report.Plot {
		return report.Plot{
			Title: title, Series: []report.Series{l},
			X: report.Axis{Label: "Keystrokes typed"}, Y: report.Axis{Label: "Sessions with a mismatch so far", Percent: true, Max: most},
		}
	}
	return report.Page{Title: "Takeover of live sessions", Summary: t.String(), Paper: report.Monaco, Blocks: []report.Block{
		table, alarms("Strangers caught", t.Strangers, 1), alarms("Owners alarmed", t.Owners, min(max(1.2*t.OwnersAlarmed, 0.05), 1)),
	}}
}
