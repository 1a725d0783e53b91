package profile

import (
	"bytes"
	"errors"
	"slices"

	"github.com/tactus-auth/tactus/internal/evidence"
	"github.com/tactus-auth/tactus/internal/lib/varint"
)

// CacheVersion starts the key of a cache, whose form is free to change along with it.
const CacheVersion = "3:"

var errDamagedCache = errors.New("the profile's cache is damaged")

// outlinesMark starts a cache that has outlines. The first release's caches have only
// the template, which starts with a lower number, and they stay in use.
const outlinesMark = 0x7f

// Cache returns what spares most readers the parsing of p: its outlines, and then
// the cached form of its template t.
func (p *Profile) Cache(channels evidence.Channels, t Template) []byte {
	return append(varint.AppendBytes([]byte{outlinesMark}, p.Outlines(channels)), t.Cache(channels)...)
}

// SplitCache returns what [ParseOutlines] and [ParseTemplate] read. The outlines may be missing.
func SplitCache(cache []byte) (outlines, template []byte) {
	rest, marked := bytes.CutPrefix(cache, []byte{outlinesMark})
	if !marked {
		return nil, cache
	}
	in := varint.Reader{Rest: rest}
	outlines = in.Bytes()
	return outlines, in.Rest
}

func appendModes(modes []string, channels evidence.Channels) []string {
	for _, c := range channels {
		modes = append(modes, c.Spec().Modes...)
	}
	return modes
}

func parseMode(channels evidence.Channels, in *varint.Reader) (evidence.Channel, string) {
	number := in.Number()
	for _, c := range channels {
		modes := c.Spec().Modes
		if number < len(modes) {
			return c, modes[number]
		}
		number -= len(modes)
	}
	in.Fail()
	return channels[0], channels[0].Spec().Modes[0]
}

// Cache returns the template's cached form. For each device it holds the number of the
// mode, the count of events, and then whatever the channel writes.
func (t Template) Cache(channels evidence.Channels) (data []byte) {
	for _, r := range t {
		data = r.AppendCache(varint.AppendNumbers(data, slices.Index(appendModes(nil, channels), r.mode), r.count))
	}
	return data
}

// ParseTemplate reads a template that was cached with the same channels and models.
func ParseTemplate(channels evidence.Channels, data []byte) (t Template, _ error) {
	in := varint.Reader{Rest: data}
	for len(in.Rest) > 0 {
		c, mode := parseMode(channels, &in)
		count := in.Number()
		t = append(t, reference{c.ParseReference(mode, count, &in), c, mode, count, c.Spec().Uncached})
	}
	if in.Failed {
		return nil, errDamagedCache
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

// Directions returns those by which a search finds the template.
func (t Template) Directions() (directions [][]byte) {
	for _, r := range t {
		if d := r.Direction(); d != nil {
			directions = append(directions, d)
		}
	}
	return directions
}
