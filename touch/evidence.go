package touch

import "math"

// Degrees of freedom of the Student's t distributions.
const (
	noiseTails   = 6.0
	sittingTails = 8.0
	personTails  = 30.0
)

// evidence is what presses add to the log-likelihoods of the owner and of a
// stranger. It is additive, so a window slides in constant time.
type evidence struct {
	presses, keyed  float64
	count           vector
	owner, stranger sums
}

// sums hold the sufficient statistics of weighted residuals, from which their
// shared offset can be integrated out.
type sums struct {
	weight, weighted vector
	constant         float64
}

func (e *evidence) add(other *evidence, sign float64) {
	e.presses += sign * other.presses
	e.keyed += sign * other.keyed
	e.owner.constant += sign * other.owner.constant
	e.stranger.constant += sign * other.stranger.constant
	for d := range features {
		e.count[d] += sign * other.count[d]
		e.owner.weight[d] += sign * other.owner.weight[d]
		e.owner.weighted[d] += sign * other.owner.weighted[d]
		e.stranger.weight[d] += sign * other.stranger.weight[d]
		e.stranger.weighted[d] += sign * other.stranger.weighted[d]
	}
}

// kind returns keyed if most of the presses name their keys, and otherwise pooled.
func (e *evidence) kind() int {
	if 2*e.keyed > e.presses {
		return keyed
	}
	return pooled
}

// weigh writes one press's evidence to one. sofar is that of the presses before it.
func (m *Model) weigh(e *expectation, sofar, one *evidence) {
	*one = evidence{}
	for d, x := range &e.features {
		if known(x) && m.judges(d, e) {
			one.count[d], one.presses = 1, 1
		}
	}
	if one.presses == 0 {
		return
	}
	if e.kind == keyed {
		one.keyed = 1
	}
	pop := m.population
	one.owner.set(&one.count, e, &e.owner, &sofar.owner, &pop.sitting)
	one.stranger.set(&one.count, e, &e.stranger, &sofar.stranger, &pop.anyone)
	if e.share < 1 {
		one.owner.constant += math.Log(e.share)
	}
}

// set treats Student's noise as Gaussian noise whose precision is drawn for each
// value, and takes the precision that the offset seen so far makes likeliest.
func (s *sums) set(used *vector, e *expectation, p *prediction, sofar *sums, offsets *matrix) {
	precisions, variances, sum := 1.0, 1.0, 0.0
	for d := range features {
		if used[d] == 0 {
			continue
		}
		residual, prior := e.features[d]-p.mean[d], e.scale[d]*offsets[d][d]
		uncertainty := prior / (1 + prior*sofar.weight[d])
		innovation, spread := residual-uncertainty*sofar.weighted[d], p.variance[d]+uncertainty
		precision := (noiseTails + 1) * spread / (noiseTails*spread + innovation*innovation)
		s.weight[d] = precision / p.variance[d]
		s.weighted[d] = s.weight[d] * residual
		sum += noiseTails*(1-precision) - s.weighted[d]*residual
		precisions, variances = precisions*precision, variances*p.variance[d]
	}
	s.constant = (sum + (noiseTails+1)*math.Log(precisions) - math.Log(variances)) / 2
}

// An offset is the mean residual of some presses, with the Cholesky factor of
// its covariance, over the n features that they have.
type offset struct {
	n       int
	feature [features]int
	mean    vector
	factor  matrix // with the reciprocals of its diagonal
	// The log-likelihood of the residuals about their mean, and the log of the
	// normalising constant of the mean's own density.
	scatter, norm float64
}

func (o *offset) set(s *sums, count *vector, covariance *matrix, units *vector) {
	o.n, o.scatter = 0, s.constant
	weights, determinant := 1.0, 1.0
	for d := range features {
		if count[d] == 0 {
			continue
		}
		i, variance := o.n, 1/s.weight[d]
		o.feature[i], o.mean[i] = d, s.weighted[d]*variance
		o.scatter += s.weighted[d] * o.mean[i] / 2
		row, diagonal := &o.factor[i], units[d]*units[d]*covariance[d][d]+variance
		for j := range i {
			x, above := units[d]*units[o.feature[j]]*covariance[d][o.feature[j]], &o.factor[j]
			for k := range j {
				x -= row[k] * above[k]
			}
			row[j] = x * above[j]
			diagonal -= row[j] * row[j]
		}
		diagonal = max(diagonal, variance)
		row[i] = 1 / math.Sqrt(diagonal)
		weights, determinant = weights*s.weight[d], determinant*diagonal
		o.n++
	}
	o.scatter -= math.Log(weights) / 2
	o.norm = -math.Log(determinant) / 2
}

// distance is the squared Mahalanobis distance of the offset from a centre.
func (o *offset) distance(centre *vector) (sum float64) {
	var whitened vector
	for i := range o.n {
		x, row := o.mean[i]-centre[o.feature[i]], &o.factor[i]
		for j := range i {
			x -= row[j] * whitened[j]
		}
		whitened[i] = x * row[i]
		sum += whitened[i] * whitened[i]
	}
	return sum
}

// density is the log of Student's density at a squared distance, less a constant.
func (o *offset) density(distance, tails float64) float64 {
	return o.norm - (tails+float64(o.n))/2*math.Log(1+distance/tails)
}

const (
	sittingPresses = 400 // about how many make a sitting
	postureWeight  = 0.7 // the share of a posture's offset that recurs in a later sitting
	postureCost    = 0.5 // a penalty, in squared distance, for explaining presses by a posture
)

// ratios returns two log-likelihood ratios of the owner to a stranger: for the
// presses' scatter about their shared offset, and for that offset. Rarity is the
// log of how unusual the offset is in the population.
func (m *Model) ratios(e *evidence) (scatter, shared, rarity float64) {
	pop := m.population
	var o offset
	var usual, centre vector
	units := m.units(e.kind())
	apart := units
	for d := 0; pop.portable && d < features; d++ {
		apart[d] *= math.Sqrt2 // Measured from the owner, a stranger's offset is the difference of two people's.
	}
	o.set(&e.stranger, &e.count, &pop.anyone, &apart)
	distance := o.distance(&centre)
	scatter, shared, rarity = -o.scatter, -o.density(distance, personTails), math.Log((1+distance)/float64(1+o.n))

	// The owner's mean is estimated from few sittings, so it is uncertain, and
	// the true one is likely to lie nearer the population's.
	uncertainty := 1 / (1 + float64(min(m.presses, overallSpan))/sittingPresses)
	widening := math.Sqrt(1 + uncertainty)
	for d := range usual {
		if units[d] *= widening; !pop.portable {
			usual[d] = uncertainty * (pop.mean[d] - m.overall.mean[d]) * pop.sitting[d][d] / pop.anyone[d][d]
		}
	}
	usual.explainPressure(pop.pressureSlope)
	o.set(&e.owner, &e.count, &pop.sitting, &units)
	distance = o.distance(&usual)
	for i := range m.postures.list {
		if p := &m.postures.list[i]; p.stretches > 0 {
			for d := range centre {
				centre[d] = usual[d] + postureWeight*(p.mean[d]-m.overall.mean[d])
			}
			distance = min(distance, o.distance(&centre)+postureCost*(1+4/p.stretches))
		}
	}
	return scatter + o.scatter, shared + o.density(distance, sittingTails), rarity
}

// units returns the size on this device of each of the population's units.
func (m *Model) units(kind int) (units vector) {
	for d := range units {
		if units[d] = 1; m.population.portable {
			units[d] = math.Sqrt(m.noiseOf(kind, d) / m.population.noise[kind][d])
		}
	}
	return units
}
