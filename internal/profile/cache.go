package profile

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/tactus-auth/tactus/internal/decide"
	"github.com/tactus-auth/tactus/internal/model"
)

// A template's bytes are only a cache, so their form is free to change along
// with the version in CacheKey. For each device they hold the mode's number,
// the count of keystrokes, the lengths of the three vectors and then the
// vectors, as 32-bit words.
const templateVersion = "2:"

var cachedModes = slices.Concat(decide.Modes, []decide.Mode{decide.Touch})

// CacheKey names the templates that m makes. Any under another key must be
// rebuilt from their profiles.
func CacheKey(m Model) string { return templateVersion + m.Hash }

// Bytes returns the template's cached form.
func (t Template) Bytes() []byte {
	var data []byte
	for _, r := range t.references {
		for _, n := range []int{slices.Index(cachedModes, r.mode), r.keystrokes, len(r.Person), len(r.Device), len(r.Both)} {
			data = binary.LittleEndian.AppendUint32(data, uint32(n))
		}
		for _, x := range slices.Concat(r.Person, r.Device, r.Both) {
			data = binary.LittleEndian.AppendUint32(data, math.Float32bits(x))
		}
	}
	return data
}

var errDamagedCache = errors.New("the cached template is damaged")

// ParseTemplate reads a template that was cached under m's key.
func ParseTemplate(m Model, data []byte) (Template, error) {
	const headerWords = 5
	t := Template{model: m}
	word := func(i int) int { return int(binary.LittleEndian.Uint32(data[4*i:])) }
	for len(data) > 0 {
		if len(data) < 4*headerWords {
			return Template{}, errDamagedCache
		}
		mode, person, device := word(0), word(2), word(3)
		words := headerWords + person + device + word(4)
		if mode >= len(cachedModes) || len(data) < 4*words {
			return Template{}, errDamagedCache
		}
		values := make([]float32, words-headerWords)
		for i := range values {
			values[i] = math.Float32frombits(uint32(word(headerWords + i)))
		}
		t.references = append(t.references, reference{
			Embedding: model.Embedding{Person: values[:person], Device: values[person:][:device], Both: values[person+device:]},
			mode:      cachedModes[mode], keystrokes: word(1),
		})
		data = data[4*words:]
	}
	return t, nil
}

// CachedVectors returns [Template.Vectors] from any model's cache, or none if
// the cache is of another version or damaged.
func CachedVectors(key string, data []byte) [][]float32 {
	if !strings.HasPrefix(key, templateVersion) {
		return nil
	}
	t, _ := ParseTemplate(Model{}, data)
	return t.Vectors()
}
