package touch

import (
	"math"

	"github.com/tactus-auth/tactus/internal/lib/logistic"
)

// terms are the inputs of a logistic regression: a constant, and the results of
// [Model.ratios]. A calibration is its weights.
type (
	terms       [4]float64
	calibration terms
)

// Presses are correlated, so each further one adds less than the model assumes.
// At this many, their evidence is halved.
const redundancy = 10.0

func (m *Model) terms(e *evidence) terms {
	scatter, shared, rarity := m.ratios(e)
	return terms{1, soften(scatter / (1 + e.presses/redundancy)), soften(shared), rarity}
}

// soften discounts large ratios, which rest on the tails of the model, where it is least true.
func soften(ratio float64) float64 {
	const knee = 5
	return ratio / math.Sqrt(math.Sqrt(1+ratio*ratio/(knee*knee)))
}

func (c *calibration) score(t terms) float64 { return logistic.Score(c[:], t[:]) }

// discount scales down a score in the owner's favour if the population is simulated,
// since real people on one kind of phone are more alike than simulated ones. The factors
// let 1% of strangers' windows match among half of MOBIKEY's subjects.
func (p *Population) discount(score float64, kind int) float64 {
	if !p.simulated || score < 0 {
		return score
	}
	return score * [...]float64{pooled: 0.67, keyed: 0.52}[kind]
}

// calibrate weighs the terms so that scores are true log-likelihood ratios for
// each typist's last sitting, against their own earlier ones and against others'.
func (p *Population) calibrate(typists []Typist) {
	const ownWindows, strangers, strangerWindows, penalty = 120, 24, 8, 1e-3
	var examples [2][2][][]float64 // by kind, for owners and then strangers
	for i, t := range typists {
		m := NewModel(p)
		for _, sitting := range t[:len(t)-1] {
			for _, press := range sitting {
				m.Learn(press)
			}
		}
		for step := range min(1+strangers, len(typists)) {
			other, windows := typists[(i+step)%len(typists)], strangerWindows
			if step == 0 {
				windows = ownWindows
			}
			for w := range windows {
				// Windows of several sizes, spread over the sitting.
				presses, size := other[len(other)-1], [...]int{5, 15, 8, 25}[w%4]
				presses = presses[(w*(len(presses)-size)/windows+i)%(len(presses)-size):][:size]
				for kind, window := range [...][]Press{pooled: withoutKeys(presses), keyed: presses} {
					if e := m.gather(window); e.presses >= MinPresses && e.kind() == kind {
						x, class := m.terms(&e), &examples[kind][min(step, 1)]
						*class = append(*class, x[:])
					}
				}
			}
		}
	}
	for kind, classes := range examples {
		if len(classes[0]) > 0 && len(classes[1]) > 0 {
			p.calibration[kind] = calibration(logistic.Fit(classes[0], classes[1], penalty))
		}
	}
}

func withoutKeys(presses []Press) []Press {
	stripped := make([]Press, len(presses))
	for i, p := range presses {
		stripped[i] = p.WithoutKey()
	}
	return stripped
}
