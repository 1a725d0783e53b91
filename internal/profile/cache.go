package profile

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/tactus-auth/tactus/internal/decide"
	"github.com/tactus-auth/tactus/internal/lib/kernel"
	"github.com/tactus-auth/tactus/internal/lib/varint"
	"github.com/tactus-auth/tactus/internal/model"
)

// A template's bytes are only a cache, so their form is free to change along
// with the version in CacheKey. For each device they hold the mode's number,
// the count of keystrokes and the four fields of its codes.
const templateVersion = "3:"

var cachedModes = slices.Concat(decide.Modes, []decide.Mode{decide.Touch})

// codes are an embedding at a signed byte a value. Templates judge with what the
// codes hold whether or not they were cached, so both give the same scores.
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

// CacheKey names the templates that m makes. Any under another key must be
// rebuilt from their profiles.
func CacheKey(m Model) string { return templateVersion + m.Hash }

// Bytes returns the template's cached form.
func (t Template) Bytes() []byte {
	var data []byte
	for _, r := range t.references {
		data = appendNumbers(data, slices.Index(cachedModes, r.mode), r.keystrokes, r.codes.shared)
		for _, vector := range [][]byte{r.codes.person, r.codes.device, r.codes.both} {
			data = append(binary.AppendUvarint(data, uint64(len(vector))), vector...)
		}
	}
	return data
}

// parseReferences leaves their embeddings to be made from their codes.
func parseReferences(data []byte) (references []reference, _ error) {
	for in := (varint.Reader{Rest: data}); len(in.Rest) > 0; {
		mode, keystrokes := in.Number(), in.Number()
		c := codes{shared: in.Number(), person: in.Bytes(), device: in.Bytes(), both: in.Bytes()}
		if in.Failed || mode >= len(cachedModes) || c.shared > len(c.both) {
			return nil, errors.New("the cached template is damaged")
		}
		references = append(references, reference{codes: c, mode: cachedModes[mode], keystrokes: keystrokes})
	}
	return references, nil
}

// ParseTemplate reads a template that was cached under m's key.
func ParseTemplate(m Model, data []byte) (Template, error) {
	references, err := parseReferences(data)
	for i, r := range references {
		references[i].Embedding = r.codes.embedding()
	}
	return Template{m, references}, err
}

// CachedVectors returns each device's joint embedding from any model's cache,
// for searching, or none if the cache is of another version or damaged.
func CachedVectors(key string, data []byte) (vectors [][]float32) {
	if !strings.HasPrefix(key, templateVersion) {
		return nil
	}
	references, _ := parseReferences(data)
	for _, r := range references {
		vectors = append(vectors, unitVector(r.codes.both))
	}
	return vectors
}
