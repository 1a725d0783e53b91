package train

import (
	"context"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/gomlx/compute"
	cuda "github.com/gomlx/compute-cuda"
	"github.com/gomlx/compute/gobackend"
	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"

	"github.com/tactus-auth/tactus/internal/decide"
	"github.com/tactus-auth/tactus/internal/lib/kernel"
	"github.com/tactus-auth/tactus/internal/lib/must"
	"github.com/tactus-auth/tactus/internal/model"
	"github.com/tactus-auth/tactus/internal/research/eval"
	"github.com/tactus-auth/tactus/internal/simulate"
	"github.com/tactus-auth/tactus/internal/table"
)

var population = simulate.Population{Seed: 11}

func simulatedCorpus(subjects int) *Corpus {
	samples := make([]table.Sample, subjects)
	for i := range samples {
		samples[i] = table.Sample{Subject: fmt.Sprint(i), Timeline: population.Session(i, 0, 1200)}
	}
	var c Corpus
	c.Add("simulated", samples)
	return &c
}

func testConfig(t *testing.T, steps int) Config {
	return Config{
		Architecture: model.Standard(), Steps: steps, Pairs: 32, Rate: 1, Backend: must.Get(gobackend.New("")),
		Checkpoints: t.TempDir(), Progress: func(string, int, float64) {},
	}
}

// serial returns a backend that always adds in the same order. The usual one
// divides its sums among whichever cores are free, which moves the last bits.
func serial() compute.Backend { return must.Get(gobackend.New("parallelism=0")) }

func cohortError(t *testing.T, network *model.Network, kind eval.Kind) float64 {
	var profiles, probes [][]float32
	for unseen := 10_000; unseen < 10_150; unseen++ {
		profiles = append(profiles, kind.Vector(network.Embed(population.Session(unseen, 0, 300))))
		probes = append(probes, kind.Vector(network.Embed(population.Session(unseen, 1, 300))))
	}
	return must.Get(eval.Measure(t.Context(), profiles, probes, nil)).EER
}

func TestTrainingLowersTheErrorAndCalibrates(t *testing.T) {
	corpus := simulatedCorpus(300)
	modelAfter := func(steps int) *model.Model {
		f, _, err := Train(t.Context(), corpus, testConfig(t, steps))
		if err != nil {
			t.Fatal(err)
		}
		return must.Get(model.New(must.Get(f.Encode())))
	}
	untrained, trained := modelAfter(0), modelAfter(120)
	if before, after := cohortError(t, untrained.Network, eval.Both), cohortError(t, trained.Network, eval.Both); after > before/2 {
		t.Errorf("the EER on unseen typists went from %.3f to %.3f", before, after)
	}

	var owners, strangers float64
	for unseen := 10_000; unseen < 10_050; unseen++ {
		score := func(typist int) float64 {
			similarity := trained.Embed(population.Session(unseen, 0, 900)).Similarity(trained.Embed(population.Session(typist, 1, 300)))
			return trained.Calibration[model.Full].Weigh(model.Comparison{Similarity: similarity, Profile: 900, Probe: 300}).Owner(decide.Tuning.NewDeviceOdds)
		}
		owners, strangers = owners+score(unseen)/50, strangers+score(unseen+1)/50
	}
	if owners < 1 || strangers > -1 {
		t.Errorf("owners score %.1f on average and strangers %.1f", owners, strangers)
	}
}

func TestResumingGivesTheSameModel(t *testing.T) {
	corpus, base := simulatedCorpus(MinSubjects), must.Get(model.ReadFile(model.DefaultName))
	tune := func(ctx context.Context, cfg Config) (model.File, error) {
		cfg.Base, cfg.Backend = &base, serial()
		f, _, err := Train(ctx, corpus, cfg)
		return f, err
	}
	want := must.Get(tune(t.Context(), testConfig(t, 6)))

	cfg := testConfig(t, 6)
	ctx, interrupt := context.WithCancel(t.Context())
	cfg.Progress = func(_ string, step int, _ float64) {
		if step == 3 {
			interrupt()
		}
	}
	if _, err := tune(ctx, cfg); !errors.Is(err, context.Canceled) {
		t.Fatalf("interrupted: %v", err)
	}
	other := cfg
	other.Seed++
	if _, err := tune(t.Context(), other); err == nil || !strings.Contains(err.Error(), "other data or settings") {
		t.Errorf("resuming with another seed: %v", err)
	}
	if resumed := must.Get(tune(t.Context(), cfg)); !reflect.DeepEqual(resumed, want) {
		t.Error("the resumed run gave another model")
	}
	if want.Provenance.Base.Name != base.Provenance.Name {
		t.Errorf("provenance is %+v", want.Provenance)
	}
}

func TestTooFewSubjectsAreRefused(t *testing.T) {
	if _, _, err := Train(t.Context(), simulatedCorpus(5), testConfig(t, 1)); err == nil || !strings.Contains(err.Error(), "only 5 of the 5") {
		t.Errorf("got %v", err)
	}
}

