package browsertest

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto/input"

	"github.com/tactus-auth/tactus/timeline"
)

// pause separates one call's key events from the last call's, in milliseconds.
const pause = 1000

// A Key is a key as a page sees it.
type Key struct {
	Code, Name string
	KeyCode    int64

	// Text is what pressing the key types.
	Text string

	Repeat, Meta bool
}

// Letter returns the key of a lower-case letter.
func Letter(letter rune) Key {
	name := string(letter)
	upper := strings.ToUpper(name)
	return Key{Code: "Key" + upper, Name: name, KeyCode: int64(upper[0]), Text: name}
}

// An Event is a key going down or up, some milliseconds into a call of [Tab.Send].
type Event struct {
	Key Key
	At  float64
	Up  bool
}

// Down returns the event of pressing k.
func (k Key) Down(at float64) Event { return Event{Key: k, At: at} }

// Up returns the event of releasing k.
func (k Key) Up(at float64) Event { return Event{Key: k, At: at, Up: true} }

// Send gives the page trusted key events in the order listed, as fast as it
// takes them, each stamped with its own time. Time zero is a second after the
// previous call's last event, or the present if that is later.
func (t *Tab) Send(events ...Event) {
	t.tb.Helper()
	start := max(t.now, float64(time.Now().UnixMilli()))
	for i, e := range events {
		// Chromium converts each stamp by itself, so a release at its press's time can land before it.
		if e.Up && slices.Contains(events[:i], e.Key.Down(e.At)) {
			e.At += 0.1
		}
		params := input.DispatchKeyEventParams{
			Type:                  input.DispatchKeyEventTypeKeyDown,
			Timestamp:             input.TimeSinceEpoch((start + e.At) / 1000),
			Code:                  e.Key.Code,
			Key:                   e.Key.Name,
			WindowsVirtualKeyCode: e.Key.KeyCode,
			Text:                  e.Key.Text,
			AutoRepeat:            &e.Key.Repeat,
		}
		if e.Up {
			params.Type, params.Text = input.DispatchKeyEventTypeKeyUp, ""
		}
		if e.Key.Meta {
			params.Modifiers = 4
		}
		t.Do(Call(input.DispatchKeyEvent, params))
		t.now = start + e.At + pause
	}
}

// Play types a timeline into the focused element, one [Tab.Send] a segment.
func (t *Tab) Play(typing timeline.Timeline) {
	t.tb.Helper()
	for _, segment := range typing.Segments {
		t.Send(eventsOf(segment)...)
	}
}

// Type focuses the element that matches a CSS selector, and types a text into it
// with one of keys for each character.
func (t *Tab) Type(selector, text string, keys timeline.Segment) {
	t.tb.Helper()
	characters := strings.Split(text, "")
	if len(characters) != len(keys) {
		t.tb.Fatalf("%d keystrokes cannot type %d characters", len(keys), len(characters))
	}
	events := eventsOf(keys)
	for i, e := range events {
		if !e.Up {
			events[i].Key.Name, events[i].Key.Text = characters[0], characters[0]
			characters = characters[1:]
		}
	}
	t.Focus(selector)
	t.Send(events...)
}

// eventsOf gives each keystroke the letter that has been up the longest, so
// that overlapping keystrokes are on different keys.
func eventsOf(segment timeline.Segment) []Event {
	upSince := slices.Repeat([]float64{math.Inf(-1)}, 26)
	var events []Event
	for _, k := range segment {
		i := slices.Index(upSince, slices.Min(upSince))
		upSince[i] = k.Release
		key := Letter('a' + rune(i))
		events = append(events, key.Down(k.Press-segment[0].Press), key.Up(k.Release-segment[0].Press))
	}
	slices.SortStableFunc(events, func(a, b Event) int { return cmp.Compare(a.At, b.At) })
	return events
}
