package pointer

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/tactus-auth/tactus/internal/evidence"
	"github.com/tactus-auth/tactus/internal/lib/jsonlist"
	"github.com/tactus-auth/tactus/internal/lib/varint"
)

// An Input is some steps. The gap of the first counts only if it extends another input.
type Input []step

// Len implements [evidence.Input].
func (in Input) Len() int { return len(in) }

// Slice implements [evidence.Input].
func (in Input) Slice(from, to int) evidence.Input {
	to = min(max(to, 0), len(in))
	return in[min(max(from, 0), to):to:to]
}

// Segments implements [evidence.Input].
func (in Input) Segments() (segments []evidence.Input) {
	from := 0
	for i := 1; i <= len(in); i++ {
		if i == len(in) || in[i].gap == newSegment {
			segments, from = append(segments, in[from:i:i]), i
		}
	}
	return segments
}

// Join implements [evidence.Input].
func (in Input) Join(others ...evidence.Input) evidence.Input {
	joined := slices.Clip(in)
	for _, other := range others {
		start := len(joined)
		if joined = append(joined, other.(Input)...); start < len(joined) {
			joined[start].gap = newSegment
		}
	}
	return joined
}

// Extend implements [evidence.Input].
func (in Input) Extend(segment evidence.Input) evidence.Input {
	return slices.Concat(in, segment.(Input))
}

// WithTimerStep implements [evidence.Input].
func (in Input) WithTimerStep(float64) evidence.Input { return in }

// Digest implements [evidence.Input].
func (in Input) Digest(from, to int) (hash uint64) {
	const multiplier = 0x9e3779b97f4a7c15
	for i, s := range in[from:to] {
		if i == 0 {
			s.gap = newSegment
		}
		hash = (hash + uint64(s.gap)<<16 + uint64(s.distance)<<8 + uint64(s.turn)) * multiplier
		hash ^= hash >> 32
	}
	return hash
}

// The binary form has two varints a step: the gap, and the turn together with the
// change in distance. That change is mostly small, so both compress well.
const (
	distances, turns = maxDistance - release + 1, maxTurn + 1
	usualChange      = 8 // either way, fits in one byte
)

// AppendBinary implements [evidence.Input].
func (in Input) AppendBinary(b []byte) ([]byte, error) {
	var before step
	for _, s := range in {
		change := (int(s.distance-before.distance) + usualChange + distances) % distances
		b, before = varint.AppendNumbers(b, int(s.gap-newSegment), change*turns+int(s.turn)), s
	}
	return b, nil
}

func parse(data []byte) (Input, error) {
	in, r, distance := make(Input, 0, len(data)/2), varint.Reader{Rest: data}, 0
	for len(r.Rest) > 0 {
		gap, shape := int16(r.UpTo(maxGap-newSegment))+newSegment, int(r.UpTo(distances*turns-1))
		distance = (distance-release+shape/turns-usualChange+distances)%distances + release
		in = append(in, step{gap, int8(distance), int8(shape % turns)})
	}
	if r.Failed {
		return nil, errors.New("the pointer's steps are damaged")
	}
	return in, nil
}

// MarshalJSON writes the steps as a page sends them.
func (in Input) MarshalJSON() ([]byte, error) {
	triples := make([][3]int, len(in))
	for i, s := range in {
		triples[i] = [3]int{int(max(s.gap, unknown)), int(s.distance), int(s.turn)}
	}
	return json.Marshal(triples)
}

// MaxSteps is the most that a sample may have, about ten hours of moving a mouse.
// A request's size allows far fewer.
const MaxSteps = 2_000_000

const longestSentGap = 60_000

var errNotSteps = errors.New("must be a list of [gap, distance, turn], in whole numbers")

func decode(data json.RawMessage) (evidence.Input, error) {
	if !jsonlist.Valid(data) {
		return nil, errNotSteps
	}
	n := jsonlist.Len(data)
	if n > MaxSteps {
		return nil, fmt.Errorf("%d steps are more than the %d allowed", n, MaxSteps)
	}
	in := make(Input, 0, min(n, len(data)/len("[0,0,0],")))
	for item := range jsonlist.Items(data) {
		var t [3]float64
		switch i := len(in); {
		case jsonlist.Numbers(item, t[:]) != len(t) || slices.ContainsFunc(t[:], func(v float64) bool { return v != math.Trunc(v) }):
			return nil, errNotSteps
		case t[0] < unknown || t[0] > longestSentGap:
			return nil, fmt.Errorf("the gap of step %d must be from %d to %d", i+1, unknown, longestSentGap)
		case t[1] < release || t[1] > maxDistance:
			return nil, fmt.Errorf("the distance of step %d must be from %d to %d", i+1, release, maxDistance)
		case t[2] < 0 || t[2] > maxTurn:
			return nil, fmt.Errorf("the turn of step %d must be from 0 to %d", i+1, maxTurn)
		}
		in = append(in, step{int16(min(t[0], maxGap)), int8(t[1]), int8(t[2])})
	}
	return in, nil
}
