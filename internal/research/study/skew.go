package study

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tactus-auth/tactus/clock"
	"github.com/tactus-auth/tactus/internal/research/eval"
	"github.com/tactus-auth/tactus/internal/research/report"
	"github.com/tactus-auth/tactus/internal/table"
)

// Skew is the paper's Figure 3 and Table III.
type Skew struct {
	Classes []SkewClass `json:"classes"`
}

// A SkewClass says how much skew tells about the devices of one fundamental.
type SkewClass struct {
	Hz      int `json:"hz"`
	Devices int `json:"devices"`
	Samples int `json:"samples"`

	QuartilesPPM [3]float64 `json:"skew_ppm_quartiles"`
	FastShare    float64    `json:"fast_share"` // of samples above the nominal frequency

	Entropy     float64 `json:"entropy_bits"`
	Information float64 `json:"mutual_information_bits"`
	Normalized  float64 `json:"normalized_mutual_information"`

	skews []float64
}

// MeasureSkew studies the given fundamentals, or else the three most common.
func MeasureSkew(samples []table.Sample, frequencies []int, progress eval.Progress) (Skew, error) {
	const usualClasses = 3
	var s Skew
	for _, c := range classify(table.BySubject(samples), progress) {
		usual := len(frequencies) == 0 && c.hz >= clock.RhythmHz && len(s.Classes) < usualClasses
		if !usual && !slices.Contains(frequencies, c.hz) {
			continue
		}
		if measured, ok := c.measureSkew(); ok {
			s.Classes = append(s.Classes, measured)
		} else if !usual {
			return s, fmt.Errorf("fewer than two devices with %d events show %d Hz", 2*clock.ImageEvents, c.hz)
		}
	}
	if len(s.Classes) == 0 {
		return s, fmt.Errorf("it takes two devices that share a fundamental and have %d events each", 2*clock.ImageEvents)
	}
	return s, nil
}

func (c class) measureSkew() (SkewClass, bool) {
	const mostPieces, neighbours = 8, 3
	s, nominal := SkewClass{Hz: c.hz}, float64(c.hz)
	var devices []int
	for _, skews := range each(c.subjects, func(int, int) {}, func(sessions []table.Sample) (skews []float64) {
		for _, times := range deviceStream(sessions).segments {
			for _, start := range spread(len(times), clock.ImageEvents, mostPieces-len(skews)) {
				skews = append(skews, clock.Skew(clock.Refine(times[start:][:clock.ImageEvents], nominal), nominal))
			}
		}
		return skews
	}) {
		if len(skews) >= 2 {
			s.skews, devices = append(s.skews, skews...), append(devices, slices.Repeat([]int{s.Devices}, len(skews))...)
			s.Devices++
		}
	}
	if s.Devices < 2 {
		return s, false
	}
	s.Samples = len(s.skews)
	s.QuartilesPPM = [3]float64{quantile(0.25, s.skews), quantile(0.5, s.skews), quantile(0.75, s.skews)}
	s.FastShare = float64(floats.Count(func(skew float64) bool { return skew < 0 }, s.skews)) / float64(s.Samples)
	s.Entropy = entropy(devices)
	s.Information = min(mutualInformation(s.skews, devices, neighbours), s.Entropy) // which the estimate can overshoot on few devices
	s.Normalized = s.Information / s.Entropy
	return s, true
}

// Page implements [Result].
func (s Skew) Page() report.Page {
	t := report.Table{Title: "What skew tells about the device",
		Columns: []string{"frequency", "devices", "median ppm", "middle half", "fast", "H (bits)", "MI (bits)", "NMI"},
		Note:    "A fast clock has a negative skew. H is the entropy of the device's identity, MI its mutual information with skew, and NMI their ratio."}
	var plots []report.Block
	for i, c := range s.Classes {
		q := c.QuartilesPPM
		t.Row(fmt.Sprintf("%d Hz", c.Hz), c.Devices, decimals(1, q[1]), fmt.Sprintf("%.1f to %.1f", q[0], q[2]),
			percent(c.FastShare), decimals(2, c.Entropy), decimals(2, c.Information), decimals(2, c.Normalized))
		// A few estimates are noise from anywhere in the search, and would squeeze the rest.
		reach := max(-3*q[0], 3*q[2], 1)
		shares := report.Histogram("", c.skews, -reach, reach, 61)
		plots = append(plots, report.Plot{Title: fmt.Sprintf("Skew at %d Hz", c.Hz), Wide: i == 0 && len(s.Classes)%2 == 1,
			X: report.Axis{Label: "Skew (ppm; fast clocks to the left)"}, Y: report.Axis{Label: "Share of samples", Percent: true},
			Series: []report.Series{shares}, Note: percent(floats.Sum(shares.Y)) + " of the samples lie in this range."})
	}
	return report.Page{
		Title:   "Clock skew",
		Summary: fmt.Sprintf("The fine search on samples of %d events, two or more from each device (Figure 3 and Table III).", clock.ImageEvents),
		Blocks:  append([]report.Block{t}, plots...),
	}
}
