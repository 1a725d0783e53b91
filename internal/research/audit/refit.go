package audit

import (
	"cmp"
	"context"
	"math"

	"github.com/tactus-auth/tactus/internal/research/discriminant"
	"github.com/tactus-auth/tactus/internal/research/eval"
)

// Refit holds the error rates of a tracker that has adapted to a defence. They
// are means over folds of subjects, each judged by what was fitted on the rest.
type Refit struct {
	Folds   int `json:"folds"`
	Gallery int `json:"gallery"` // the most profiles that a probe meets: those of its fold
	eval.Figures
}

const (
	folds = 2

	// One training subject in judgeEvery is not fitted on, but judges the fit.
	judgeEvery = 4

	// chance is a half, for two stretches of typing a subject, and a margin for
	// picking the best of many directions.
	chance = 0.7

	// fewestSubjects leaves each fold two subjects to fit on and two to judge.
	fewestSubjects = 4 * folds
)

func refit(ctx context.Context, subjects []subject, progress eval.Progress) (Refit, error) {
	var (
		metrics [len(eval.Kinds)][folds]eval.Metrics
		errs    [len(eval.Kinds) * folds]error
	)
	_, err := eval.ForEach(ctx, len(errs), progress, func(job int) (_ struct{}) {
		kind, fold := eval.Kinds[job/folds], job%folds
		tested, training := deal(subjects, fold, folds)
		t, err := train(ctx, kind, training)
		if err == nil {
			profiles, probes := t.vectors(tested)
			metrics[kind][fold], err = eval.Measure(ctx, profiles, probes, nil)
		}
		errs[job] = err
		return
	})
	r := Refit{Folds: folds, Gallery: (len(subjects) + folds - 1) / folds}
	for _, kind := range eval.Kinds {
		*r.Of(kind) = eval.Average(metrics[kind][:]...)
	}
	return r, cmp.Or(err, cmp.Or(errs[:]...))
}

// deal returns one of some equal hands of subjects, and all the others.
func deal(subjects []subject, hand, hands int) (dealt, rest []subject) {
	for i, s := range subjects {
		if i%hands == hand {
			dealt = append(dealt, s)
		} else {
			rest = append(rest, s)
		}
	}
	return dealt, rest
}

// A tracker scores by a blend of the model's cosine and that of a projection
// fitted on defended typing.
type tracker struct {
	kind       eval.Kind
	projection *discriminant.Projection
	share      float64 // of the projection
}

// train fits a tracker, and has subjects that it was not fitted on choose the
// blend. A projection that does not help is thus left out.
func train(ctx context.Context, kind eval.Kind, subjects []subject) (tracker, error) {
	judges, teachers := deal(subjects, 0, min(judgeEvery, len(subjects)/2))
	examples := make([][][]float32, len(teachers))
	for i, s := range teachers {
		for _, v := range s.views {
			examples[i] = append(examples[i], v.features(kind))
		}
	}
	projection, err := discriminant.Fit(examples, chance)
	if err != nil {
		return tracker{}, err
	}

	var best tracker
	lowest := math.Inf(1)
	for _, share := range []float64{0, 0.5, 0.8, 1} {
		t := tracker{kind, projection, share}
		profiles, probes := t.vectors(judges)
		eer, err := eval.EER(ctx, profiles, probes)
		if err != nil {
			return tracker{}, err
		}
		if eer < lowest {
			best, lowest = t, eer
		}
	}
	return best, nil
}

func (t tracker) vectors(subjects []subject) (profiles, probes [][]float32) {
	for _, s := range subjects {
		profiles, probes = append(profiles, t.vector(s.enrolled())), append(probes, t.vector(s.probe()))
	}
	return profiles, probes
}

func (t tracker) vector(v view) (blend []float32) {
	add := func(share float64, part []float32) {
		for _, x := range part {
			blend = append(blend, float32(math.Sqrt(share))*x)
		}
	}
	add(1-t.share, t.kind.Vector(v.Embedding))
	add(t.share, t.projection.Apply(v.features(t.kind)))
	return blend
}
