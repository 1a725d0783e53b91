package study

import (
	"fmt"

	"github.com/tactus-auth/tactus/internal/model"
	"github.com/tactus-auth/tactus/internal/research/eval"
	"github.com/tactus-auth/tactus/internal/research/report"
	"github.com/tactus-auth/tactus/internal/table"
)

// Independence is the Mantel test between distances of person and of device.
type Independence struct {
	Subjects     int     `json:"subjects"`
	Permutations int     `json:"permutations"`
	Rho          float64 `json:"rho"`
	P            float64 `json:"p"`

	shown report.Series
}

// MeasureIndependence embeds the first keystrokes of a random sample of at most
// the given number of subjects.
func MeasureIndependence(samples []table.Sample, m Embedder, keystrokes, most int, progress eval.Progress) (Independence, error) {
	const permutations, leastSubjects, shownPairs = 999, 4, 4000
	var chosen []table.Sample
	for _, sessions := range table.BySubject(samples) {
		for _, s := range sessions {
			if s.Timeline.Len() >= keystrokes {
				chosen = append(chosen, s)
				break
			}
		}
	}
	if len(chosen) < leastSubjects {
		return Independence{}, fmt.Errorf("it takes %d subjects with %d keystrokes in one session, and %d have that", leastSubjects, keystrokes, len(chosen))
	}
	n, rng := min(len(chosen), most), seeded()
	embedded := each(rng.Perm(len(chosen))[:n], progress.Stage(0, 2), func(i int) model.Embedding {
		return m.Embed(chosen[i].Timeline.Head(keystrokes))
	})
	person := pairwise(n, func(i, j int) float64 { return distance(embedded[i].Person, embedded[j].Person) })
	device := pairwise(n, func(i, j int) float64 { return distance(embedded[i].Device, embedded[j].Device) })

	result := Independence{Subjects: n, Permutations: permutations, shown: report.Series{Style: report.Scatter}}
	result.Rho, result.P = mantel(n, person, device, permutations, progress.Stage(1, 2))
	for i := 0; i < len(person); i += 1 + len(person)/shownPairs {
		result.shown.Add(person[i], device[i])
	}
	return result, nil
}

// Page implements [Result].
func (r Independence) Page() report.Page {
	t := report.Table{Title: "Mantel test", Columns: []string{"subjects", "Spearman's rho", "p", "permutations"},
		Note: "Rho near 0 means that the two vectors say different things. With many subjects, even a slight correlation has a small p."}
	t.Row(r.Subjects, decimals(3, r.Rho), decimals(3, r.P), r.Permutations)
	return report.Page{
		Title:   "Independence",
		Summary: "Whether subjects who are near as people are also near as devices (Section VII-A).",
		Blocks: []report.Block{t, report.Plot{Title: "Pairs of subjects", Wide: true, Series: []report.Series{r.shown},
			X: report.Axis{Label: "Distance between person vectors"}, Y: report.Axis{Label: "Distance between device vectors"}}},
	}
}
