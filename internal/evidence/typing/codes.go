package typing

import (
	"math"
	"slices"

	"github.com/tactus-auth/tactus/internal/lib/kernel"
	"github.com/tactus-auth/tactus/internal/lib/varint"
	"github.com/tactus-auth/tactus/internal/model"
)

// codes are an embedding at a signed byte a value. A reference is always weighed
// by its codes, so that a cached one gives the same scores as a new one.
type codes struct {
	person, device, both []byte
	shared               int // if not zero, person is left out: it is this much of the start of both
}

func codesOf(e model.Embedding) codes {
	c := codes{device: quantize(e.Device), both: quantize(e.Both)}
	start := slices.Clone(e.Both[:min(len(e.Person), len(e.Both))])
	if model.Normalize(start); len(start) == len(e.Person) && kernel.Dot(start, e.Person) > 0.9999 {
		c.shared = len(start)
	} else {
		c.person = quantize(e.Person)
	}
	return c
}

func (c codes) embedding() model.Embedding {
	if c.shared > 0 {
		c.person = c.both[:c.shared]
	}
	return model.Embedding{Person: unitVector(c.person), Device: unitVector(c.device), Both: unitVector(c.both)}
}

// quantize keeps only a vector's direction.
func quantize(vector []float32) []byte {
	scale := math.MaxInt8 / float64(max(slices.Max(vector), -slices.Min(vector), math.SmallestNonzeroFloat32))
	codes := make([]byte, len(vector))
	for i, x := range vector {
		codes[i] = byte(int8(math.RoundToEven(float64(x) * scale)))
	}
	return codes
}

func unitVector(codes []byte) []float32 {
	vector := make([]float32, len(codes))
	for i, code := range codes {
		vector[i] = float32(int8(code))
	}
	model.Normalize(vector)
	return vector
}

func (c codes) appendTo(b []byte) []byte {
	return varint.AppendBytes(varint.AppendNumbers(b, c.shared), c.person, c.device, c.both)
}

func parseCodes(in *varint.Reader) codes {
	c := codes{shared: in.Number(), person: in.Bytes(), device: in.Bytes(), both: in.Bytes()}
	if c.shared > len(c.both) {
		in.Fail()
	}
	return c
}
