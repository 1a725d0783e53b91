package eval

import (
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/tactus-auth/tactus/internal/account/profile"
	"github.com/tactus-auth/tactus/internal/evidence/entry"
	"github.com/tactus-auth/tactus/internal/research/report"
	"github.com/tactus-auth/tactus/internal/table"
	"github.com/tactus-auth/tactus/timeline"
)

// A Benchmark holds the outcome of the protocol in Killourhy and Maxion, "Comparing
// Anomaly-Detection Algorithms for Keystroke Dynamics" (2009).
type Benchmark struct {
	Subjects        int        `json:"subjects"`
	Skipped         int        `json:"skipped"`
	Tactus          SubjectEER `json:"tactus"`
	ScaledManhattan SubjectEER `json:"scaled_manhattan"`
	scored
}

// Size returns the number of subjects.
func (b Benchmark) Size() int { return b.Subjects }

// A SubjectEER sums up the equal error rates of subjects, each at their own threshold.
type SubjectEER struct {
	Mean      float64 `json:"eer"`
	Deviation float64 `json:"eer_sd"`
}

// A subject's first benchmarkHalf entries enrol, and their last are judged beside the
// first benchmarkImpostor of each other subject.
const benchmarkHalf, benchmarkImpostor = 200, 5

// MeasureBenchmark runs the benchmark on the text of the first entry in the samples.
func MeasureBenchmark(ctx context.Context, samples []table.Sample, progress Progress) (Benchmark, error) {
	var text timeline.Entry
	var typed [][]timeline.Entry
	subjects := table.BySubject(samples)
	for _, sessions := range subjects {
		var entries []timeline.Entry
		for _, s := range sessions {
			entries = append(entries, s.Entries...)
		}
		if text.Field == "" && len(entries) > 0 {
			text = entries[0]
		}
		entries = slices.DeleteFunc(entries, func(e timeline.Entry) bool { return e.Field != text.Field || len(e.Keys) != len(text.Keys) })
		if len(entries) >= 2*benchmarkHalf {
			typed = append(typed, entries)
		}
	}
	if len(typed) < 2 {
		return Benchmark{}, fmt.Errorf("the benchmark needs two subjects with %d entries each of the same text; for fewer, use --protocol entries", 2*benchmarkHalf)
	}
	b := Benchmark{Subjects: len(typed), Skipped: len(subjects) - len(typed)}
	var err error
	if b.Tactus, err = benchmark(ctx, typed, channelDetector, progress.Stage(0, 2)); err == nil {
		b.ScaledManhattan, err = benchmark(ctx, typed, scaledManhattan, progress.Stage(1, 2))
	}
	return b, err
}

// A detector learns from the owner's entries, and then scores others higher the more like them they are.
type detector func(enrolled []timeline.Entry) func(timeline.Entry) float64

func benchmark(ctx context.Context, typed [][]timeline.Entry, learn detector, progress Progress) (SubjectEER, error) {
	rates, err := ForEach(ctx, len(typed), progress, func(i int) float64 {
		score := learn(typed[i][:benchmarkHalf])
		var owner, impostors []float64
		for _, e := range typed[i][len(typed[i])-benchmarkHalf:] {
			owner = append(owner, score(e))
		}
		for _, j := range strangers(i, len(typed)) {
			for _, e := range typed[j][:benchmarkImpostor] {
				impostors = append(impostors, score(e))
			}
		}
		return EqualErrorRate(owner, impostors)
	})
	mean, deviation := stat.MeanStdDev(rates, nil)
	return SubjectEER{mean, deviation}, err
}

// EqualErrorRate returns that of some scores, which are higher for owners.
func EqualErrorRate(owners, strangers []float64) float64 {
	levels := slices.Compact(slices.Sorted(slices.Values(slices.Concat(owners, strangers))))
	count := func(scores []float64) []float64 {
		counts := make([]float64, len(levels))
		for _, score := range scores {
			level, _ := slices.BinarySearch(levels, score)
			counts[level]++
		}
		return counts
	}
	eer, _ := walkROC(count(owners), count(strangers), float64(len(owners)), float64(len(strangers)))
	return eer
}

func channelDetector(enrolled []timeline.Entry) func(timeline.Entry) float64 {
	template := entryTemplate(entry.NewInput(enrolled...))
	return func(e timeline.Entry) float64 {
		return template.Weigh(profile.NewProbe(entryChannel, entry.NewInput(e))).Person()
	}
}

// scaledManhattan is the best of the paper's detectors. It adds up each time's distance
// from the owner's mean, in units of the owner's mean absolute deviation.
func scaledManhattan(enrolled []timeline.Entry) func(timeline.Entry) float64 {
	var times [][]float64
	for _, e := range enrolled {
		times = append(times, timesOf(e))
	}
	mean, deviation := meanAndDeviation(times)
	return func(e timeline.Entry) float64 { return -scaledDistance(timesOf(e), mean, deviation) }
}

// timesOf returns each key's hold, and the time to its press from the previous press and release.
func timesOf(e timeline.Entry) (times []float64) {
	for i, k := range e.Keys {
		if times = append(times, k.Hold()); i > 0 {
			times = append(times, k.Press-e.Keys[i-1].Press, k.Press-e.Keys[i-1].Release)
		}
	}
	return times
}

// Page sets out both detectors' error rates.
func (b Benchmark) Page() report.Page {
	table := report.Table{Columns: []string{"Detector", "Mean EER", "Standard deviation"}}
	table.Row("Tactus", Percent(b.Tactus.Mean), Percent(b.Tactus.Deviation))
	table.Row(baselineName, Percent(b.ScaledManhattan.Mean), Percent(b.ScaledManhattan.Deviation))
	return report.Page{
		Title:   "Killourhy and Maxion's benchmark",
		Summary: fmt.Sprintf("%s; %d entries enrol, and each subject has their own threshold", Headcount(b.Subjects, b.Skipped, "entries"), benchmarkHalf),
		Model:   entryModel, Paper: report.KillourhyMaxion,
		Blocks: []report.Block{table},
	}
}
