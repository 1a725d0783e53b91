package eval

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sort"

	"github.com/tactus-auth/tactus/internal/decide"
	"github.com/tactus-auth/tactus/internal/research/report"
)

// TouchRates are the error rates of one model of touch.
type TouchRates struct {
	// MedianFAR is the median over subjects of the false accept rate, at the
	// threshold that gives each the stated false reject rate.
	MedianFAR float64 `json:"median_far"`
	// EER is with one threshold for everyone.
	EER float64 `json:"eer"`
	// The verdicts at the shipped thresholds, for the default model.
	Owners    *TouchVerdicts `json:"owners,omitempty"`
	Strangers *TouchVerdicts `json:"strangers,omitempty"`

	all      roc
	subjects []roc
}

// TouchVerdicts are shares of windows. The rest are uncertain.
type TouchVerdicts struct {
	Match    float64 `json:"match"`
	Mismatch float64 `json:"mismatch"`
}

// A roc is the sorted scores of an owner and of strangers. A score at or above a
// threshold is accepted.
type roc struct {
	name              string
	owners, strangers []float64
}

func accepted(sorted []float64, threshold float64) float64 {
	return 1 - float64(sort.SearchFloat64s(sorted, threshold))/float64(len(sorted))
}

// quantile interpolates between the two nearest values.
func quantile(sorted []float64, q float64) float64 {
	place := q * float64(len(sorted)-1)
	below := int(place)
	return sorted[below] + (place-float64(below))*(sorted[min(below+1, len(sorted)-1)]-sorted[below])
}

func (r roc) far(frr float64) float64 { return accepted(r.strangers, quantile(r.owners, frr)) }

func (r roc) eer() float64 {
	least := 1.0
	for _, threshold := range r.owners {
		least = min(least, max(accepted(r.strangers, threshold), 1-accepted(r.owners, threshold)))
	}
	return least
}

func touchRates(scores []touchScores, settings TouchSettings) (t TouchRates) {
	var fars []float64
	for _, s := range scores {
		r := roc{s.name, slices.Sorted(slices.Values(s.owner)), slices.Concat(slices.Collect(maps.Values(s.strangers))...)}
		slices.Sort(r.strangers)
		t.subjects, fars = append(t.subjects, r), append(fars, r.far(settings.FRR))
		t.all.owners, t.all.strangers = append(t.all.owners, r.owners...), append(t.all.strangers, r.strangers...)
	}
	for _, values := range [][]float64{fars, t.all.owners, t.all.strangers} {
		slices.Sort(values)
	}
	t.MedianFAR, t.EER = quantile(fars, 0.5), t.all.eer()
	if settings.Model == TouchModel {
		verdicts := func(sorted []float64) *TouchVerdicts {
			return &TouchVerdicts{accepted(sorted, decide.Tuning.Match), 1 - accepted(sorted, decide.Tuning.Mismatch)}
		}
		t.Owners, t.Strangers = verdicts(t.all.owners), verdicts(t.all.strangers)
	}
	return t
}

// det returns the shares of strangers accepted, and of owners rejected, as the threshold rises.
func (r roc) det(name string) report.Series {
	const mostPoints = 400
	s := report.Series{Name: name}
	for i := 0; i < len(r.owners); i += 1 + i/mostPoints*8 {
		s.Add(accepted(r.strangers, r.owners[i]), 1-accepted(r.owners, r.owners[i]))
	}
	return s
}

// subjectPlots shows how subjects differ: each one's FAR, and the curves of a few that stand for the rest.
func (t Touch) subjectPlots() []report.Block {
	sorted := slices.Clone(t.subjects)
	slices.SortStableFunc(sorted, func(a, b roc) int { return cmp.Compare(a.far(t.FRR), b.far(t.FRR)) })
	bars := report.Series{Style: report.Bars}
	for i, r := range sorted {
		bars.Add(float64(i+1), r.far(t.FRR))
	}
	curves := report.Plot{
		Title: "The best, the median and the worst subject", Note: "Lower is better. The dashed line is where each FAR is read.",
		X: report.Axis{Label: "Strangers accepted", Percent: true, Max: 1}, Y: report.Axis{Label: "Owner rejected", Percent: true, Max: 0.5},
	}
	for i, place := range []string{"best", "median", "worst"} {
		r := sorted[i*(len(sorted)-1)/2]
		curves.Series = append(curves.Series, r.det(fmt.Sprintf("%s (%s)", place, r.name)))
	}
	curves.Series = append(curves.Series, report.Series{Style: report.Dashed, X: []float64{0, 1}, Y: []float64{t.FRR, t.FRR}})
	return []report.Block{curves, report.Plot{
		Title: "Each subject", Note: "Strangers accepted at the threshold that rejects the owner " + Percent(t.FRR) + " of the time.", Wide: true,
		X: report.Axis{Label: "Subjects, best first"}, Y: report.Axis{Label: "Strangers accepted", Percent: true, Max: max(1.05*slices.Max(bars.Y), 0.01)},
		Series: []report.Series{bars},
	}}
}

// Page sets out the error rates and the ROC curves.
func (t Touch) Page() report.Page {
	rates := report.Table{Columns: []string{"Model", "Median FAR at FRR " + Percent(t.FRR), "EER"}, Note: zeroNote(t.Subjects)}
	if t.Owners != nil {
		rates.Columns = append(rates.Columns, "Owners: match", "mismatch", "Strangers: match", "mismatch")
	}
	var det []report.Series
	for i, v := range t.variants {
		r := t.TouchRates
		if i > 0 {
			r = t.Variants[v.name]
		}
		row := []any{v.title, Percent(r.MedianFAR), Percent(r.EER)}
		if r.Owners != nil {
			row = append(row, Percent(r.Owners.Match), Percent(r.Owners.Mismatch), Percent(r.Strangers.Match), Percent(r.Strangers.Mismatch))
		}
		rates.Row(row...)
		det = append(det, r.all.det(v.title))
	}
	return report.Page{
		Title:   "Recognition by touch",
		Summary: fmt.Sprintf("%s; windows of %d presses", Headcount(t.Subjects, t.Skipped, "presses"), t.Window),
		Model:   t.Model + ", fitted on these files", Paper: report.KeySens,
		Blocks: append([]report.Block{rates, detPlot(len(t.all.owners), det)}, t.subjectPlots()...),
	}
}
