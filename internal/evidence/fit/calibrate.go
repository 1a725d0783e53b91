package fit

import (
	"github.com/tactus-auth/tactus/internal/evidence"
	"github.com/tactus-auth/tactus/internal/lib/logistic"
)

// The trials of a few accounts can be told apart without error, which proves little.
// So the penalty on a calibration's weights is this, over the number of accounts.
const penalty = 0.002

func calibrate(trials []trial, similarities []evidence.Similarity, accounts int) evidence.Calibration {
	c := evidence.Calibration{Least: trials[0].amounts()}
	for _, t := range trials {
		a := t.amounts()
		c.Least = evidence.Amounts{Reference: min(c.Least.Reference, a.Reference), Window: min(c.Least.Window, a.Window)}
		c.Most = evidence.Amounts{Reference: max(c.Most.Reference, a.Reference), Window: max(c.Most.Window, a.Window)}
	}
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
