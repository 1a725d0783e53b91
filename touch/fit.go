package touch

import (
	"errors"
	"slices"
)

// MinTypists is the fewest people on whom a population can be fitted.
const MinTypists = 6

// A Typist is one person's presses: a list for each sitting, in order of typing.
type Typist [][]Press

// Usable reports whether [Fit] can use the typist. It ignores sittings of under
// 50 presses, and needs [MinProfile] presses before the last of the others.
func (t Typist) Usable() bool {
	long, earlier := t.longSittings(), 0
	for _, sitting := range long[:max(len(long)-1, 0)] {
		earlier += len(sitting)
	}
	return earlier >= MinProfile
}

func (t Typist) longSittings() Typist {
	const shortest = 50
	return slices.DeleteFunc(slices.Clone(t), func(sitting []Press) bool { return len(sitting) < shortest })
}

const (
	// The squared scale of Student's t, as a share of its variance.
	noiseShare = 0.6
	// Correlations from a few dozen people are partly chance.
	correlationWeight = 0.9
)

// Fit returns the population of some typists, who should be typical of a
// deployment's users and have its layout and kind of device. Presses need not
// have keys. For a feature that they lack, the default population's figures stand.
func Fit(typists []Typist) (*Population, error) { return fit(typists, false) }

// FitPortable is like [Fit], but leaves out what ties a population to one layout
// and one kind of device: the effects of keys, and the features' means and units.
func FitPortable(typists []Typist) (*Population, error) { return fit(typists, true) }

func fit(typists []Typist, portable bool) (*Population, error) {
	var usable []Typist
	for _, t := range typists {
		if t.Usable() {
			usable = append(usable, t.longSittings())
		}
	}
	if len(usable) < MinTypists {
		return nil, errors.New("touch: a population takes 6 typists, each with 200 presses and then another sitting of 50")
	}
	p := *DefaultPopulation()
	p.simulated = false
	p.estimate(observe(usable))
	if p.portable = portable; portable {
		p.effects = nil
	}
	p.calibrate(usable)
	return &p, nil
}

// estimate fits each part of the model by the method of moments, and subtracts it
// before fitting the next.
func (p *Population) estimate(s dataset) {
	p.pressureSlope = s.pressureSlope()
	for _, o := range s.all {
		o.features.explainPressure(p.pressureSlope)
	}
	mean, sitting, anyone := s.removeSittings()
	pooledNoise := s.variance()
	p.effects = map[context]*vector{}
	s.removeEffects(levelKey, p.effects)
	lessKeys := s.variance()
	s.removeEffects(levelPair, p.effects)
	total, key, pair := s.variance(), s.habitVariance(levelKey), s.habitVariance(levelPair)

	// Add back the pressure that size explains, since a model's means include it.
	mean.explainPressure(-p.pressureSlope)
	for _, effect := range p.effects {
		effect.explainPressure(-p.pressureSlope)
	}

	var measured [features]bool
	for d := range features {
		if measured[d] = pooledNoise[d] > 100*leastVariance; measured[d] {
			least := total[d] / 50
			p.mean[d] = mean[d]
			p.common[levelKey][d], p.common[levelPair][d] = max(pooledNoise[d]-lessKeys[d], 0), max(lessKeys[d]-total[d], 0)
			p.habit[levelKey][d] = max(key[d], least, leastVariance)
			p.habit[levelPair][d] = max(pair[d]-key[d], least, leastVariance)
			p.noise[keyed][d] = max(noiseShare*max(total[d]-pair[d], least), leastVariance)
			p.noise[pooled][d] = noiseShare * pooledNoise[d]
			p.sitting[d][d] = max(sitting[d][d], least, leastVariance)
			p.anyone[d][d] = max(anyone[d][d], p.sitting[d][d])
		}
		for j := range d {
			if measured[d] || measured[j] {
				p.sitting[d][j], p.anyone[d][j] = correlationWeight*sitting[d][j], correlationWeight*anyone[d][j]
			}
		}
	}
}
