package audit

import (
	"cmp"
	"context"
	"math"

	"github.com/tactus-auth/tactus/internal/lib/discriminant"
	"github.com/tactus-auth/tactus/internal/research/eval"
)

// Refit holds the error rates of a tracker that has adapted to a defence. They
// are means over folds of subjects, each judged by what was fitted on the rest.
type Refit struct {
	Folds   int `json:"folds"`
	Gallery int `json:"gallery"` // the most profiles that a probe is scored against: those of its fold
	eval.Figures
}

const (
	folds = 2

	// One training subject in validateEvery is held out to validate the fit.
	validateEvery = 4

	// chance is the ratio of variance between subjects to that within them which
	// noise alone gives: 0.5 with two samples a subject, plus a margin because the
	// fit picks the best of many directions.
	chance = 0.7

	// fewestSubjects leaves each fold two subjects to fit on and two to validate on.
	fewestSubjects = 4 * folds
)

func refit(ctx context.Context, subjects []subject, progress eval.Progress) (Refit, error) {
	var (
		metrics [len(eval.Kinds)][folds]eval.Metrics
		errs    [len(eval.Kinds) * folds]error
	)
	_, err := eval.ForEach(ctx, len(errs), progress, func(job int) (_ struct{}) {
		kind, fold := eval.Kinds[job/folds], job%folds
		tested, training := splitFold(subjects, fold, folds)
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

// splitFold divides subjects into equal folds, and returns one fold and the rest.
func splitFold(subjects []subject, fold, count int) (chosen, rest []subject) {
	for i, s := range subjects {
		if i%count == fold {
			chosen = append(chosen, s)
		} else {
			rest = append(rest, s)
		}
	}
	return chosen, rest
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
	validation, training := splitFold(subjects, 0, min(validateEvery, len(subjects)/2))
	examples := make([][][]float32, len(training))
	for i, s := range training {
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
		profiles, probes := t.vectors(validation)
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
