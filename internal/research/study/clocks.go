package study

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"

	"github.com/tactus-auth/tactus/clock"
	"github.com/tactus-auth/tactus/internal/research/eval"
	"github.com/tactus-auth/tactus/internal/research/report"
	"github.com/tactus-auth/tactus/internal/table"
)

// Clocks is the paper's Table II. Each subject counts as one device.
type Clocks struct {
	Devices      int           `json:"devices"`
	Fundamentals []Fundamental `json:"fundamentals"` // the most common first

	shares []float64 // of every frequency
}

// A Fundamental is a frequency and the devices that show it.
type Fundamental struct {
	Hz      int     `json:"hz"`
	Devices int     `json:"devices"`
	Share   float64 `json:"share"`
}

// CountClocks returns the top fundamentals by the paper's peak rule.
func CountClocks(samples []table.Sample, top int, progress eval.Progress) (Clocks, error) {
	subjects := table.BySubject(samples)
	if len(subjects) == 0 {
		return Clocks{}, errors.New("there are no samples")
	}
	c := Clocks{Devices: len(subjects), Fundamentals: []Fundamental{}, shares: make([]float64, clock.NyquistHz+1)}
	for _, class := range classify(subjects, progress) {
		f := Fundamental{class.hz, len(class.subjects), float64(len(class.subjects)) / float64(c.Devices)}
		if c.shares[f.Hz] = f.Share; len(c.Fundamentals) < top && f.Devices > 0 {
			c.Fundamentals = append(c.Fundamentals, f)
		}
	}
	return c, nil
}

// A class is the subjects whose device shows one fundamental.
type class struct {
	hz       int
	subjects [][]table.Sample
}

// classify returns the class of every frequency, the largest first.
func classify(subjects [][]table.Sample, progress eval.Progress) []class {
	classes := make([]class, clock.NyquistHz+1)
	for hz := range classes {
		classes[hz].hz = hz
	}
	for i, found := range each(subjects, progress, fundamentals) {
		for _, hz := range found {
			classes[hz].subjects = append(classes[hz].subjects, subjects[i])
		}
	}
	slices.SortStableFunc(classes, func(a, b class) int { return cmp.Compare(len(b.subjects), len(a.subjects)) })
	return classes
}

// fundamentals adds up the spectra of segments, whose phases are unrelated.
func fundamentals(sessions []table.Sample) []int {
	sum := make([]float64, clock.NyquistHz+1)
	for _, times := range deviceStream(sessions).segments {
		floats.AddScaled(sum, float64(len(times)), clock.Spectrum(times))
	}
	return clock.Fundamentals(clock.Peaks(sum))
}

// Page implements [Result].
func (c Clocks) Page() report.Page {
	t := report.Table{Title: "The most common fundamentals", Columns: []string{"frequency", "devices", "share"},
		Note: "The paper's rule also passes a few frequencies of pure noise on every device, so a share near 1% means nothing."}
	bars, names := report.Series{Style: report.Bars}, []string{}
	for i, f := range c.Fundamentals {
		t.Row(fmt.Sprintf("%d Hz", f.Hz), f.Devices, percent(f.Share))
		bars.Add(float64(i), f.Share)
		names = append(names, strconv.Itoa(f.Hz))
	}
	var all report.Series
	for hz, share := range c.shares {
		all.Add(float64(hz), share)
	}
	share := report.Axis{Label: "Share of devices", Percent: true}
	return report.Page{
		Title:   "Clocks",
		Summary: fmt.Sprintf("Fundamental frequencies of %d devices, by the paper's peak rule on whole recordings (Table II).", c.Devices),
		Blocks: []report.Block{t,
			report.Plot{Title: "The most common", X: report.Axis{Label: "Fundamental (Hz)", Categories: names}, Y: share, Series: []report.Series{bars}},
			report.Plot{Title: "Every frequency", X: report.Axis{Label: "Fundamental (Hz)"}, Y: share, Series: []report.Series{all}},
		},
	}
}
