package study

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/tactus-auth/tactus/internal/research/report"
	"github.com/tactus-auth/tactus/internal/table"
	"github.com/tactus-auth/tactus/touch"
)

const (
	mostRoses  = 3 // of single keys
	mostMissed = 10
)

// TouchPlots draws where someone presses each key, how their fingers drift, and
// which keys they miss. A sample from no drawn keyboard gives nothing.
func TouchPlots(name string, keys table.Keys, sample table.Sample) []report.Block {
	presses := keys.Presses(sample)
	if len(presses) == 0 {
		return nil
	}
	byKey := map[string][]touch.Press{}
	for _, p := range presses {
		byKey[p.Key] = append(byKey[p.Key], p)
	}
	commonest := slices.SortedFunc(maps.Keys(byKey), func(a, b string) int {
		return cmp.Or(len(byKey[b])-len(byKey[a]), cmp.Compare(a, b))
	})
	blocks := []report.Block{report.Heading(fmt.Sprintf("%s: %d touches", name, len(presses))), landingPlot(keys, byKey)}
	if math.IsNaN(presses[0].DriftX) {
		blocks = append(blocks, report.Text("There are no drift roses, since the file has no moves of the finger."))
	} else {
		blocks = append(blocks, driftRose("all keys", presses))
		for _, key := range commonest[:min(len(commonest), mostRoses)] {
			blocks = append(blocks, driftRose(fmt.Sprintf("the key %q", key), byKey[key]))
		}
	}
	return append(blocks, missedKeys(commonest, byKey))
}

func landingPlot(keys table.Keys, byKey map[string][]touch.Press) report.Plot {
	plot := report.Plot{Title: "Where each key is pressed", Wide: true,
		Note: "Each label marks the mean landing. The outlines are inferred: a key's centre is the median of its presses in all the files.",
		X:    report.Axis{Label: "x (pixels)"}, Y: report.Axis{Label: "y (pixels)", Reversed: true}}
	outlines := report.Series{Style: report.Dashed}
	hits, misses := report.Series{Name: "press", Style: report.Scatter}, report.Series{Name: "corrected miss", Style: report.Scatter}
	for _, name := range slices.Sorted(maps.Keys(keys)) {
		key := keys[name]
		presses := byKey[key.Name]
		if len(presses) == 0 {
			continue
		}
		for _, corner := range [][2]float64{{-1, -1}, {1, -1}, {1, 1}, {-1, 1}, {-1, -1}} {
			outlines.Add(key.X+corner[0]*key.Width/2, key.Y+corner[1]*key.Height/2)
		}
		outlines.Add(key.X, math.NaN())
		mean := report.Mark{Label: key.Name}
		for _, p := range presses {
			x, y, series := key.X+p.X*key.Width, key.Y+p.Y*key.Height, &hits
			if p.Struck != "" {
				series = &misses
			}
			series.Add(x, y)
			mean.X, mean.Y = mean.X+x/float64(len(presses)), mean.Y+y/float64(len(presses))
		}
		plot.Marks = append(plot.Marks, mean)
	}
	plot.Series = []report.Series{outlines, hits, misses}
	return plot
}

// driftRose draws a petal for each direction, as long as its share of the presses.
func driftRose(of string, presses []touch.Press) report.Plot {
	var shares [touch.DriftBuckets]float64
	drifted := 0
	for _, p := range presses {
		if bucket, ok := p.DriftBucket(); ok {
			shares[bucket] += 1 / float64(len(presses))
			drifted++
		}
	}
	longest := max(slices.Max(shares[:]), 0.01)
	petals, ring := report.Series{}, report.Series{Style: report.Dashed}
	arc := func(s *report.Series, radius, fromBucket, toBucket float64) {
		for b := fromBucket; b <= toBucket; b += 0.125 {
			sin, cos := math.Sincos(2 * math.Pi * b / touch.DriftBuckets)
			s.Add(radius*cos, radius*sin)
		}
	}
	arc(&ring, longest, 0, touch.DriftBuckets)
	for bucket, share := range shares {
		petals.Add(0, 0)
		arc(&petals, share, float64(bucket)-0.375, float64(bucket)+0.375)
	}
	petals.Add(0, 0)
	const margin, aspect = 1.1, 1.55 // of the area between the axes, so that the ring is round
	return report.Plot{Title: "Drift rose of " + of, Series: []report.Series{ring, petals},
		Note: fmt.Sprintf("%d of %d presses slid over a twelfth of a key. A petal is as long as the share that slid its way.", drifted, len(presses)),
		X:    report.Axis{Label: "Rightward", Percent: true, Min: -margin * aspect * longest, Max: margin * aspect * longest},
		Y:    report.Axis{Label: "Downward", Percent: true, Min: -margin * longest, Max: margin * longest, Reversed: true}}
}

func missedKeys(keys []string, byKey map[string][]touch.Press) report.Block {
	struck := map[string][]string{}
	for key, presses := range byKey {
		for _, p := range presses {
			if p.Struck != "" {
				struck[key] = append(struck[key], p.Struck)
			}
		}
	}
	if len(struck) == 0 {
		return report.Text("There are no most-missed keys, since no near miss was erased and typed again.")
	}
	missed := slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return struck[key] == nil })
	slices.SortStableFunc(missed, func(a, b string) int { return len(struck[b]) - len(struck[a]) })
	t := report.Table{Title: "Most-missed keys", Columns: []string{"key", "misses", "presses", "share", "hit instead"},
		Note: "A miss is a press on a neighbour that was erased and typed again."}
	for _, key := range missed[:min(len(missed), mostMissed)] {
		misses, presses := len(struck[key]), len(byKey[key])
		t.Row(key, misses, presses, fmt.Sprintf("%.0f%%", 100*float64(misses)/float64(presses)),
			strings.Join(slices.Compact(slices.Sorted(slices.Values(struck[key]))), " "))
	}
	return t
}
