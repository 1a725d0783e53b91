// Package browser is the channel of the key pair that a browser keeps. A profile
// has a device for each browser that was vouched for. The channel says nothing of
// the person, so it takes no part in a verdict: only a check at the level low asks it.
package browser

import (
	"encoding/binary"
	"errors"
	"slices"

	"github.com/tactus-auth/tactus/internal/decide"
	"github.com/tactus-auth/tactus/internal/evidence"
	"github.com/tactus-auth/tactus/internal/evidence/forgery"
	"github.com/tactus-auth/tactus/internal/lib/varint"
)

// Name is that of the channel, and of its one mode.
const Name = "browser"

// Channel is the channel, which needs no model.
var Channel evidence.Channel = channel{}

const maxBrowsers = 20

var spec = evidence.Spec{
	Name: Name, Unit: "browsers", Modes: []string{Name}, Empty: Input{},
	MinJudged: 1, MinMatch: 1, MinProfile: 1,
	Devices: maxBrowsers, PerDevice: 1, Total: maxBrowsers, Run: 1,
}

// An Input lists browsers.
type Input []ID

// Len implements [evidence.Input].
func (in Input) Len() int { return len(in) }

// Slice implements [evidence.Input].
func (in Input) Slice(from, to int) evidence.Input {
	to = min(max(to, 0), len(in))
	return in[min(max(from, 0), to):to]
}

// Segments implements [evidence.Input].
func (in Input) Segments() (segments []evidence.Input) {
	for one := range slices.Chunk(in, 1) {
		segments = append(segments, one)
	}
	return segments
}

// Join implements [evidence.Input].
func (in Input) Join(others ...evidence.Input) evidence.Input {
	for _, other := range others {
		in = slices.Concat(in, other.(Input))
	}
	return in
}

// Extend implements [evidence.Input].
func (in Input) Extend(segment evidence.Input) evidence.Input { return in.Join(segment) }

// WithTimerStep implements [evidence.Input].
func (in Input) WithTimerStep(float64) evidence.Input { return in }

// Digest implements [evidence.Input].
func (in Input) Digest(from, _ int) uint64 { return binary.LittleEndian.Uint64(in[from][:]) }

// AppendBinary implements [evidence.Input].
func (in Input) AppendBinary(b []byte) ([]byte, error) {
	for _, id := range in {
		b = append(b, id[:]...)
	}
	return b, nil
}

type channel struct{}

func (channel) Spec() *evidence.Spec                                   { return &spec }
func (channel) Judges() bool                                           { return false }
func (channel) Anonymize(in evidence.Input) evidence.Input             { return in }
func (channel) Automated(evidence.Input, int) bool                     { return false }
func (channel) Mode(evidence.Input) (string, decide.Reason)            { return Name, "" }
func (channel) Features(_ string, in evidence.Input) evidence.Features { return in.(Input)[0] }

func (channel) Replayed(evidence.Input, int, *forgery.Key, *forgery.Sketch, []*forgery.Sketch) bool {
	return false // A proof's signature shows that the key is there now.
}

func (channel) Parse(data []byte) (evidence.Input, error) {
	var in Input
	for id := range slices.Chunk(data, len(ID{})) {
		if len(id) < len(ID{}) {
			return nil, errors.New("a browser's ID is cut short")
		}
		in = append(in, ID(id))
	}
	return in, nil
}

func (channel) Reference(_ string, kept evidence.Input) evidence.Reference { return kept.(Input)[0] }

func (channel) ParseReference(_ string, _ int, cache *varint.Reader) evidence.Reference {
	var id ID
	copy(id[:], cache.Take(len(id)))
	return id
}

// Direction implements [evidence.Reference].
func (ID) Direction() []byte { return nil }

// AppendCache implements [evidence.Reference].
func (id ID) AppendCache(b []byte) []byte { return append(b, id[:]...) }

// Weigh implements [evidence.Reference]. The device's score is above zero for the same browser.
func (id ID) Weigh(other evidence.Features) decide.Weight {
	another := 10.0
	if other == id {
		another = -another
	}
	return decide.Weight{Evidence: decide.Evidence{NewDevice: another, Outsider: another}, ShowsDevice: true}
}
