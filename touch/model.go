package touch

import "math"

// The most presses that each kind of running mean rests on.
const (
	overallSpan = 4000
	habitSpan   = 400
	recentSpan  = 24
)

const (
	noisePrior = 100.0 // the weight, in presses, of the population's noise in the owner's
	noiseFloor = 0.2   // the owner's least noise, as a share of the population's
	// These replace them with a portable population, which is a poor guide to the
	// noise. A feature at the floor counts as constant, like drift on a screen that
	// reports few moves.
	portablePrior  = 2.0
	portableFloor  = 0.04
	habitVariation = 0.3 // how much a habit varies between sittings, as a share of its variance
)

// A Model is what is known of one owner's presses on one layout. It holds no
// text and no times, but its counts of keys are private: store it encrypted.
//
// A press is the population's usual one for its key, plus the owner's own way,
// their habit on that key and after the key before, an offset that lasts for
// the sitting, and noise with heavy tails.
type Model struct {
	population *Population
	presses    int

	overall average
	noise   [2]average // squared residuals, by kind
	first   vector     // the first value of each feature
	varies  [features]bool
	recent  [2]average // residuals in this sitting, by kind

	habits   *habits // nil until a press names its key
	postures postures
}

// The kinds of press.
const (
	pooled = iota
	keyed
)

// NewModel returns a model that knows nothing of its owner yet. It tells them
// from population, or from [DefaultPopulation] if that is nil.
func NewModel(population *Population) *Model {
	if population == nil {
		population = DefaultPopulation()
	}
	return &Model{population: population}
}

// Presses returns how many presses the model has learnt.
func (m *Model) Presses() int { return m.presses }

// Learn adds a press that is known to be the owner's. Presses should come in
// the order of typing.
func (m *Model) Learn(p Press) {
	var e expectation
	m.expect(&p, &e)
	m.learn(&e)
}

func (m *Model) learn(e *expectation) {
	var residual, squared vector
	measured := false
	for d, x := range &e.features {
		residual[d], squared[d] = math.NaN(), math.NaN()
		if !known(x) {
			continue
		}
		measured = true
		if m.overall.count[d] == 0 {
			m.first[d] = float64(float32(x))
			continue
		}
		m.varies[d] = m.varies[d] || float64(float32(x)) != m.first[d]
		residual[d] = x - e.owner.mean[d]
		squared[d] = noiseIn(residual[d]-m.recent[e.kind].mean[d], e.owner.variance[d], e.noise[d])
	}
	if !measured {
		return
	}
	m.presses = min(m.presses+1, math.MaxInt32)
	m.noise[e.kind].add(&squared, overallSpan)
	m.recent[e.kind].add(&residual, recentSpan)
	if e.kind == keyed {
		m.learnPooledNoise(e)
		m.learnHabits(e)
	}
	m.postures.add(&residual, e.kind, m)
	m.overall.add(&e.features, overallSpan)
}

// noiseIn estimates the noise's variance from one residual, given the residual's
// own. Student's t discounts outliers, so that one slip does not inflate it.
func noiseIn(residual, variance, noise float64) float64 {
	squared := residual * residual
	return noise * squared * (noiseTails + 1) / (noiseTails*variance + squared)
}

// learnPooledNoise uses a press with a key to estimate the noise of presses without one.
func (m *Model) learnPooledNoise(e *expectation) {
	var squared vector
	residual := e.features
	residual.subtract(&m.overall.mean)
	residual.explainPressure(m.population.pressureSlope)
	for d, x := range &residual {
		squared[d] = math.NaN()
		if m.overall.count[d] > 0 {
			noise := m.noiseOf(pooled, d)
			squared[d] = noiseIn(x-m.recent[keyed].mean[d], noise, noise)
		}
	}
	m.noise[pooled].add(&squared, overallSpan)
}

func (m *Model) learnHabits(e *expectation) {
	if m.habits == nil {
		m.habits = new(habits)
	}
	for level, c := range e.contexts {
		if c == 0 {
			continue
		}
		h := m.habits.find(c)
		if h == nil {
			h = m.habits.claim(c)
		}
		h.add(&e.features, habitSpan)
		if x, y := e.features[featureX], e.features[featureY]; level == levelKey && known(x+y) {
			h.thumbs.add(x, y, m.landingNoise(e))
		}
	}
}

