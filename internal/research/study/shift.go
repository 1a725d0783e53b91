package study

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tactus-auth/tactus/internal/research/eval"
	"github.com/tactus-auth/tactus/internal/research/report"
	"github.com/tactus-auth/tactus/internal/table"
)

// A Group is the samples on one side of a comparison.
type Group struct {
	Name    string
	Samples []table.Sample
}

// SplitByLabel makes two groups from the values of a label. If second is empty,
// it is all the values not in first. A label of two values needs neither.
func SplitByLabel(samples []table.Sample, label string, first, second []string) (groups [2]Group, err error) {
	byValue, err := eval.ByLabel(samples, label)
	if err != nil {
		return groups, err
	}
	values := slices.Sorted(maps.Keys(byValue))
	some := values[:min(len(values), 12)]
	if len(first) == 0 {
		if len(values) != 2 || len(second) > 0 {
			return groups, fmt.Errorf("%q has %d values, such as %q; name those of one group with --first", label, len(values), some)
		}
		first = values[:1]
	}
	if len(second) == 0 {
		second = slices.DeleteFunc(slices.Clone(values), func(v string) bool { return slices.Contains(first, v) })
	}
	for side, wanted := range [...][]string{first, second} {
		groups[side].Name = strings.Join(wanted, ", ")
		if len(wanted) > 3 {
			groups[side].Name = fmt.Sprintf("%s and %d more", wanted[0], len(wanted)-1)
		}
		var members []int
		for _, v := range wanted {
			if !slices.Contains(values, v) {
				return groups, fmt.Errorf("no sample has %q as its %q, whose values include %q", v, label, some)
			} else if byValue[v] == nil {
				return groups, fmt.Errorf("%q is named twice", v)
			}
			members, byValue[v] = append(members, byValue[v]...), nil
		}
		slices.Sort(members) // keeps sessions in their order
		for _, i := range members {
			groups[side].Samples = append(groups[side].Samples, samples[i])
		}
	}
	return groups, nil
}

// Shift is the paper's Figure 8: whether the distance between a subject's own
// two samples differs between two groups.
type Shift struct {
	Groups   [2]string `json:"groups"`
	Subjects [2]int    `json:"subjects"`
	eval.ByKind[Difference]
}

// A Difference is the two-sided Kolmogorov-Smirnov test of two groups' distances.
type Difference struct {
	Medians   [2]float64 `json:"medians"`
	Statistic float64    `json:"statistic"`
	P         float64    `json:"p"`

	distances [2][]float64
}

// MeasureShift takes one distance from each subject of each group.
func MeasureShift(groups [2]Group, split eval.Split, m Embedder, progress eval.Progress) (Shift, error) {
	var s Shift
	for side, group := range groups {
		cohort, err := eval.NewCohort(group.Samples, split)
		if err != nil {
			return s, fmt.Errorf("group %q: %w", group.Name, err)
		}
		s.Groups[side], s.Subjects[side] = group.Name, cohort.Subjects
		for _, pair := range embedTrials(cohort, m, progress.Stage(side, len(groups))) {
			for _, kind := range eval.Kinds {
				distances := &s.Of(kind).distances[side]
				*distances = append(*distances, distance(kind.Vector(pair[0]), kind.Vector(pair[1])))
			}
		}
	}
	for _, kind := range eval.Kinds {
		d := s.Of(kind)
		d.Medians = [2]float64{quantile(0.5, d.distances[0]), quantile(0.5, d.distances[1])}
		d.Statistic, d.P = kolmogorovSmirnov(d.distances[0], d.distances[1])
	}
	return s, nil
}

// Page implements [Result].
func (s Shift) Page() report.Page {
	t := report.Table{Title: "Kolmogorov-Smirnov test", Columns: []string{"vector", "first median", "second median", "statistic", "p"},
		Note: "A small p means that the groups differ. The one with the greater distances is the harder to recognise."}
	for _, kind := range eval.Kinds {
		d := s.Of(kind)
		t.Row(kind, decimals(3, d.Medians[0]), decimals(3, d.Medians[1]), decimals(3, d.Statistic), fmt.Sprintf("%.2g", d.P))
	}
	return report.Page{
		Title: "Shift",
		Summary: fmt.Sprintf("The distance between each subject's own two samples (Figure 8). The first group is %s, with %d subjects; the second is %s, with %d.",
			s.Groups[0], s.Subjects[0], s.Groups[1], s.Subjects[1]),
		Blocks: []report.Block{t, s.plot(eval.Device), s.plot(eval.Person)},
	}
}

func (s Shift) plot(kind eval.Kind) report.Plot {
	distances := s.Of(kind).distances
	end, bins := max(slices.Max(distances[0]), slices.Max(distances[1])), min(10+min(s.Subjects[0], s.Subjects[1])/20, 50)
	plot := report.Plot{Title: fmt.Sprintf("The %s vector", kind), X: report.Axis{Label: "Distance"}, Y: report.Axis{Label: "Share of subjects", Percent: true}}
	for side, name := range s.Groups {
		plot.Series = append(plot.Series, report.Histogram(name, distances[side], 0, end, bins))
	}
	return plot
}
