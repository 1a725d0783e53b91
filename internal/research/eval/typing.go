package eval

import (
	"context"
	"sync"

	"github.com/tactus-auth/tactus/internal/lib/parallel"
	"github.com/tactus-auth/tactus/internal/model"
)

// A Kind is what a score recognises.
type Kind int

// The kinds of score.
const (
	Person Kind = iota
	Device
	Both
)

// Kinds lists every kind, in the order of reports.
var Kinds = [...]Kind{Person, Device, Both}

var kindNames = [...]string{"person", "device", "both"}

func (k Kind) String() string { return kindNames[k] }

// Vector returns the part of an embedding that is of this kind.
func (k Kind) Vector(e model.Embedding) []float32 {
	return [...][]float32{e.Person, e.Device, e.Both}[k]
}

// Vectors returns that part of each subject's enrolment, and of their probe.
func (k Kind) Vectors(embedded [][2]model.Embedding) (profiles, probes [][]float32) {
	for _, pair := range embedded {
		profiles, probes = append(profiles, k.Vector(pair[0])), append(probes, k.Vector(pair[1]))
	}
	return profiles, probes
}

// ByKind holds a figure for each kind of score.
type ByKind[T any] struct {
	Person T `json:"person"`
	Device T `json:"device"`
	Both   T `json:"both"`
}

// Of returns the figure of one kind.
func (b *ByKind[T]) Of(k Kind) *T { return [...]*T{&b.Person, &b.Device, &b.Both}[k] }

// Figures holds the error rates of each kind of score.
type Figures struct {
	ByKind[Metrics]
	Curves [len(Kinds)]Curves `json:"-"`

	// Baseline is a classic method's, if it was asked for.
	Baseline       *Metrics `json:"baseline,omitempty"`
	baselineCurves Curves
}

// Typing holds the error rates of each embedding.
type Typing struct {
	Cohort
	Figures
	Sweep []Length `json:"sweep,omitempty"`

	scorers []scorer // of each kind, and then of any baseline
}

// Typing compares every probe with every enrolment, by cosine.
func (c Cohort) Typing(ctx context.Context, m *model.Model, progress Progress) (Typing, error) {
	const stages = 2 // embedding, and then scoring
	var baseline scorer
	if c.baseline {
		baseline = c.scaledManhattan()
	}
	embedded, err := ForEach(ctx, c.Subjects, progress.Stage(0, stages), func(i int) [2]model.Embedding {
		t := c.trials[i]
		if c.disposable {
			c.trials[i] = Trial{}
		}
		return [2]model.Embedding{m.Embed(t.Enrolled), m.Embed(t.Probe)}
	})
	if err != nil {
		return Typing{}, err
	}
	t := Typing{Cohort: c}
	if t.Figures, err = MeasureEmbeddings(ctx, embedded, progress.Stage(1, stages)); err != nil {
		return Typing{}, err
	}
	for _, kind := range Kinds {
		t.scorers = append(t.scorers, dotProducts(kind.Vectors(embedded)))
	}
	if c.baseline {
		t.Baseline, t.scorers = new(Metrics), append(t.scorers, baseline)
		*t.Baseline, t.baselineCurves, err = baseline.measure(ctx, nil)
	}
	return t, err
}

// MeasureEmbeddings measures each kind, given each subject's enrolment and probe.
func MeasureEmbeddings(ctx context.Context, embedded [][2]model.Embedding, progress Progress) (Figures, error) {
	var f Figures
	for stage, kind := range Kinds {
		profiles, probes := kind.Vectors(embedded)
		err := checkVectors(profiles, probes)
		if err == nil {
			*f.Of(kind), f.Curves[kind], err = dotProducts(profiles, probes).measure(ctx, progress.Stage(stage, len(Kinds)))
		}
		if err != nil {
			return Figures{}, err
		}
	}
	return f, nil
}

// ForEach returns f of each of 0 to n-1, worked out on all cores.
func ForEach[T any](ctx context.Context, n int, progress Progress, f func(i int) T) ([]T, error) {
	var mu sync.Mutex
	results, done := make([]T, n), 0
	parallel.For(n, func(i int) {
		if ctx.Err() != nil {
			return
		}
		results[i] = f(i)
		mu.Lock()
		defer mu.Unlock()
		done++
		progress(done, n)
	})
	return results, ctx.Err()
}
