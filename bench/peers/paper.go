//go:build unix

package main

import (
	"math"
	"math/rand/v2"

	"github.com/tactus-auth/tactus/bench/internal/meter"
	"github.com/tactus-auth/tactus/clock"
	"github.com/tactus-auth/tactus/internal/lib/kernel"
	"github.com/tactus-auth/tactus/internal/model"
	"github.com/tactus-auth/tactus/internal/simulate"
)

var pieceInput = meter.Count(clock.ImageEvents, "events")

// piece returns the event times of a simulated sample of the paper's length.
func piece() []float64 {
	return model.Pieces(simulate.Population{Seed: 1}.Session(0, 0, sampleLength), clock.ImageEvents)[0]
}

// paper times each of the paper's nets, with random weights and its input ready.
func (b *bench) paper() error {
	var extractor model.Extractor
	extractor.LoadPiece(piece())
	features := map[string][]float32{}
	for _, name := range []string{model.Phases, model.Intervals, model.Length} {
		features[name] = extractor.Feature(name)
	}

	// A model needs two nets, so a single product stands in for the other.
	fpnet, taunet := model.Paper(), model.Paper()
	fpnet.Person = model.Net{{Name: model.PersonHead, Op: model.Head, Inputs: []string{model.Length}, Units: 1}}
	taunet.Device = model.Net{{Name: model.DeviceHead, Op: model.Head, Inputs: []string{model.Length}, Units: 1}}
	comparisons := []comparison{
		{name: "FPNET", input: pieceInput, peers: []string{"fpnet"}},
		{name: "TAUNET", input: pieceInput, peers: []string{"taunet"}},
	}
	repeats := []int{2, 20} // as for the peers
	for i, a := range []model.Architecture{fpnet, taunet} {
		network, err := randomNetwork(a)
		if err != nil {
			return err
		}
		comparisons[i].ours = perItem(repeats[i], func(int) { network.Run(func(name string) []float32 { return features[name] }) })
	}
	return b.compare(comparisons...)
}

func randomNetwork(a model.Architecture) (*model.Network, error) {
	steps, err := a.Plan(a.Person, a.Device)
	if err != nil {
		return nil, err
	}
	weights := model.Weights{}
	for _, step := range steps {
		for _, p := range step.Parameters() {
			t := model.NewTensor(p.Shape...)
			for i := range t.Values {
				t.Values[i] = float32(rand.NormFloat64() / math.Sqrt(float64(p.Shape[0])))
			}
			weights[p.Name] = t
		}
	}
	return model.NewNetwork(a, weights, kernel.Int8)
}

// clock times the paper's coarse and fine searches for a clock's frequency.
func (b *bench) clock() error {
	const repeats = 200
	times := piece()
	spectrum := clock.Spectrum(times)
	coarse := clock.RhythmHz
	for hz := coarse; hz < clock.NyquistHz; hz++ {
		if spectrum[hz] > spectrum[coarse] {
			coarse = hz
		}
	}
	notes := map[string]any{"times": times, "spectrum": spectrum[1:], "coarse": coarse, "fine": clock.Refine(times, float64(coarse))}
	if err := b.share("clock", nil, notes); err != nil {
		return err
	}
	return b.compare(comparison{
		name: "`clock.Spectrum`", input: pieceInput, peers: []string{"spectrum"},
		ours: perItem(repeats, func(int) { clock.Spectrum(times) }),
	}, comparison{
		name: "`clock.Refine`", input: pieceInput, peers: []string{"fine_search"},
		ours: perItem(repeats, func(int) { clock.Refine(times, float64(coarse)) }),
	})
}
