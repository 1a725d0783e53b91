package keysens

import (
	"math"
	"math/rand/v2"

	"github.com/tactus-auth/tactus/touch"
)

const (
	outlier  = 1.96 // standard deviations
	farthest = 5.0  // standard deviations; one wild value must not decide a window
)

// generative holds the distributions of the owner's features on each key.
type generative map[string]*distributions

type distributions struct {
	trained     int
	x, y        normal
	correlation float64
	scalars     [scalars]normal
	// drifts counts the presses that drifted in each direction, and still those that did not.
	drifts [touch.DriftBuckets]float64
	still  float64
}

// TrainGenerative fits distributions to the owner's presses of each key. Other
// people's presses serve only to weigh the features and set the threshold.
func TrainGenerative(rng *rand.Rand, owner []touch.Press, others [][]touch.Press) (*Model, error) {
	p, keys := split(rng, owner, others), generative{}
	for key, presses := range byKey(p[training].owner) {
		if len(presses) >= MinKeyPresses {
			keys[key] = fitDistributions(presses)
		}
	}
	return newModel(rng, keys, p)
}

func fitDistributions(presses []touch.Press) *distributions {
	d := &distributions{
		trained: len(presses),
		x:       fitNormal(column(presses, func(p touch.Press) float64 { return p.X })),
		y:       fitNormal(column(presses, func(p touch.Press) float64 { return p.Y })),
	}
	for i := range d.scalars {
		d.scalars[i] = fitNormal(column(presses, func(p touch.Press) float64 { return scalarsOf(p)[i] }))
	}
	for _, p := range presses {
		x := d.x.standard(p.X)
		y := d.y.standard(p.Y)
		d.correlation += x * y / float64(len(presses)+1) // which stays short of 1
		if bucket, drifted := p.DriftBucket(); drifted {
			d.drifts[bucket]++
		} else {
			d.still++
		}
	}
	return d
}

// confidences are the log densities of location and of each scalar, each less
// its value at the mean; the log of the drift's probability; and the outlier count.
func (g generative) confidences(p touch.Press) (values []float64, trained int) {
	d := g[p.Key]
	if d == nil {
		return nil, 0
	}
	x := d.x.standard(p.X)
	y := d.y.standard(p.Y)
	outliers := 0.0
	values = make([]float64, 0, scalars+3)
	add := func(squared float64, zs ...float64) {
		values = append(values, -min(squared, farthest*farthest)/2)
		for _, z := range zs {
			if math.Abs(z) > outlier {
				outliers++
			}
		}
	}
	add((x*x-2*d.correlation*x*y+y*y)/(1-d.correlation*d.correlation), x, y)
	for i, value := range scalarsOf(p) {
		z := d.scalars[i].standard(value)
		add(z*z, z)
	}
	return append(values, math.Log(d.driftProbability(p)), outliers), d.trained
}

// driftProbability is the paper's Equation 3, with one more press in every
// bucket so that nothing is impossible. The regression stands in for its alpha.
func (d *distributions) driftProbability(p touch.Press) float64 {
	if math.IsNaN(p.DriftX) {
		return 1
	}
	drifts := float64(d.trained) - d.still
	anyDrift := (drifts + 1) / (float64(d.trained) + 2)
	bucket, drifted := p.DriftBucket()
	if !drifted {
		return 1 - anyDrift
	}
	return anyDrift * (d.drifts[bucket] + 1) / (drifts + touch.DriftBuckets)
}
