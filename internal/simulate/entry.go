package simulate

import (
	"strings"

	"github.com/tactus-auth/tactus/timeline"
)

// EntriesOn returns n entries of a text that a subject types in one session, as a
// device records them. A character that the keyboard lacks stands for some letter.
func (p Population) EntriesOn(device Device, subject, session int, field, text string, n int) []timeline.Entry {
	// Someone who knows a text by heart seldom stops to think.
	typist := p.Typist(subject)
	typist.pauseRate /= 5
	rng, recording := p.random(typingStream, subject, -session), p.random(recordingStream, subject, -session)
	s := typist.newSession(rng)
	entries := make([]timeline.Entry, n)
	for i := range entries {
		s.typed, s.last, s.drift = nil, space, wander(rng, s.drift, 0.5)
		for _, r := range strings.ToLower(text) {
			k := strings.IndexRune(layout, r)
			if k < 0 {
				k = int(r) % int(comma)
			}
			s.strike(key(k), 0)
		}
		entries[i] = timeline.Entry{Field: field, Keys: device.Record(recording, timeline.Entry{Keys: s.typed}.Timeline()).Segments[0]}
	}
	return entries
}

// Entries is [Population.EntriesOn] the subject's own device.
func (p Population) Entries(subject, session int, field, text string, n int) []timeline.Entry {
	return p.EntriesOn(p.Device(subject), subject, session, field, text, n)
}
