//go:build unix

package main

import (
	"slices"

	"github.com/tactus-auth/tactus/bench/internal/meter"
	"github.com/tactus-auth/tactus/internal/lib/kernel"
	"github.com/tactus-auth/tactus/internal/model"
)

// nets times the default model's nets, on features that both sides are given.
func (b *bench) nets() error {
	const inputs = 256 // too many to stay in cache
	samples, err := b.samples()
	if err != nil {
		return err
	}
	f, err := model.ReadFile(model.DefaultName)
	if err != nil {
		return err
	}
	network, err := model.NewNetwork(f.Architecture, f.Weights, kernel.Int8)
	if err != nil {
		return err
	}
	steps, err := f.Architecture.Plan(f.Architecture.Person, f.Architecture.Device)
	if err != nil {
		return err
	}

	var extractor model.Extractor
	rows := map[string][][]float32{}
	for i := range inputs {
		extractor.Load(samples[i%len(samples)].Timeline)
		for _, name := range []string{model.Keystrokes, model.Length, model.Spectrum, model.Rhythm, model.Gaps} {
			rows[name] = append(rows[name], slices.Clone(extractor.Feature(name)))
		}
	}
	run := func(i int) model.Embedding {
		return network.Run(func(name string) []float32 { return rows[name][i%inputs] })
	}
	for i := range inputs {
		e := run(i)
		rows["expected"] = append(rows["expected"], slices.Concat(e.Person, e.Device, e.Both))
	}
	for name := range rows {
		f.Weights[name] = matrix(rows[name])
	}
	if err := b.share("nets", f.Weights, map[string]any{"steps": steps, "blend": f.Architecture.Blend}); err != nil {
		return err
	}
	return b.compare(comparison{name: "The built-in nets alone", input: meter.Count(sampleLength, "keystrokes"), ours: perItem(2*inputs, func(i int) { run(i) }), peers: []string{"nets"}})
}
