package profile

import (
	"errors"
	"slices"

	"github.com/tactus-auth/tactus/internal/evidence"
	"github.com/tactus-auth/tactus/internal/lib/varint"
)

// CacheVersion starts the key of a cached template, whose form is free to change
// along with it. For each device it holds the number of the mode, the count of
// events, and then whatever the channel writes.
const CacheVersion = "3:"

func allModes(channels evidence.Channels) (modes []string) {
	for _, c := range channels {
		modes = append(modes, c.Spec().Modes...)
	}
	return modes
}

// Cache returns the template's cached form.
func (t Template) Cache(channels evidence.Channels) (data []byte) {
	for _, r := range t {
		data = r.AppendCache(varint.AppendNumbers(data, slices.Index(allModes(channels), r.mode), r.count))
	}
	return data
}

// ParseTemplate reads a template that was cached with the same channels and models.
func ParseTemplate(channels evidence.Channels, data []byte) (t Template, _ error) {
	in, modes := varint.Reader{Rest: data}, allModes(channels)
	for len(in.Rest) > 0 {
		mode, count := modes[in.UpTo(uint64(len(modes)-1))], in.Number()
		c := channels.WithMode(mode)
		t = append(t, reference{c.ParseReference(mode, count, &in), c, mode, count, c.Spec().Uncached})
	}
	if in.Failed {
		return nil, errors.New("the cached template is damaged")
	}
	return t, nil
}

// CanWeigh reports whether a template that was read from a cache has all that
// some probes need, or with none, all that any could need.
func (t Template) CanWeigh(probes []Probe) bool {
	return !slices.ContainsFunc(t, func(r reference) bool {
		return r.partial && (probes == nil || slices.ContainsFunc(probes, func(p Probe) bool { return p.Spec == r.channel.Spec() }))
	})
}

// Vectors returns those by which a search finds the template.
func (t Template) Vectors() (vectors [][]float32) {
	for _, r := range t {
		if v := r.Vector(); v != nil {
			vectors = append(vectors, v)
		}
	}
	return vectors
}
