// Package study runs the analyses of "Device Fingerprinting with Peripheral
// Timestamps" on any recordings. Each result marshals to JSON, and lays itself
// out as a page of tables and plots. All randomness is seeded.
package study

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/tactus-auth/tactus/internal/lib/kernel"
	"github.com/tactus-auth/tactus/internal/model"
	"github.com/tactus-auth/tactus/internal/research/eval"
	"github.com/tactus-auth/tactus/internal/research/report"
	"github.com/tactus-auth/tactus/timeline"
)

// A Result is the outcome of a study.
type Result interface{ Page() report.Page }

// An Embedder turns typing into a model's embeddings.
type Embedder interface {
	Embed(timeline.Timeline) model.Embedding
}

// each returns f of every item, worked out on all cores.
func each[In, Out any](items []In, progress eval.Progress, f func(In) Out) []Out {
	results, _ := eval.ForEach(context.Background(), len(items), progress, func(i int) Out { return f(items[i]) }) // Only a context fails it.
	return results
}

// embedTrials embeds the enrolment and the probe of every subject, in a seeded
// random order.
func embedTrials(c eval.Cohort, m Embedder, progress eval.Progress) [][2]model.Embedding {
	return each(seeded().Perm(c.Subjects), progress, func(subject int) [2]model.Embedding {
		t := c.Trial(subject)
		return [2]model.Embedding{m.Embed(t.Enrolled), m.Embed(t.Probe)}
	})
}

func seeded() *rand.Rand { return rand.New(rand.NewPCG(1, 1)) }

// spread returns the starts of up to most pieces of a size, which do not overlap
// and are spread evenly over total.
func spread(total, size, most int) []int {
	fit := total / size
	starts := make([]int, min(fit, most))
	for i := 1; i < len(starts); i++ {
		starts[i] = i * (fit - 1) / (len(starts) - 1) * size
	}
	return starts
}

// distance is the Euclidean distance between two unit vectors.
func distance(a, b []float32) float64 { return math.Sqrt(max(2-2*float64(kernel.Dot(a, b)), 0)) }

// correlation is Pearson's r, or zero if either side does not vary.
func correlation(x, y []float64) float64 {
	if r := stat.Correlation(x, y, nil); !math.IsNaN(r) {
		return r
	}
	return 0
}

func quantile(p float64, values []float64) float64 {
	return stat.Quantile(p, stat.Empirical, slices.Sorted(slices.Values(values)), nil)
}

func percent(share float64) string {
	if math.IsNaN(share) {
		return "-"
	}
	return fmt.Sprintf("%.1f%%", 100*share)
}

func decimals(places int, v float64) string {
	if math.Abs(v) < math.Pow10(-places)/2 {
		v = 0 // and not -0
	}
	return fmt.Sprintf("%.*f", places, v)
}
