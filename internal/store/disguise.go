package store

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
)

// indexWidth is the length of the vectors in a database's index.
const indexWidth = 256

// A disguise is a secret rotation of one model's vectors. It keeps their inner
// products, so an index can search them, but vectors under two disguises are
// unrelated. docs/threat-model.md says what it does not hide.
type disguise [32]byte

func newDisguise(key Key, model string) disguise { return disguise(key.derive("index " + model)) }

// space names the disguise without revealing it.
func (d disguise) space() int64 { return int64(binary.BigEndian.Uint64(Key(d).check())) }

// apply returns a unit vector of indexWidth values. A longer vector is projected,
// which keeps its inner products only roughly.
//
// Three rounds of random signs and a Hadamard transform act much like a uniformly
// random rotation (Andoni et al., "Practical and Optimal LSH for Angular Distance").
func (d disguise) apply(vector []float32) []float32 {
	width := indexWidth
	for width < len(vector) {
		width *= 2
	}
	v, signs := make([]float32, width), rand.NewChaCha8(d)
	copy(v, vector)
	for range 3 {
		for i := range v {
			if signs.Uint64()&1 == 1 {
				v[i] = -v[i]
			}
		}
		hadamard(v)
	}
	v = v[:indexWidth]
	var squares float64
	for _, x := range v {
		squares += float64(x) * float64(x)
	}
	scale := float32(1 / math.Sqrt(squares+math.SmallestNonzeroFloat32))
	for i := range v {
		v[i] *= scale
	}
	return v
}

func hadamard(v []float32) {
	for half := 1; half < len(v); half *= 2 {
		for start := 0; start < len(v); start += 2 * half {
			for i := start; i < start+half; i++ {
				v[i], v[i+half] = v[i]+v[i+half], v[i]-v[i+half]
			}
		}
	}
}
