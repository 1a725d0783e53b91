package study

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tactus-auth/tactus/internal/research/eval"
	"github.com/tactus-auth/tactus/internal/research/report"
	"github.com/tactus-auth/tactus/internal/table"
)

const (
	folds       = 5
	mostClasses = 100
)

// Profiling is the paper's Table V.
type Profiling struct {
	Attributes []Attribute `json:"attributes"`
}

// An Attribute says how well device vectors predict one label for subjects that
// the forest never saw.
type Attribute struct {
	Label    string   `json:"label"`
	Classes  []string `json:"classes"`
	Subjects int      `json:"subjects"`
	Samples  int      `json:"samples"`

	// Baseline is the accuracy of always naming the most common class.
	Baseline float64 `json:"baseline"`
	Accuracy float64 `json:"accuracy"`

	// Confusion counts samples by their class, and then by the predicted one.
	Confusion [][]int `json:"confusion"`
}

// Profile predicts each of the labels, or else all that can be, in five folds
// by subject.
func Profile(samples []table.Sample, m Embedder, keystrokes int, labels []string, progress eval.Progress) (Profiling, error) {
	const mostPieces = 4
	var p Profiling
	chosen := len(labels) > 0
	if !chosen {
		labels = eval.UsualLabels(samples)
	}
	samples = slices.DeleteFunc(slices.Clone(samples), func(s table.Sample) bool { return s.Timeline.Len() < keystrokes })
	if len(samples) == 0 {
		return p, fmt.Errorf("no sample has %d keystrokes", keystrokes)
	}
	var tasks []task
	unfit := errors.New("the files have no label, which is another column with one value throughout a sample")
	for _, label := range labels {
		if t, err := newTask(samples, label); err == nil {
			tasks = append(tasks, t)
		} else if unfit = err; chosen {
			return p, err
		}
	}
	if len(tasks) == 0 {
		return p, unfit
	}

	embedded := each(samples, progress.Stage(0, len(tasks)+1), func(s table.Sample) (pieces [][]float32) {
		for _, start := range spread(s.Timeline.Len(), keystrokes, mostPieces) {
			pieces = append(pieces, m.Embed(s.Timeline.Slice(start, start+keystrokes)).Device)
		}
		return pieces
	})
	for i, t := range tasks {
		p.Attributes = append(p.Attributes, t.crossValidate(embedded, progress.Stage(i+1, len(tasks)+1)))
	}
	return p, nil
}

// A task gives each labelled sample its class and its subject's fold.
type task struct {
	Attribute
	members []member
}

type member struct{ sample, class, fold int }

func newTask(samples []table.Sample, label string) (task, error) {
	groups, err := eval.ByLabel(samples, label)
	if err != nil {
		return task{}, err
	}
	t := task{Attribute: Attribute{Label: label, Classes: slices.Sorted(maps.Keys(groups))}}
	if len(groups) < 2 || len(groups) > mostClasses {
		return t, fmt.Errorf("it takes 2 to %d values to predict, and %q has %d", mostClasses, label, len(groups))
	}
	// Assigning subjects to folds class by class spreads every class over the folds.
	foldOf, rng := map[string]int{}, seeded()
	for class, value := range t.Classes {
		group := groups[value]
		for _, i := range rng.Perm(len(group)) {
			subject := samples[group[i]].Subject
			if _, dealt := foldOf[subject]; !dealt {
				foldOf[subject] = len(foldOf) % folds
			}
			t.members = append(t.members, member{group[i], class, foldOf[subject]})
		}
	}
	if t.Subjects = len(foldOf); t.Subjects < folds {
		return t, fmt.Errorf("it takes %d subjects with a value of %q, and %d have one", folds, label, t.Subjects)
	}
	return t, nil
}

func (t task) crossValidate(embedded [][][]float32, progress eval.Progress) Attribute {
	a := t.Attribute
	for range a.Classes {
		a.Confusion = append(a.Confusion, make([]int, len(a.Classes)))
	}
	for fold := range folds {
		var vectors [][]float32
		var labels []int
		for _, m := range t.members {
			if pieces := embedded[m.sample]; m.fold != fold {
				vectors, labels = append(vectors, pieces...), append(labels, slices.Repeat([]int{m.class}, len(pieces))...)
			}
		}
		trees := growForest(vectors, labels)
		for _, m := range t.members {
			if m.fold == fold {
				for _, vector := range embedded[m.sample] {
					a.Confusion[m.class][trees.predict(vector)]++
				}
			}
		}
		progress(fold+1, folds)
	}
	var right, most int
	for class, row := range a.Confusion {
		size := 0
		for _, count := range row {
			size += count
		}
		a.Samples, right, most = a.Samples+size, right+row[class], max(most, size)
	}
	a.Accuracy, a.Baseline = float64(right)/float64(a.Samples), float64(most)/float64(a.Samples)
	return a
}

// Page implements [Result].
func (p Profiling) Page() report.Page {
	t := report.Table{Title: "Accuracy on unseen subjects", Columns: []string{"label", "classes", "subjects", "samples", "baseline", "profiling"},
		Note: "The baseline always names the most common class."}
	bars := report.Plot{Title: "Accuracy", Y: report.Axis{Label: "Share predicted rightly", Max: 1, Percent: true},
		Series: []report.Series{{Name: "profiling", Style: report.Bars}, {Name: "baseline", Style: report.Bars}}}
	var confusions []report.Block
	for i, a := range p.Attributes {
		t.Row(a.Label, len(a.Classes), a.Subjects, a.Samples, percent(a.Baseline), percent(a.Accuracy))
		bars.X.Categories = append(bars.X.Categories, a.Label)
		bars.Series[0].Add(float64(i), a.Accuracy)
		bars.Series[1].Add(float64(i), a.Baseline)
		confusions = append(confusions, a.heatMap())
	}
	return report.Page{
		Title:   "Profiling",
		Summary: fmt.Sprintf("What a random forest can tell from the device vector, in %d folds by subject (Table V).", folds),
		Blocks:  append([]report.Block{t, bars}, confusions...),
	}
}

func (a Attribute) heatMap() report.HeatMap {
	h := report.HeatMap{Title: a.Label + ": share of each class", Columns: len(a.Classes), Max: 1, Wide: len(a.Classes) > 12,
		X: report.Axis{Label: "Predicted", Categories: a.Classes}, Y: report.Axis{Label: "True", Categories: a.Classes, Reversed: true}}
	for _, row := range a.Confusion {
		shares := make([]float64, len(row))
		for i, count := range row {
			shares[i] = float64(count)
		}
		floats.Scale(1/floats.Sum(shares), shares)
		h.Values = append(h.Values, shares...)
	}
	return h
}