// forEachNet gives check a small batch for each net, and new weights.
func forEachNet(t *testing.T, check func(t *testing.T, b *batch, weights model.Weights)) {
	subjects, _, err := simulatedCorpus(MinSubjects).split()
	if err != nil {
		t.Fatal(err)
	}
	for _, job := range tasks {
		t.Run(job.name, func(t *testing.T) {
			steps := must.Get(model.Standard().Plan(job.net(model.Standard())))
			b, s := newBatch(steps, 8, 16), newState(stream(1, 0, 0), steps)
			s.addOdds(steps)
			b.fill(job, subjects, s.weights, 1, 0)
			check(t, b, s.weights)
		})
	}
}

// poolSampledWindows makes each Pool layer's value the mean of just the windows
// that carry its gradient, so that the gradient is exact.
func poolSampledWindows(b *batch, weights model.Weights) {
	for _, s := range b.steps {
		if s.Op != model.Pool {
			continue
		}
		whole := s
		whole.In.Width, whole.Window = s.Window*s.In.Width, 1
		pooler := model.NewPooler(whole, weights, kernel.Float32)
		for i := range 2 * len(b.pairs) {
			pooler.Mean(b.row(s.Name+pooledInput, i), b.row(s.Name+windowsInput, i), new([]float32))
		}
	}
}

func TestGradientsAgreeWithFiniteDifferences(t *testing.T) {
	forEachNet(t, func(t *testing.T, b *batch, weights model.Weights) {
		d := must.Get(newDifferentiator(must.Get(gobackend.New("")), b.objective(weights)))
		loss := func() float64 {
			poolSampledWindows(b, weights)
			return must.Get(d.run())
		}
		loss()
		checkGradients(t, weights, d.gradients.Clone(), loss)
	})
}

// checkGradients moves each tensor along its gradient, where the slope of the
// loss must be the gradient's length.
func checkGradients(t *testing.T, weights, gradients model.Weights, loss func() float64) {
	const step = 1e-3
	for name, gradient := range gradients {
		length, values := math.Sqrt(float64(kernel.Dot(gradient.Values, gradient.Values))), weights[name].Values
		at := func(distance float64) float64 {
			defer copy(values, slices.Clone(values))
			for i, g := range gradient.Values {
				values[i] += float32(distance / max(length, 1e-9) * float64(g))
			}
			return loss()
		}
		if slope := (at(step) - at(-step)) / (2 * step); !(math.Abs(slope-length) <= 0.03*length+0.002) {
			t.Errorf("%s: the slope is %.4f, and the gradient says %.4f", name, slope, length)
		}
	}
}

func TestGraphAgreesWithInference(t *testing.T) {
	architecture, weights := model.Standard(), model.Weights{}
	heads, crops := map[string][]float32{}, map[string]pair{}
	forEachNet(t, func(_ *testing.T, b *batch, w model.Weights) {
		outputs := graph.MustExecOnceN(must.Get(gobackend.New("")), func(g *graph.Graph) (outputs []*graph.Node) {
			n := nodes{}
			for _, from := range []model.Weights{w, b.inputs} {
				for name, tensor := range from {
					if n[name] = graph.ConstTensor(g, tensors.FromFlatDataAndDimensions(tensor.Values, tensor.Shape...)); strings.HasSuffix(name, keptInput) {
						n[name] = graph.OnesLike(n[name])
					}
				}
			}
			statistics := n.forward(b.steps)
			for _, s := range b.steps {
				if s.Op == model.BatchNorm {
					outputs = append(outputs, statistics[s.Parameters()[0].Name], statistics[s.Parameters()[1].Name])
				} else if s.Name == model.PersonHead || s.Name == model.DeviceHead {
					outputs = append(outputs, n[s.Name])
				}
			}
			return outputs
		})
		next := func() (values []float32) {
			values, outputs = tensors.MustCopyFlatData[float32](outputs[0]), outputs[1:]
			return values
		}
		for _, s := range b.steps {
			for _, p := range s.Parameters() {
				if weights[p.Name] = w[p.Name]; s.Op == model.BatchNorm {
					copy(w[p.Name].Values, next())
				}
			}
			if s.Name == model.PersonHead || s.Name == model.DeviceHead {
				heads[s.Name], crops[s.Name] = next()[:s.Units], b.pairs[0]
			}
		}
	})

	network := must.Get(model.NewNetwork(architecture, weights, kernel.Float32))
	person := kernel.Dot(heads[model.PersonHead], network.Embed(crops[model.PersonHead].profile).Person)
	device := kernel.Dot(heads[model.DeviceHead], network.Embed(crops[model.DeviceHead].profile).Device)
	if person < 0.999 || device < 0.9999 {
		t.Errorf("the cosines are %f for the person and %f for the device", person, device)
	}
}

func TestBackendsAgree(t *testing.T) {
	backends := map[string]compute.Backend{"cpu": must.Get(gobackend.New(""))}
	if gpu, err := cuda.New("notf32"); err == nil {
		backends["gpu"] = gpu
	}
	for name, backend := range backends {
		forEachNet(t, func(t *testing.T, b *batch, weights model.Weights) {
			d := must.Get(newDifferentiator(backend, b.objective(weights)))
			must.Get(d.run())
			if err := d.checkOnCPU(); err != nil {
				t.Errorf("%s: %v", name, err)
			}
			for _, gradient := range d.gradients {
				gradient.Values[0] += 100
			}
			if d.checkOnCPU() == nil {
				t.Errorf("%s: wrong gradients pass the check", name)
			}
		})
	}
}
