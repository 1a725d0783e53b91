// Package train makes Tactus models: it trains the nets that an architecture
// describes, and calibrates them on subjects that it held out.
package train

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"time"

	"github.com/gomlx/compute"
	"golang.org/x/sync/errgroup"

	"github.com/tactus-auth/tactus/internal/lib/kernel"
	"github.com/tactus-auth/tactus/internal/model"
)

// Config says how to train.
type Config struct {
	Name, Terms string // for the model's provenance

	Steps int // for each net
	Pairs int // of crops in each step, each from another subject
	Seed  uint64

	// Base is a model to fine-tune. Without one, Architecture starts from nothing.
	Base         *model.File
	Architecture model.Architecture
	// Rate scales the learning rate.
	Rate float64
	// Benchmark aims at the lowest error where each person has one device, as in
	// published protocols. Each net then learns the other's job too, which makes
	// the verdicts unfit for a stranger at the owner's keyboard.
	Benchmark bool

	Backend compute.Backend
	// Checkpoints is a directory. A run that finds its own checkpoints there goes on from them.
	Checkpoints string
	// Progress is called after each step, on one goroutine for each net.
	Progress func(net string, step int, loss float64)
}

const checkpointInterval = 30 * time.Second

// Train returns a calibrated model, and the subjects that calibrated it. If ctx
// ends first, it saves checkpoints and returns ctx's error.
func Train(ctx context.Context, corpus *Corpus, cfg Config) (model.File, []Subject, error) {
	if cfg.Steps < 0 || cfg.Pairs < 2 || cfg.Rate <= 0 {
		return model.File{}, nil, errors.New("training needs at least 0 steps, 2 pairs in each, and a rate above 0")
	}
	training, heldOut, err := corpus.split()
	if err != nil {
		return model.File{}, nil, err
	}
	cfg.Pairs = min(cfg.Pairs, len(training)) &^ 1

	base := model.File{Architecture: cfg.Architecture}
	provenance := model.Provenance{
		Name: cfg.Name, Terms: cfg.Terms, Sources: corpus.sources,
		TrainingSubjects: len(training), CalibrationSubjects: len(heldOut),
		Steps: cfg.Steps, Pairs: cfg.Pairs, Rate: cfg.Rate, Seed: cfg.Seed, Benchmark: cfg.Benchmark,
	}
	if cfg.Base != nil {
		base, provenance.Base = *cfg.Base, &cfg.Base.Provenance
	}
	f := model.File{Architecture: base.Architecture, Provenance: provenance}

	if f.Weights, err = trainNets(ctx, f.Card, base.Weights, training, cfg); err != nil {
		return model.File{}, nil, err
	}
	network, err := model.NewNetwork(f.Architecture, f.Weights, kernel.Int8)
	if err != nil {
		return model.File{}, nil, err
	}
	f.Calibration, err = calibrate(network, heldOut, base.Calibration, cfg.Seed)
	return f, heldOut, err
}

// trainNets trains the nets side by side, and returns the weights to ship.
func trainNets(ctx context.Context, card model.Card, base model.Weights, subjects []Subject, cfg Config) (model.Weights, error) {
	settings, err := json.Marshal(card)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(cfg.Checkpoints, 0o700); err != nil {
		return nil, err
	}
	group, ctx := errgroup.WithContext(ctx)
	trained := make([]model.Weights, len(tasks))
	for i, job := range tasks {
		if cfg.Benchmark {
			job.draw, job.groups = drawAsRecorded, 0
		}
		saved := checkpoint{job.checkpointPath(cfg.Checkpoints), fmt.Sprintf("%x", sha256.Sum256(settings))}
		group.Go(func() (err error) {
			if trained[i], err = job.train(ctx, card.Architecture, base, subjects, saved, cfg); err != nil {
				return fmt.Errorf("%s net: %w", job.name, err)
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return merge(trained...), nil
}

// A method trains one net.
type method interface {
	// step takes the net's state one step further, or fails and leaves it as it
	// was. With check, it compares the gradients with the CPU backend's.
	step(ctx context.Context, check bool) (loss float64, err error)
}

// A run is the settings, state and data of one net's training.
type run struct {
	Config
	steps    []model.Step
	state    *state
	subjects []Subject
}

func (job task) train(ctx context.Context, a model.Architecture, base model.Weights, subjects []Subject, saved checkpoint, cfg Config) (model.Weights, error) {
	steps, err := a.Plan(job.net(a))
	if err != nil {
		return nil, err
	}
	s := newState(stream(cfg.Seed, -1, 0), steps)
	var m method
	if r := (run{cfg, steps, s, subjects}); a.Events > 0 {
		m, err = newTripletMethod(r, a.Events)
	} else {
		m, err = newPairMethod(r, job)
	}
	if err != nil {
		return nil, err
	}
	for name, t := range s.weights {
		copy(t.Values, base[name].Values)
	}
	if err := saved.restore(s); err != nil {
		return nil, err
	}

	lastSave, first := time.Now(), s.step
	for s.step < cfg.Steps && ctx.Err() == nil {
		loss, err := m.step(ctx, s.step == first)
		if ctx.Err() != nil && errors.Is(err, ctx.Err()) {
			break
		} else if err != nil {
			return nil, err
		}
		if math.IsNaN(loss) || math.IsInf(loss, 0) {
			return nil, fmt.Errorf("the loss became %v at step %d; try a lower rate", loss, s.step)
		}
		cfg.Progress(job.name, s.step, loss)
		if time.Since(lastSave) > checkpointInterval {
			if err := saved.save(s); err != nil {
				return nil, err
			}
			lastSave = time.Now()
		}
	}
	if err := errors.Join(saved.save(s), ctx.Err()); err != nil {
		return nil, err
	}
	for _, step := range steps {
		if step.Op == model.Pool {
			model.RoundPool(step, s.weights)
		}
	}
	return s.weights, nil
}
