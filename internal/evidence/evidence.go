// Package evidence defines a channel: one kind of input, and how it bears on who
// is using an account. Profiles, sessions, the store, the server and eval know a
// channel only through these interfaces. Package channels lists those in use.
package evidence

import (
	"encoding"
	"encoding/json"

	"github.com/tactus-auth/tactus/internal/decide"
	"github.com/tactus-auth/tactus/internal/evidence/forgery"
	"github.com/tactus-auth/tactus/internal/lib/varint"
)

// An Input is some of one channel's events, in order. It never changes. Its JSON
// is what an export shows of it.
type Input interface {
	Len() int
	// Slice returns as many as exist of the events from one position up to another.
	Slice(from, to int) Input
	// Segments returns the unbroken stretches. No interval is measured between two.
	Segments() []Input
	// Join returns the input followed by others, each in segments of its own.
	Join(others ...Input) Input
	// Extend returns the input followed by one segment that continues its last. Like
	// append, it may use room after the input's end, so the input must not be extended again.
	Extend(segment Input) Input
	// WithTimerStep returns the input as stamped by a timer with a step in ms.
	WithTimerStep(step float64) Input
	// Digest hashes some events of a segment. Only a copy of the same recording has
	// the same digest, whether or not it has been through [Channel.Anonymize].
	Digest(from, to int) uint64

	encoding.BinaryAppender
}

// A Channel is one kind of input. It is safe for concurrent use.
type Channel interface {
	Spec() *Spec

	// Judges reports whether the channel can tell who a person is. One that waits
	// for a site's fit cannot yet, and is collected and learnt but never weighed.
	Judges() bool

	// Parse reads the binary form of an input.
	Parse(data []byte) (Input, error)
	// Anonymize returns a segment as a profile keeps it, with no time of day.
	Anonymize(segment Input) Input

	// Replayed adds the last events of in to own, and reports whether they repeat
	// anything in own or in others. The events before them are context.
	Replayed(in Input, last int, key *forgery.Key, own *forgery.Sketch, others []*forgery.Sketch) bool
	// Automated reports whether a machine made the last events of in.
	Automated(in Input, last int) bool

	// Mode returns which of Spec.Modes in is in, or else why it is of no use.
	Mode(in Input) (mode string, unusable decide.Reason)
	// Features prepares a window, to be weighed against any number of references.
	Features(mode string, window Input) Features
	// Reference prepares the owner's input from one device.
	Reference(mode string, kept Input) Reference
	// ParseReference reads what [Reference.AppendCache] wrote of some events.
	ParseReference(mode string, events int, cache *varint.Reader) Reference
}

// Features are a window as its channel's model sees it.
type Features interface {
	// Direction returns a vector of signed bytes by which to search the accounts, or nil.
	Direction() []byte
}

// A Reference is one device of a profile as its channel's model sees it.
type Reference interface {
	Features

	// Weigh fills in a weight's Evidence, ShowsDevice and Notes, or its Abstained.
	Weigh(Features) decide.Weight
	AppendCache([]byte) []byte
}

// A Spec describes a channel. Its amounts are numbers of events.
type Spec struct {
	Name string

	// Unit names the events. Channels with one unit are forms of the same input,
	// between which a page can choose. So they share their replay sketches and their
	// room in a profile, and each is a new input mode to the others.
	Unit string

	// Modes are stored, so each must differ from every other channel's.
	Modes []string

	// Empty is the input with no events.
	Empty Input

	// Decode reads the field of a batch or a sample that is named Field. It is nil
	// for the channels of keystrokes, which package keystrokes parts from one field.
	Field  string
	Decode func(json.RawMessage) (Input, error)

	// MaxBatch, unless zero, is the most that one batch may have.
	MaxBatch int

	// Uncached says that a reference read from a cache has its Direction but cannot weigh.
	Uncached bool

	// Confounded says that the owner on another device reads as another person. A
	// profile then starts a new device for vouched-for input that is unlike all it has.
	Confounded bool

	// Fitting is nil unless the channel can be fitted to a site's own population.
	Fitting *Fitting

	decide.Windows

	// The least that can be judged, that can match, and that can be judged against.
	MinJudged, MinMatch, MinProfile int

	// A profile keeps up to Devices devices of the unit, with PerDevice events for
	// one and Total for all, in runs of at most Run.
	Devices, PerDevice, Total, Run int

	// MaxMatched, unless zero, bounds what a device also keeps from matches alone.
	MaxMatched int

	// Size, unless nil, is what a run counts for in Total, where events differ in size.
	Size func(run Input) int

	// Group, unless nil, says which others an event can be compared with. Each event
	// is then a segment. A profile keeps each group as a device, whose reference weighs
	// that group's part of a window, and the parts add up.
	Group func(event Input) Group
}

// A Group is events that can be compared with one another. A profile that has learnt
// enough of one version in a row forgets any other version with that name.
type Group struct {
	Name    string
	Version int
}

// Keystrokes is the unit that a result's own count is in.
const Keystrokes = "keystrokes"

// Tail returns the last n events, or all if there are fewer.
func Tail(in Input, n int) Input { return in.Slice(in.Len()-n, in.Len()) }
