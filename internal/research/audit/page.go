package audit

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tactus-auth/tactus/internal/research/eval"
	"github.com/tactus-auth/tactus/internal/research/report"
)

// Page sets one or more results side by side, and plots error against latency.
func Page(results []Result) report.Page {
	table := report.Table{
		Title:   "Equal error rates, with the model as it is and after refitting",
		Note:    "Higher is more private, and 50% is guessing. Judge a defence by the lower of each pair.",
		Columns: []string{"Defence", "Latency"},
	}
	for _, kind := range eval.Kinds {
		table.Columns = append(table.Columns, kind.String(), "refitted")
	}
	for _, r := range results {
		cells := []any{r.Defense, fmt.Sprintf("%.1f ms", r.Latency)}
		for _, kind := range eval.Kinds {
			cells = append(cells, eval.Percent(r.Of(kind).EER), eval.Percent(r.Refit.Of(kind).EER))
		}
		table.Row(cells...)
	}

	page := report.Page{Title: "Defences against tracking by typing", Summary: results[0].String(), Paper: report.Monaco}
	page.Add(table)
	results = slices.SortedStableFunc(slices.Values(results), func(a, b Result) int { return cmp.Compare(a.Latency, b.Latency) })
	for _, kind := range eval.Kinds {
		asIs, refitted := func(r Result) float64 { return r.Of(kind).EER }, func(r Result) float64 { return r.Refit.Of(kind).EER }
		// Both plots share a scale, so that the effect of refitting is easy to see.
		top := 0.01
		for _, r := range results {
			top = max(top, 1.1*asIs(r), 1.1*refitted(r))
		}
		page.Add(tradeOff(kind.String()+": the model as it is", results, asIs, top), tradeOff(kind.String()+": after refitting", results, refitted, top))
	}
	return page
}

// tradeOff draws a line for each method, from no defence if that was measured.
func tradeOff(title string, results []Result, eer func(Result) float64, top float64) report.Plot {
	plot := report.Plot{
		Title: title,
		X:     report.Axis{Label: "Mean added latency (ms)", Max: max(1.1*results[len(results)-1].Latency, 1)},
		Y:     report.Axis{Label: "Equal error rate", Percent: true, Max: top},
	}
	for _, method := range []Method{Round, Jitter, Delay} {
		line, measured := report.Series{Name: string(method)}, false
		for _, r := range results {
			if r.Defense.Method == method || r.Defense.Method == None {
				line.Add(r.Latency, eer(r))
				measured = measured || r.Defense.Method == method
			}
		}
		if measured {
			plot.Series = append(plot.Series, line)
		}
	}
	for _, r := range results {
		plot.Marks = append(plot.Marks, report.Mark{X: r.Latency, Y: eer(r)})
	}
	return plot
}
