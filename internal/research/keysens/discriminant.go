package keysens

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/tactus-auth/tactus/touch"
)

// Location, the scalars, and drift as whether and which way.
const allInputs = 2 + scalars + 3

// Inputs returns what a net sees of a press, before it is standardised.
func Inputs(p touch.Press) (x [allInputs]float64) {
	rest := scalarsOf(p)
	x[0], x[1] = p.X, p.Y
	drift := x[2+copy(x[2:], rest[:]):]
	if bucket, drifted := p.DriftBucket(); drifted {
		drift[0] = 1
		drift[1], drift[2] = math.Sincos(2 * math.Pi * float64(bucket) / touch.DriftBuckets)
	}
	return x
}

// discriminant holds a net for each key.
type discriminant map[string]*keyNet

type keyNet struct {
	trained int
	scales  [allInputs]normal
	net     net
}

// TrainDiscriminant trains a net for each key to tell the owner's presses from
// those of other people, of whom the paper takes [Negatives].
func TrainDiscriminant(rng *rand.Rand, owner []touch.Press, others [][]touch.Press) (*Model, error) {
	p, keys := split(rng, owner, others), discriminant{}
	owners, strangers := byKey(p[training].owner), byKey(p[training].strangers)
	checkOwners, checkStrangers := byKey(p[validation].owner), byKey(p[validation].strangers)
	for _, key := range slices.Sorted(maps.Keys(owners)) {
		if len(owners[key]) >= MinKeyPresses && len(strangers[key]) > 0 {
			keys[key] = trainKey(rng, part{owners[key], strangers[key]}, part{checkOwners[key], checkStrangers[key]})
		}
	}
	return newModel(rng, keys, p)
}

// A net that gets more than badFit of the two classes wrong, on average, is
// trained again from other weights. One that always gives one answer gets half.
const badFit, attempts = 0.4, 3

func trainKey(rng *rand.Rand, train, check part) *keyNet {
	k := &keyNet{trained: len(train.owner)}
	var columns [allInputs][]float64
	for _, presses := range [][]touch.Press{train.owner, train.strangers} {
		for _, p := range presses {
			for i, x := range Inputs(p) {
				columns[i] = append(columns[i], x)
			}
		}
	}
	for i, values := range columns {
		k.scales[i] = fitNormal(values)
	}
	if len(check.owner) == 0 || len(check.strangers) == 0 {
		check = train
	}
	training, checking := k.batch(train), k.batch(check)
	least := math.Inf(1)
	for attempt := 0; attempt < attempts && least > badFit; attempt++ {
		n := randomNet(rng, training.inputs)
		n.train(training, checking)
		if wrong := n.balancedError(checking); wrong < least {
			k.net, least = n, wrong
		}
	}
	return k
}

// appendInputs appends the standardised inputs that vary on this key.
func (k *keyNet) appendInputs(dst []float32, p touch.Press) []float32 {
	for i, x := range Inputs(p) {
		if k.scales[i].deviation > 0 {
			z := k.scales[i].standard(x)
			dst = append(dst, float32(min(max(z, -farthest), farthest)))
		}
	}
	return dst
}

func (k *keyNet) batch(p part) *batch {
	var rows []float32
	for _, presses := range [][]touch.Press{p.owner, p.strangers} {
		for _, press := range presses {
			rows = k.appendInputs(rows, press)
		}
	}
	return newBatch(rows, len(p.owner), len(p.strangers))
}

func (d discriminant) confidences(p touch.Press) (values []float64, trained int) {
	k := d[p.Key]
	if k == nil {
		return nil, 0
	}
	var inputs [allInputs]float32
	var activations [hidden]float32
	return []float64{float64(k.net.forward(k.appendInputs(inputs[:0], p), &activations))}, k.trained
}
