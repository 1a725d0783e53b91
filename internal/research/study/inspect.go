package study

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/tactus-auth/tactus/clock"
	"github.com/tactus-auth/tactus/internal/table"
)

// An Inspection lists the clocks behind one sample, strongest first.
type Inspection struct {
	Events int     `json:"events"`
	Clocks []Clock `json:"clocks"`
}

// A Clock is a [clock.Clock] with nil for what is not known.
type Clock struct {
	Input      string       `json:"input"`
	Hz         float64      `json:"hz"`
	NominalHz  *float64     `json:"nominal_hz"`
	SkewPPM    *float64     `json:"skew_ppm"`
	JitterMS   float64      `json:"jitter_ms"`
	Drift      *float64     `json:"drift_ppm_per_hour"`
	DriftError *float64     `json:"drift_error"`
	Strength   float64      `json:"strength"`
	Source     clock.Source `json:"source"`
}

// Inspect finds the clocks of a sample's keys and of its pointer.
func Inspect(sample table.Sample) Inspection {
	found := Inspection{Clocks: []Clock{}}
	for _, s := range streams(sample) {
		found.Events += s.events()
		for _, c := range clock.Analyze(s.segments...).Clocks {
			listed := Clock{Input: s.input, Hz: c.Hz, JitterMS: c.JitterMS, Strength: c.Strength, Source: c.Source}
			if c.NominalHz > 0 {
				listed.NominalHz, listed.SkewPPM = &c.NominalHz, &c.SkewPPM
			}
			if !math.IsInf(c.Drift.Error, 0) {
				listed.Drift, listed.DriftError = &c.Drift.PPMPerHour, &c.Drift.Error
			}
			found.Clocks = append(found.Clocks, listed)
		}
	}
	slices.SortStableFunc(found.Clocks, func(a, b Clock) int { return cmp.Compare(b.Strength, a.Strength) })
	return found
}

// InspectionColumns names the cells of [Inspection.Rows].
func InspectionColumns() []string {
	return []string{"sample", "input", "Hz", "nominal", "skew (ppm)", "drift (ppm/h)", "jitter (ms)", "strength", "likely source"}
}

// Rows returns a row of a table for each clock, or one that says there is none.
func (in Inspection) Rows(sample string) (rows [][]any) {
	const unknown = "-"
	for _, c := range in.Clocks {
		nominal, skew, drift := unknown, unknown, unknown
		if c.NominalHz != nil {
			nominal, skew = fmt.Sprintf("%.5g", *c.NominalHz), decimals(1, *c.SkewPPM)
		}
		// Minutes of typing cannot show the drift of a crystal, and noise would only mislead.
		if c.Drift != nil && math.Abs(*c.Drift) > 5*(*c.DriftError)+0.05 {
			drift = fmt.Sprintf("%.1f ± %.1f", *c.Drift, *c.DriftError)
		}
		rows = append(rows, []any{sample, c.Input, decimals(4, c.Hz), nominal, skew, drift, decimals(2, c.JitterMS), decimals(2, c.Strength), c.Source})
	}
	if rows == nil {
		return [][]any{{sample, unknown, unknown, unknown, unknown, unknown, unknown, unknown, fmt.Sprintf("no clock shows in %d events", in.Events)}}
	}
	return rows
}
