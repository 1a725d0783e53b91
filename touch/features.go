package touch

import "math"

// The features of the default model. Tilt is not one: it tells of the sitting
// far more than of the person.
const (
	featureX = iota
	featureY
	featureHold
	featureGap
	featurePressure
	featureSize
	featureDriftX
	featureDriftY
	featurePressureChange
	featureSizeChange
	features
)

type (
	vector [features]float64
	matrix [features]vector
)

// featureLimit bounds every feature, so that no input can overflow a sum.
const featureLimit = 32

// vector transforms a press so that its noise is roughly uniform. On a logarithmic
// scale, a sensor's unit is only an offset.
func (p *Press) vector() vector {
	return vector{
		featureX: clamp(p.X, 2), featureY: clamp(p.Y, 2),
		featureHold: logarithm(p.Hold + 10), featureGap: logarithm(max(p.Gap, -100) + 150),
		featurePressure: logarithm(p.Pressure), featureSize: logarithm(p.Size),
		featureDriftX: squash(p.DriftX / DriftThreshold), featureDriftY: squash(p.DriftY / DriftThreshold),
		featurePressureChange: clamp(p.PressureChange, 1), featureSizeChange: clamp(p.SizeChange, 1),
	}
}

func logarithm(x float64) float64 {
	if x > 0 {
		return clamp(math.Log(x), featureLimit)
	}
	return math.NaN()
}

// explainPressure subtracts from pressure the part that size predicts.
func (v *vector) explainPressure(slope float64) {
	if known(v[featureSize]) {
		v[featurePressure] -= slope * v[featureSize]
	}
}

func squash(x float64) float64 { return x / (1 + math.Abs(x)) }

// A context is a key, or a pair of keys in a row, by its hash. Zero is none.
type context uint32

// The levels of context, each refining the one before.
const (
	levelKey = iota
	levelPair
	levels
)

func (p *Press) contexts() (c [levels]context) {
	if p.Key == "" {
		return c
	}
	c[levelKey] = context(2166136261).with(p.Key)
	if p.Previous != "" {
		c[levelPair] = c[levelKey].with(p.Previous)
	}
	return c
}

// with extends an FNV-1a hash by a name and a byte that no UTF-8 name has.
func (c context) with(name string) context {
	const prime = 16777619
	for i := range len(name) {
		c = (c ^ context(name[i])) * prime
	}
	return max((c^0xff)*prime, 1)
}
