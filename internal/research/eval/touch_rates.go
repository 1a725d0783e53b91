package eval

import (
	"fmt"
	"maps"
	"math"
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

// addTo draws the curve onto a series.
func (r roc) addTo(s *report.Series) {
	const mostPoints = 400
	s.Add(1, 1)
	for i := 0; i < len(r.owners); i += 1 + len(r.owners)/mostPoints {
		s.Add(accepted(r.strangers, r.owners[i]), accepted(r.owners, r.owners[i]))
	}
	s.Add(0, 0)
}

// Page sets out the error rates and the ROC curves.
func (t Touch) Page() report.Page {
	rocPlot := func(title, note string) report.Plot {
		return report.Plot{
			Title: title, Note: note,
			X: report.Axis{Label: "Strangers accepted", Percent: true, Max: 1}, Y: report.Axis{Label: "Owner accepted", Percent: true, Max: 1},
		}
	}
	rates := report.Table{Columns: []string{"Model", "Median FAR at FRR " + Percent(t.FRR), "EER"}}
	if t.Owners != nil {
		rates.Columns = append(rates.Columns, "Owners: match", "mismatch", "Strangers: match", "mismatch")
	}
	together := rocPlot("One threshold for everyone", "Nearer the top left corner is better.")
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
		curve := report.Series{Name: v.title}
		r.all.addTo(&curve)
		together.Series = append(together.Series, curve)
	}

	each := rocPlot("Each subject", "A line for each subject, and a dot where their FAR is read.")
	curves, read := report.Series{}, report.Series{Style: report.Scatter}
	for _, r := range t.subjects {
		r.addTo(&curves)
		curves.Add(math.NaN(), math.NaN())
		read.Add(r.far(t.FRR), 1-t.FRR)
	}
	each.Series = []report.Series{curves, read}
	return report.Page{
		Title:   "Recognition by touch",
		Summary: fmt.Sprintf("%s; windows of %d presses", Headcount(t.Subjects, t.Skipped, "presses"), t.Window),
		Blocks:  []report.Block{rates, each, together},
	}
}
