package typing

import (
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
	c := codes{device: kernel.Direction(e.Device), both: kernel.Direction(e.Both)}
	start := slices.Clone(e.Both[:min(len(e.Person), len(e.Both))])
	if kernel.Normalize(start); len(start) == len(e.Person) && kernel.Dot(start, e.Person) > 0.9999 {
		c.shared = len(start)
	} else {
		c.person = kernel.Direction(e.Person)
	}
	return c
}

func (c codes) embedding() model.Embedding {
	if c.shared > 0 {
		c.person = c.both[:c.shared]
	}
	return model.Embedding{Person: kernel.Unit(c.person), Device: kernel.Unit(c.device), Both: kernel.Unit(c.both)}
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
