package entry

import (
	"encoding/json"
	"errors"
	"fmt"
	"hash/fnv"
	"math"
	"slices"

	"github.com/tactus-auth/tactus/internal/evidence"
	"github.com/tactus-auth/tactus/internal/lib/jsonlist"
	"github.com/tactus-auth/tactus/internal/lib/varint"
	"github.com/tactus-auth/tactus/timeline"
)

// An Input is some entries, each a segment by itself. Their times are whole
// milliseconds from the first press, so they show no time of day.
type Input struct {
	Entries   []timeline.Entry `json:"entries,omitempty"`
	timerStep float64
}

// Of returns the entries in the channel's input.
func Of(in evidence.Input) []timeline.Entry { return in.(Input).Entries }

// longestTime, in ms, is what a longer pause or hold is cut to.
const longestTime = 10_000

// NewInput returns the input of entries that pass [timeline.Entry.Check].
func NewInput(entries ...timeline.Entry) (in Input) {
	for _, e := range entries {
		// A repeated keystroke is dropped as it is from a file, unless that leaves too few to screen.
		if distinct := slices.Compact(slices.Clone(e.Keys)); len(distinct) >= timeline.MinEntryKeys {
			e.Keys = distinct
		}
		keys, press := make(timeline.Segment, len(e.Keys)), 0.0
		for i, k := range e.Keys {
			press += min(k.Press-e.Keys[max(i-1, 0)].Press, longestTime)
			keys[i] = timeline.Keystroke{Press: math.Round(press), Release: math.Round(press) + math.Round(min(k.Hold(), longestTime))}
		}
		in.Entries = append(in.Entries, timeline.Entry{Field: e.Field, Keys: keys})
	}
	return in
}

const maxInSample = 2000

func decode(field json.RawMessage) (evidence.Input, error) {
	if !jsonlist.Valid(field) {
		return nil, errors.New("must be a list, with finite numbers for times")
	}
	n := jsonlist.Len(field)
	if n > maxInSample {
		return nil, fmt.Errorf("there are %d, and a sample may have %d", n, maxInSample)
	}
	entries := make([]timeline.Entry, n)
	for i, item := range slices.Collect(jsonlist.Items(field)) {
		err := entries[i].UnmarshalJSON(item)
		if err == nil {
			err = entries[i].Check()
		}
		if err != nil {
			return nil, fmt.Errorf("entry %d: %w", i+1, err)
		}
	}
	return NewInput(entries...), nil
}

// Len implements [evidence.Input].
func (in Input) Len() int { return len(in.Entries) }

// Slice implements [evidence.Input].
func (in Input) Slice(from, to int) evidence.Input {
	to = min(max(to, 0), in.Len())
	return Input{in.Entries[min(max(from, 0), to):to], in.timerStep}
}

// Segments implements [evidence.Input].
func (in Input) Segments() (segments []evidence.Input) {
	for i := range in.Entries {
		segments = append(segments, in.Slice(i, i+1))
	}
	return segments
}

// Join implements [evidence.Input].
func (in Input) Join(others ...evidence.Input) evidence.Input {
	in.Entries = slices.Clip(in.Entries)
	for _, other := range others {
		in.Entries, in.timerStep = append(in.Entries, Of(other)...), max(in.timerStep, other.(Input).timerStep)
	}
	return in
}

// Extend implements [evidence.Input]. No entry continues another.
func (in Input) Extend(segment evidence.Input) evidence.Input { return in.Join(segment) }

// WithTimerStep implements [evidence.Input].
func (in Input) WithTimerStep(step float64) evidence.Input { return Input{in.Entries, step} }

// Digest implements [evidence.Input].
func (in Input) Digest(from, to int) uint64 {
	hash := fnv.New64a()
	hash.Write(appendEntries(nil, in.Entries[from:to]))
	return hash.Sum64()
}

// AppendBinary implements [evidence.Input].
func (in Input) AppendBinary(b []byte) ([]byte, error) { return appendEntries(b, in.Entries), nil }

// appendEntries writes each entry's field, which is empty where it repeats the one
// before, its number of keys, and then each key's interval and hold.
func appendEntries(b []byte, entries []timeline.Entry) []byte {
	for i, e := range entries {
		if i > 0 && e.Field == entries[i-1].Field {
			e.Field = ""
		}
		b = varint.AppendNumbers(varint.AppendBytes(b, e.Field), len(e.Keys))
		for j, k := range e.Keys {
			b = varint.AppendNumbers(b, int(k.Press-e.Keys[max(j-1, 0)].Press), int(k.Hold()))
		}
	}
	return b
}

func parseEntries(data []byte) (entries []timeline.Entry, _ error) {
	in, field := varint.Reader{Rest: data}, ""
	for len(in.Rest) > 0 {
		if name := in.Bytes(); len(name) > 0 {
			field = string(name)
		}
		e, press := timeline.Entry{Field: field, Keys: make(timeline.Segment, in.UpTo(timeline.MaxEntryKeys))}, 0.0
		for i := range e.Keys {
			press += float64(in.UpTo(longestTime + 1)) // Rounding can add one.
			e.Keys[i] = timeline.Keystroke{Press: press, Release: press + float64(in.UpTo(longestTime))}
		}
		if in.Failed || e.Check() != nil || e.Keys[0].Press != 0 {
			return nil, errors.New("the stored entries are damaged")
		}
		entries = append(entries, e)
	}
	return entries, nil
}
