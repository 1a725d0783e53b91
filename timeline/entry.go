package timeline

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"unicode/utf8"

	"github.com/tactus-auth/tactus/internal/lib/jsonlist"
)

// The bounds of an entry.
const (
	MinEntryKeys  = 6
	MaxEntryKeys  = 100
	MaxFieldBytes = 64
)

// An Entry is one typing of a text that someone types on every visit, such as
// their email address, from its first key to its last and with no corrections.
type Entry struct {
	Field string  // names the text
	Keys  Segment // on a clock of their own
}

// Timeline returns the entry's keystrokes.
func (e Entry) Timeline() Timeline { return Timeline{Segments: []Segment{e.Keys}} }

// WithoutHolds returns a copy of e as a phone's own keyboard would report it.
func (e Entry) WithoutHolds() Entry { return Entry{e.Field, e.Timeline().WithoutHolds().Segments[0]} }

// Check reports why an entry cannot be used. It quotes none of the times.
func (e Entry) Check() error {
	switch {
	case e.Field == "" || len(e.Field) > MaxFieldBytes || !utf8.ValidString(e.Field):
		return fmt.Errorf("the field's name must be 1 to %d bytes of UTF-8", MaxFieldBytes)
	case len(e.Keys) < MinEntryKeys || len(e.Keys) > MaxEntryKeys:
		return errEntryLength(len(e.Keys))
	}
	for i, k := range e.Keys {
		switch {
		case !possible(k.Press) || !possible(k.Release):
			return fmt.Errorf("key %d has an impossible time", i+1)
		case k.Hold() < 0:
			return fmt.Errorf("key %d is released before it is pressed", i+1)
		case i > 0 && k.Press < e.Keys[i-1].Press:
			return fmt.Errorf("key %d is pressed before the key that it follows", i+1)
		}
	}
	return nil
}

// MarshalJSON writes the form that the HTTP API takes:
// {"field": "email", "keys": [[press, release], ...]}.
func (e Entry) MarshalJSON() ([]byte, error) {
	keys := make([][2]float64, len(e.Keys))
	for i, k := range e.Keys {
		keys[i] = [2]float64{k.Press, k.Release}
	}
	return json.Marshal(map[string]any{"field": e.Field, "keys": keys})
}

var errEntryForm = errors.New(`it must have the form {"field": "email", "keys": [[press, release], ...]}`)

// UnmarshalJSON reads that form. A release that is null or left out is unknown.
func (e *Entry) UnmarshalJSON(data []byte) error {
	var form struct {
		Field string          `json:"field"`
		Keys  json.RawMessage `json:"keys"`
	}
	if json.Unmarshal(data, &form) != nil || !jsonlist.Is(form.Keys) {
		return errEntryForm // The decoder's own error could quote a time.
	}
	n := jsonlist.Len(form.Keys)
	if n > MaxEntryKeys {
		return errEntryLength(n)
	}
	*e = Entry{form.Field, make(Segment, 0, n)}
	for item := range jsonlist.Items(form.Keys) {
		times := [2]float64{1: math.NaN()}
		if jsonlist.Numbers(item, times[:]) < 1 || math.IsNaN(times[0]) {
			return errEntryForm
		}
		if math.IsNaN(times[1]) {
			times[1] = times[0]
		}
		e.Keys = append(e.Keys, Keystroke{times[0], times[1]})
	}
	return nil
}

func errEntryLength(keys int) error {
	return fmt.Errorf("it has %d keys, and must have %d to %d", keys, MinEntryKeys, MaxEntryKeys)
}
