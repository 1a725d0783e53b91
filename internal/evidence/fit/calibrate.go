package fit

import (
	"math/rand/v2"
	"slices"

	"github.com/tactus-auth/tactus/internal/evidence"
	"github.com/tactus-auth/tactus/internal/lib/logistic"
)

// The trials of a few accounts can be told apart without error, which proves little.
// So the penalty on a calibration's weights is this, over the number of accounts.
const penalty = 0.002

func calibrate(trials []trial, similarities []evidence.Similarity, accounts int, drift float64) evidence.Calibration {
	c := evidence.Calibration{Least: trials[0].amounts()}
	for _, t := range trials {
		a := t.amounts()
		c.Least = evidence.Amounts{Reference: min(c.Least.Reference, a.Reference), Window: min(c.Least.Window, a.Window)}
		c.Most = evidence.Amounts{Reference: max(c.Most.Reference, a.Reference), Window: max(c.Most.Window, a.Window)}
	}
	similarities = drifted(trials, similarities, drift)
	regress := func(inputs func(evidence.Similarity) []float64) []float64 {
		terms := map[bool][][]float64{}
		for i, t := range trials {
			terms[t.genuine()] = append(terms[t.genuine()], c.Terms(t.amounts(), inputs(similarities[i])...))
		}
		return logistic.Fit(terms[true], terms[false], penalty/float64(accounts))
	}
	c.Person = regress(func(s evidence.Similarity) []float64 { return []float64{s.Person} })
	c.Device = regress(func(s evidence.Similarity) []float64 { return []float64{s.Device} })
	c.Both = regress(func(s evidence.Similarity) []float64 { return []float64{s.Person, s.Device} })
	return c
}

// drifted moves each of the owners' similarities toward the strangers' mean, by a
// random share of the way up to drift.
func drifted(trials []trial, similarities []evidence.Similarity, drift float64) []evidence.Similarity {
	var person, device, strangers float64
	for i, t := range trials {
		if !t.genuine() {
			person, device, strangers = person+similarities[i].Person, device+similarities[i].Device, strangers+1
		}
	}
	moved, rng := slices.Clone(similarities), rand.New(rand.NewPCG(1, 1))
	for i, t := range trials {
		if s, share := &moved[i], drift*rng.Float64(); t.genuine() {
			s.Person += share * (person/strangers - s.Person)
			s.Device += share * (device/strangers - s.Device)
		}
	}
	return moved
}
