//go:build unix

package main

import (
	"errors"
	"math/rand/v2"
	"slices"

	"github.com/tactus-auth/tactus/internal/model"
	"github.com/tactus-auth/tactus/internal/research/keysens"
	"github.com/tactus-auth/tactus/internal/simulate"
	"github.com/tactus-auth/tactus/touch"
)

// touch times the training of the discriminant model, on the paper's 3,000
// presses by the owner and 2,000 by each of three others.
func (b *bench) touch() error {
	sittings := func(subject, count int) (presses []touch.Press) {
		for session := range count {
			presses = append(presses, simulate.Population{Seed: 1}.Presses(subject, session, 500)...)
		}
		return presses
	}
	owner, others := sittings(0, 6), [][]touch.Press{sittings(1, 4), sittings(2, 4), sittings(3, 4)}

	var inputs [][]float32
	var keys []string
	for _, p := range slices.Concat(owner, slices.Concat(others...)) {
		var row []float32
		for _, x := range keysens.Inputs(p) {
			row = append(row, float32(x))
		}
		inputs, keys = append(inputs, row), append(keys, p.Key)
	}
	if err := b.share("touch", model.Weights{"inputs": matrix(inputs)}, map[string]any{"keys": keys, "owner": len(owner)}); err != nil {
		return err
	}
	var err error
	train := perItem(1, func(int) { _, err = keysens.TrainDiscriminant(rand.New(rand.NewPCG(1, 1)), owner, others) })
	return b.compare(comparison{
		name: "Training KeySens's nets", input: "9,000 presses", peers: []string{"key_nets"},
		ours: func() (float64, error) {
			seconds, timing := train()
			return seconds, errors.Join(err, timing)
		},
		note: "ours also fits the weights and the threshold",
	})
}
