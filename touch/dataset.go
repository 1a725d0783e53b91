package touch

import "math"

// An observation is a press whose features become residuals as a fit goes on.
type observation struct {
	features vector
	contexts [levels]context
}

// A dataset is observations by typist and sitting.
type dataset [][][]observation

func observe(typists []Typist) dataset {
	s := make(dataset, len(typists))
	for i, t := range typists {
		for _, presses := range t {
			sitting := make([]observation, len(presses))
			for j := range presses {
				sitting[j] = observation{presses[j].vector(), presses[j].contexts()}
			}
			s[i] = append(s[i], sitting)
		}
	}
	return s
}

func (s dataset) all(yield func(typist int, o *observation) bool) {
	for i, sittings := range s {
		for _, sitting := range sittings {
			for j := range sitting {
				if !yield(i, &sitting[j]) {
					return
				}
			}
		}
	}
}

var unlimited = math.Inf(1) // as the span of an average

// pressureSlope is the slope of pressure on size, from one press to the next.
func (s dataset) pressureSlope() float64 {
	var product, square float64
	last := &s[0][0][0].features
	for _, o := range s.all {
		pressure, size := o.features[featurePressure]-last[featurePressure], o.features[featureSize]-last[featureSize]
		if known(pressure + size) {
			product, square = product+pressure*size, square+size*size
		}
		last = &o.features
	}
	const steepest = 4
	return clamp(product/(square+leastVariance), steepest)
}

// removeSittings subtracts each sitting's mean. It returns the mean of those
// means, and their covariances about their typist's mean and about everyone's.
func (s dataset) removeSittings() (mean vector, sitting, anyone matrix) {
	var (
		everyone     average
		all          []vector
		within, wide covariance
	)
	for _, sittings := range s {
		var own average
		first := len(all)
		for _, observations := range sittings {
			var a average
			for i := range observations {
				a.add(&observations[i].features, unlimited)
			}
			for i := range observations {
				observations[i].features.subtract(&a.mean)
			}
			all = append(all, a.known())
			own.add(&all[len(all)-1], unlimited)
			everyone.add(&all[len(all)-1], unlimited)
		}
		for _, m := range all[first:] {
			m.subtract(&own.mean)
			within.add(&m, 1-1/float64(len(sittings)))
		}
	}
	for _, m := range all {
		m.subtract(&everyone.mean)
		wide.add(&m, 1-1/float64(len(s)))
	}
	return everyone.mean, within.matrix(), wide.matrix()
}

// removeEffects subtracts what each context does to anyone's press. One that few
// typists used is left out, since it would describe them.
func (s dataset) removeEffects(level int, effects map[context]*vector) {
	const fewestTypists, shrinkage = 3, 20
	type tally struct {
		average
		typists, last int
	}
	tallies := map[context]*tally{}
	for typist, o := range s.all {
		c := o.contexts[level]
		if tallies[c] == nil {
			tallies[c] = &tally{last: -1}
		}
		t := tallies[c]
		if t.add(&o.features, unlimited); t.last != typist {
			t.typists, t.last = t.typists+1, typist
		}
	}
	for c, t := range tallies {
		if c != 0 && t.typists >= fewestTypists {
			effects[c] = new(vector)
			for d, n := range t.count {
				effects[c][d] = t.mean[d] * n / (n + shrinkage)
			}
		}
	}
	for _, o := range s.all {
		if effect := effects[o.contexts[level]]; effect != nil {
			o.features.subtract(effect)
		}
	}
}

func (s dataset) variance() vector {
	var squares average
	for _, o := range s.all {
		squared := o.features
		for d, x := range squared {
			squared[d] *= x
		}
		squares.add(&squared, unlimited)
	}
	return squares.mean
}

// habitVariance is the covariance of a typist's residuals in one context from one
// sitting to the next: the part that is habit and not chance.
func (s dataset) habitVariance(level int) (variance vector) {
	var weights vector
	for _, sittings := range s {
		var before map[context]*average
		for _, observations := range sittings {
			now := map[context]*average{}
			var order []context // so that sums do not depend on the map's order
			for i := range observations {
				c := observations[i].contexts[level]
				if now[c] == nil {
					now[c], order = new(average), append(order, c)
				}
				now[c].add(&observations[i].features, unlimited)
			}
			for _, c := range order {
				for d := 0; c != 0 && before[c] != nil && d < features; d++ {
					weight := min(now[c].count[d], before[c].count[d])
					variance[d] += weight * now[c].mean[d] * before[c].mean[d]
					weights[d] += weight
				}
			}
			before = now
		}
	}
	for d, weight := range weights {
		variance[d] /= max(weight, 1)
	}
	return variance
}

// known returns the means, with NaN for features never seen.
func (a *average) known() vector {
	mean := a.mean
	for d, n := range a.count {
		if n == 0 {
			mean[d] = math.NaN()
		}
	}
	return mean
}

func (v *vector) subtract(other *vector) {
	for d, x := range other {
		v[d] -= x
	}
}

// A covariance sums the products of deviations, skipping those not known.
type covariance struct {
	products matrix
	freedom  vector
}

func (c *covariance) add(deviation *vector, freedom float64) {
	for d, x := range deviation {
		if !known(x) {
			continue
		}
		c.freedom[d] += freedom
		for j, y := range deviation[:d+1] {
			if known(y) {
				c.products[d][j] += x * y
			}
		}
	}
}

// matrix returns the lower triangle, scaled so that it stays positive semidefinite.
func (c *covariance) matrix() (m matrix) {
	for d := range features {
		for j := range d + 1 {
			m[d][j] = c.products[d][j] / math.Sqrt(max(c.freedom[d], 1)*max(c.freedom[j], 1))
		}
	}
	return m
}
