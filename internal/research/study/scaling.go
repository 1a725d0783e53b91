package study

import (
	"context"
	"fmt"
	"slices"

	"github.com/tactus-auth/tactus/internal/research/eval"
	"github.com/tactus-auth/tactus/internal/research/report"
)

// Scaling is the paper's Figure 6.
type Scaling struct {
	eval.Cohort
	Sizes []Population `json:"sizes"`
}

// A Population is the mean accuracy of some separate groups of one size.
type Population struct {
	Size   int `json:"size"`
	Groups int `json:"groups"`
	eval.ByKind[eval.Metrics]
}

// MeasureScaling measures random groups of growing size, up to the whole cohort.
func MeasureScaling(ctx context.Context, c eval.Cohort, m Embedder, progress eval.Progress) (Scaling, error) {
	const mostGroups = 8
	s, sizes := Scaling{Cohort: c}, populationSizes(c.Subjects)
	embedded := embedTrials(c, m, progress.Stage(0, 2))
	for i, size := range sizes {
		p := Population{Size: size, Groups: min(c.Subjects/size, mostGroups)}
		for _, kind := range eval.Kinds {
			var groups []eval.Metrics
			for group := range slices.Chunk(embedded[:p.Groups*size], size) {
				profiles, probes := kind.Vectors(group)
				metrics, err := eval.Measure(ctx, profiles, probes, nil)
				if err != nil {
					return s, err
				}
				groups = append(groups, metrics)
			}
			*p.Of(kind) = eval.Average(groups...)
		}
		s.Sizes = append(s.Sizes, p)
		progress.Stage(1, 2)(i+1, len(sizes))
	}
	return s, nil
}

// populationSizes lists round numbers over two decades, and then all.
func populationSizes(all int) (sizes []int) {
	for power := 1; power < all; power *= 10 {
		for _, size := range [...]int{power, 2 * power, 5 * power} {
			if size >= max(5, all/100) && 5*size <= 4*all {
				sizes = append(sizes, size)
			}
		}
	}
	return append(sizes, all)
}

// Page implements [Result].
func (s Scaling) Page() report.Page {
	t := report.Table{Title: "Accuracy by population", Columns: []string{"devices", "groups"},
		Note: "TPR is at a false match rate of 0.1%, which takes 33 devices. Smaller populations are the mean of separate random groups."}
	size := report.Axis{Label: "Devices in the population", Scale: report.Log}
	ranks := report.Plot{Title: "Identification", X: size, Y: report.Axis{Label: "Rank-1 accuracy", Percent: true}}
	rates := report.Plot{Title: "Verification", X: size, Y: report.Axis{Label: "TPR at 0.1% false matches", Percent: true}}
	for _, kind := range eval.Kinds {
		t.Columns = append(t.Columns, kind.String()+" rank 1", kind.String()+" TPR")
		ranks.Series, rates.Series = append(ranks.Series, report.Series{Name: kind.String()}), append(rates.Series, report.Series{Name: kind.String()})
	}
	for _, p := range s.Sizes {
		cells := []any{p.Size, p.Groups}
		for _, kind := range eval.Kinds {
			m := p.Of(kind)
			cells = append(cells, percent(m.Rank1), percent(m.SupportedTPR()))
			ranks.Series[kind].Add(float64(p.Size), m.Rank1)
			rates.Series[kind].Add(float64(p.Size), m.SupportedTPR())
		}
		t.Row(cells...)
	}
	return report.Page{
		Title:   "Scaling",
		Summary: fmt.Sprintf("Accuracy as the population grows to %d devices; %d keystrokes enrol and %d are judged (Figure 6).", s.Subjects, s.Enroll, s.Probe),
		Blocks:  []report.Block{t, ranks, rates},
	}
}
