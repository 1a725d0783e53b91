package train

import (
	"context"
	"math"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/tactus-auth/tactus/internal/model"
)

// A pairMethod trains nets that read whole timelines, by comparing every
// profile in a batch with every probe.
type pairMethod struct {
	run
	task  task
	batch *batch
	d     *differentiator
}

func newPairMethod(r run, job task) (m *pairMethod, err error) {
	const sampledWindows = 24
	r.state.addOdds(r.steps)
	m = &pairMethod{run: r, task: job, batch: newBatch(r.steps, r.Pairs, sampledWindows)}
	m.d, err = newDifferentiator(r.Backend, m.batch.objective(r.state.weights))
	return m, err
}

// addOdds adds the parameters by which the loss turns each head's cosines into odds.
func (s *state) addOdds(steps []model.Step) {
	const firstScale, firstThreshold = 14, 0.7
	for _, step := range steps {
		if step.Op == model.Head {
			s.add(step.Name+logScaleParameter, constant(math.Log(firstScale)), len(cropLengths))
			s.add(step.Name+thresholdParameter, constant(firstThreshold), len(cropLengths))
		}
	}
}

func (b *batch) objective(weights model.Weights) objective {
	return objective{b.steps, weights, b.inputs, func(n nodes) *graph.Node { return n.loss(b.steps) }}
}

func (m *pairMethod) step(_ context.Context, check bool) (float64, error) {
	s := m.state
	m.batch.fill(m.task, m.subjects, s.weights, m.Seed, s.step)
	loss, err := m.d.run()
	if err == nil && check {
		err = m.d.checkOnCPU()
	}
	if err == nil {
		s.update(adam{beta2: 0.99, epsilon: 1e-8, weightDecay: 0.1}, m.d.gradients, m.d.statistics, m.Rate*oneCycle(s.step, m.Steps))
	}
	return loss, err
}
