// Package audit measures how recognisable typists and their devices stay behind
// a defence, both to a model as it is and to a tracker that adapts.
package audit

import (
	"context"
	"fmt"

	"github.com/tactus-auth/tactus/internal/model"
	"github.com/tactus-auth/tactus/internal/research/eval"
)

// A Result is one defence's latency, and the error rates behind it.
type Result struct {
	Defense Defense `json:"defense"`
	Latency float64 `json:"latency_ms"` // the mean time that an event is held back

	// Typing holds the error rates of the unchanged model, with enrolment and probe
	// both defended.
	eval.Typing

	Refit Refit `json:"refit"`
}

// Measure puts every subject of a cohort behind a defence.
func Measure(ctx context.Context, m *model.Model, cohort eval.Cohort, d Defense, progress eval.Progress) (Result, error) {
	if cohort.Subjects < fewestSubjects {
		return Result{}, fmt.Errorf("refitting on some subjects and judging others takes at least %d, and only %d have enough typing",
			fewestSubjects, cohort.Subjects)
	}
	const stages = 3
	subjects, err := eval.ForEach(ctx, cohort.Subjects, progress.Stage(0, stages), func(i int) subject {
		return observe(m, d, cohort, i)
	})
	if err != nil {
		return Result{}, err
	}

	result, embedded := Result{Defense: d, Typing: eval.Typing{Cohort: cohort}}, make([][2]model.Embedding, len(subjects))
	for i, s := range subjects {
		embedded[i] = [2]model.Embedding{s.enrolled().Embedding, s.probe().Embedding}
		result.Latency += s.latency / float64(len(subjects))
	}
	if result.Figures, err = eval.MeasureEmbeddings(ctx, embedded, progress.Stage(1, stages)); err != nil {
		return Result{}, err
	}
	result.Refit, err = refit(ctx, subjects, progress.Stage(2, stages))
	return result, err
}
