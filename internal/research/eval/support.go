package eval

import (
	"encoding/json"
	"fmt"
	"math"
	"strings"

	"github.com/tactus-auth/tactus/internal/research/report"
)

// MinSubjects is the fewest on whom any rate is worth giving. With this many and
// no error at all, the true rate may still be 31%.
const MinSubjects = 8

// A Measurement is the outcome of any protocol.
type Measurement interface {
	Page() report.Page
	Size() int // in subjects
	Scores() Scores
}

// CheckSize refuses a measurement of too few subjects.
func CheckSize(m Measurement) error {
	// The benchmark gives a spread, and each of its subjects has hundreds of probes.
	if _, isBenchmark := m.(Benchmark); m.Size() < MinSubjects && !isBenchmark {
		return fmt.Errorf("%d subjects are too few for an error rate, which takes %d", m.Size(), MinSubjects)
	}
	return nil
}

// unseenShare is the most, with 95% confidence, that can be expected of something
// that happened in none of n trials.
func unseenShare(n int) float64 { return 1 - math.Pow(0.05, 1/float64(n)) }

// zeroNote warns against taking a share of none for never.
func zeroNote(subjects int) string {
	return fmt.Sprintf("With %d subjects, something that was never seen may still happen to %.2g%% of people.", subjects, 100*unseenShare(subjects))
}

// A basis is the size of the sample behind some metrics.
type basis struct {
	probes, strangers int // comparisons with their own profile, and with others
	gallery           int // the profiles that a probe meets
}

// supports reports whether the sample can show a figure at all.
func (b basis) supports(figure int) bool {
	switch figure {
	case figureEER:
		return true
	case figureTPR:
		return float64(b.strangers)*strictFMR >= 1
	}
	return float64(b.gallery) > reportedRanks[figure-figureRank1]
}

// SupportedTPR returns m.TPR, or NaN if there were too few strangers to show it.
func (m Metrics) SupportedTPR() float64 {
	if !m.basis.supports(figureTPR) {
		return math.NaN()
	}
	return m.TPR
}

var figureNames = [figureCount]string{"eer", "tpr_at_fmr_0_001", "rank1", "rank10", "rank100"}

// MarshalJSON gives null for each figure that the sample is too small to show.
func (m Metrics) MarshalJSON() ([]byte, error) {
	var fields []string
	for i, f := range m.figures() {
		if !m.basis.supports(i) {
			f = figure{}
		}
		for j, value := range []any{f.value, f.interval} {
			text, err := json.Marshal(value)
			if err != nil {
				return nil, err
			}
			fields = append(fields, fmt.Sprintf("%q:%s", figureNames[i]+[...]string{"", "_ci"}[j], text))
		}
	}
	return []byte("{" + strings.Join(fields, ",") + "}"), nil
}

// noFigure stands in a table for what the sample is too small to show.
const noFigure = "-"

var metricColumns = []string{"EER (95% interval)", "TPR at 0.1% FMR", "Rank 1", "Rank 10", "Rank 100"}

// cells returns a row's name and then the figures, as in metricColumns.
func (m Metrics) cells(name any) []any {
	cells := []any{name}
	for i, f := range m.figures() {
		switch {
		case !m.basis.supports(i):
			cells = append(cells, noFigure)
		case i < figureRank1:
			cells = append(cells, within(*f.value, *f.interval))
		default:
			cells = append(cells, Percent(*f.value))
		}
	}
	return cells
}

// note explains any figures that are left out.
func (b basis) note() string {
	var reasons []string
	if !b.supports(figureTPR) {
		reasons = append(reasons, fmt.Sprintf("A false match rate of 0.1%% takes 1,000 comparisons of strangers, and there are %d.", b.strangers))
	}
	if !b.supports(figureRank100) {
		reasons = append(reasons, fmt.Sprintf("Ranks are among %d profiles.", b.gallery))
	}
	return strings.Join(reasons, " ")
}
