package train

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"testing"

	"github.com/tactus-auth/tactus/internal/lib/kernel"
	"github.com/tactus-auth/tactus/internal/lib/must"
	"github.com/tactus-auth/tactus/internal/model"
	"github.com/tactus-auth/tactus/internal/research/eval"
)

// smallPaper has the paper's operations, at a size that trains in seconds.
func smallPaper() model.Architecture {
	a := model.Paper()
	a.Events, a.Person[0].Units, a.Person[1].Units, a.Device[1].Units = 20, 32, 16, 16
	a.Device[0].Filters = []model.Filter{{Rows: 1, Units: 8}, {Rows: 1, Units: 4}, {Rows: 3, Units: 4}}
	return a
}

func trainingSubjects(t *testing.T, n int) []Subject {
	subjects, _, err := simulatedCorpus(n).split()
	if err != nil {
		t.Fatal(err)
	}
	return subjects
}

// tripletMethods returns a method for each of a's nets, with a batch drawn.
func tripletMethods(t *testing.T, a model.Architecture, pairs int) (methods []*tripletMethod) {
	cfg, subjects := testConfig(t, 1), trainingSubjects(t, MinSubjects)
	cfg.Pairs = pairs
	for _, job := range tasks {
		steps := must.Get(a.Plan(job.net(a)))
		m := must.Get(newTripletMethod(run{cfg, steps, newState(stream(1, 0, 0), steps), subjects}, a.Events))
		m.draw()
		methods = append(methods, m)
	}
	return methods
}

func TestOnlySemiHardTripletsCount(t *testing.T) {
	// From 0, the negative at 0.125 is hard and the one at 3 is easy.
	line := [][]float32{{0}, {0.25}, {0.125}, {3}, {1}, {1}}
	want := []triplet{{0, 4}, {0, 5}, {1, 4}, {1, 5}, {3, 0}, {4, 1}, {4, 2}, {5, 1}, {5, 2}}
	if triplets := semiHard(line); !slices.Equal(triplets, want) {
		t.Errorf("got %v, want %v", triplets, want)
	}
	loss, gradients := tripletLoss(line, []triplet{{0, 4}, {4, 1}})
	if want := [][]float32{{0}, {1}, {0}, {0}, {-1}, {0}}; loss != 0.25 || !reflect.DeepEqual(gradients, want) {
		t.Errorf("the loss is %g, with gradients %v", loss, gradients)
	}
	if loss, _ := tripletLoss(line, nil); loss != 0 {
		t.Errorf("without triplets, the loss is %g", loss)
	}
}

func TestCachedGradientsAgreeWithFiniteDifferences(t *testing.T) {
	for _, m := range tripletMethods(t, smallPaper(), 18) {
		if m.chunk == len(m.pieces) {
			t.Fatal("the batch is one chunk")
		}
		for _, w := range m.state.weights {
			if len(w.Shape) == 1 { // with no bias, a ReLU that reads zeros sits on its corner
				copy(w.Values, slices.Repeat([]float32{0.1}, len(w.Values)))
			}
		}
		embeddings := must.Get(m.embed(t.Context()))
		triplets := semiHard(embeddings)
		_, upstream := tripletLoss(embeddings, triplets)
		if err := m.propagate(t.Context(), upstream); err != nil || len(triplets) == 0 {
			t.Fatalf("%d triplets: %v", len(triplets), err)
		}
		checkGradients(t, m.state.weights, m.gradients, func() float64 {
			loss, _ := tripletLoss(must.Get(m.embed(t.Context())), triplets)
			return loss
		})
	}
}

func TestFullSizePaperNetsAgreeWithInferenceAndLearn(t *testing.T) {
	a := model.Paper()
	methods := tripletMethods(t, a, 2)
	network := must.Get(model.NewNetwork(a, merge(methods[0].state.weights, methods[1].state.weights), kernel.Float32))
	for i, m := range methods {
		before := must.Get(m.embed(t.Context()))
		m.extractor.LoadPiece(m.pieces[0])
		if cosine := kernel.Dot(before[0], eval.Kinds[i].Vector(network.Run(m.extractor.Feature))); !(cosine > 0.9999) {
			t.Errorf("%s: the cosine with inference is %f", m.steps[0].Name, cosine)
		}

		m.Rate = 0.001 // so that one step stays where the gradient holds
		triplets, loss := semiHard(before), must.Get(m.step(t.Context(), false))
		if after, _ := tripletLoss(must.Get(m.embed(t.Context())), triplets); !(after < loss) {
			t.Errorf("%s: a step took the loss from %f to %f", m.steps[0].Name, loss, after)
		}
	}
}

func TestTripletTrainingLowersTheError(t *testing.T) {
	subjects := trainingSubjects(t, 400)
	for i, c := range []struct{ events, steps int }{{50, 200}, {40, 150}} {
		a, job := smallPaper(), tasks[i]
		a.Events = c.events
		errorAfter := func(steps int) float64 {
			cfg := testConfig(t, steps)
			cfg.Pairs, cfg.Rate, cfg.Backend = 16, 2, serial()
			trained := must.Get(job.train(t.Context(), a, nil, subjects, checkpoint{path: job.checkpointPath(cfg.Checkpoints)}, cfg))
			untrained := newState(stream(1, 0, 0), must.Get(a.Plan(a.Person, a.Device))).weights
			return cohortError(t, must.Get(model.NewNetwork(a, merge(untrained, trained), kernel.Int8)), eval.Kinds[i])
		}
		before, after := errorAfter(0), errorAfter(c.steps)
		if t.Logf("%s net: the EER on unseen devices went from %.3f to %.3f", job.name, before, after); after > 0.9*before {
			t.Errorf("the %s net learnt too little", job.name)
		}
	}
}

func TestInterruptedTripletTrainingResumes(t *testing.T) {
	card, subjects := model.Card{Architecture: smallPaper()}, trainingSubjects(t, MinSubjects)
	config := func() Config {
		cfg := testConfig(t, 4)
		cfg.Pairs, cfg.Backend = 4, serial()
		return cfg
	}
	want, cfg := must.Get(trainNets(t.Context(), card, nil, subjects, config())), config()
	ctx, interrupt := context.WithCancel(t.Context())
	cfg.Progress = func(_ string, step int, _ float64) {
		if step == 2 {
			interrupt()
		}
	}
	if _, err := trainNets(ctx, card, nil, subjects, cfg); !errors.Is(err, context.Canceled) {
		t.Fatalf("interrupted: %v", err)
	}
	if resumed := must.Get(trainNets(t.Context(), card, nil, subjects, cfg)); !reflect.DeepEqual(resumed, want) {
		t.Error("the resumed run gave other weights")
	}
}
