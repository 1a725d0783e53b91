package entry

import (
	"math"
	"slices"

	"github.com/tactus-auth/tactus/timeline"
)

// A rhythm holds an entry's intervals, holds and gaps, on scales that even out their errors.
type rhythm [3][]float64

func (r rhythm) hasHolds() bool { return r[1] != nil }

func rhythmOf(e timeline.Entry) (r rhythm) {
	holds := e.Timeline().HasHolds()
	for i, k := range e.Keys {
		if i > 0 {
			r[0] = append(r[0], 3*math.Log(k.Press-e.Keys[i-1].Press+30))
		}
		if holds {
			r[1] = append(r[1], k.Hold()/30)
		}
		if holds && i > 0 {
			r[2] = append(r[2], 2*math.Asinh((k.Press-e.Keys[i-1].Release)/80))
		}
	}
	return r
}

var population = [3]struct{ centre, scale, deviation float64 }{{16.2, 1.3, 0.55}, {2.9, 0.8, 0.4}, {1.9, 1.7, 0.7}}

type habit struct{ centres, scales rhythm }

func habitOf(rhythms []rhythm) (h habit) {
	n := len(rhythms)
	for kind := range rhythms[0] {
		for i := range rhythms[0][kind] {
			var values []float64
			for _, r := range rhythms {
				values = append(values, r[kind][i])
			}
			slices.Sort(values)
			centre, sum := (values[n/2]+values[(n-1)/2])/2, 4*population[kind].deviation
			for _, v := range values {
				sum += math.Abs(v - centre)
			}
			h.centres[kind], h.scales[kind] = append(h.centres[kind], centre), append(h.scales[kind], 1.2*sum/float64(n+3))
		}
	}
	return h
}

func (h habit) score(r rhythm) (sum float64) {
	logDensity := func(x, scale float64) float64 { return -2.5*math.Log1p(x*x/(4*scale*scale)) - math.Log(scale) }
	for kind, values := range r {
		for i, v := range values {
			sum += logDensity(v-h.centres[kind][i], h.scales[kind][i]) - logDensity(v-population[kind].centre, population[kind].scale)
		}
	}
	return sum/4 - 1
}