// noiseOf is the owner's noise in a feature, shrunk toward the population's.
func (m *Model) noiseOf(kind, d int) float64 {
	own, usual := &m.noise[kind], m.population.noise[kind][d]
	prior, floor := noisePrior, noiseFloor
	if m.population.portable {
		prior, floor = portablePrior, portableFloor
	}
	return max((own.count[d]*own.mean[d]+prior*usual)/(own.count[d]+prior), floor*usual)
}

// landingNoise is the variance of one thumb's landings. It is no more than the
// population's, since two thumbs not yet told apart look like one unsteady one.
func (m *Model) landingNoise(e *expectation) landingNoise {
	usual := &m.population.noise[keyed]
	return landingNoise{min(e.noise[featureX], usual[featureX]), min(e.noise[featureY], usual[featureY])}
}

// judges reports whether a feature is one that the owner's presses are known to vary in.
func (m *Model) judges(d int, e *expectation) bool {
	const fewestUses = 10
	return m.varies[d] && m.overall.count[d] >= fewestUses && e.scale[d] > portableFloor*1.01
}

// An expectation holds a press, and the predictions of it for the owner and for
// a stranger. They leave out the offset that a sitting's presses share.
type expectation struct {
	features        vector
	contexts        [levels]context
	kind            int
	owner, stranger prediction
	noise           vector  // the part of the owner's variance that no learning removes
	scale           vector  // turns the population's variances into this device's
	share           float64 // of the owner's presses that the nearer thumb makes
}

type prediction struct{ mean, variance vector }

func (m *Model) expect(p *Press, e *expectation) {
	pop := m.population
	e.features, e.contexts, e.kind, e.share = p.vector(), p.contexts(), pooled, 1
	if p.Key != "" {
		e.kind = keyed
	}
	for d := range features {
		e.noise[d], e.scale[d] = m.noiseOf(e.kind, d), 1
		if pop.portable {
			e.scale[d] = e.noise[d] / pop.noise[e.kind][d]
		}
	}
	e.owner, e.stranger = prediction{m.overall.mean, e.noise}, prediction{pop.mean, pop.noise[e.kind]}
	if pop.portable {
		e.stranger = e.owner
	}
	if e.kind == keyed {
		m.expectHabits(e)
	}
	// Pressing harder widens the contact, so only the pressure that size does not explain counts.
	size := e.features[featureSize]
	for _, who := range [...]*prediction{&e.owner, &e.stranger} {
		if known(size) && m.varies[featureSize] {
			who.mean[featurePressure] += pop.pressureSlope * (size - who.mean[featureSize])
		} else {
			who.variance[featurePressure] += pop.pressureSlope * pop.pressureSlope * who.variance[featureSize]
		}
	}
}

func (m *Model) expectHabits(e *expectation) {
	pop := m.population
	var uncertainty vector // about the owner's habit
	var thumbs *thumbs
	for level, c := range e.contexts {
		unknown := &pop.common[level]
		if effect := pop.effects[c]; effect != nil {
			unknown = new(vector)
			for d, x := range effect {
				e.owner.mean[d] += x
				e.stranger.mean[d] += x
			}
		}
		h := m.habits.find(c)
		for d, personal := range &pop.habit[level] {
			spread := e.scale[d] * (personal + unknown[d])
			uncertainty[d] += spread
			e.stranger.variance[d] += spread
			if h == nil {
				continue
			}
			weighed := h.count[d] * uncertainty[d]
			gain := weighed / (weighed*(1+habitVariation) + e.noise[d])
			habit := gain * (h.mean[d] - e.owner.mean[d])
			e.owner.mean[d] += habit
			uncertainty[d] *= 1 - gain
			if unknown[d] > 0 {
				// Part of what looks like the owner's habit is what anyone does here.
				share := unknown[d] / (personal + unknown[d])
				e.stranger.mean[d] += share * habit
				e.stranger.variance[d] -= share * share * gain * spread
			}
		}
		if h != nil && level == levelKey {
			thumbs = &h.thumbs
		}
	}
	for d, x := range &uncertainty {
		e.owner.variance[d] += x
	}
	if thumbs != nil && thumbs.apart(m.landingNoise(e)) {
		i, _ := thumbs.nearest(e.features[featureX], e.features[featureY], m.landingNoise(e))
		e.owner.mean[featureX], e.owner.mean[featureY] = thumbs[i].x, thumbs[i].y
		e.share = thumbs[i].count / (thumbs[0].count + thumbs[1].count)
	}
}
