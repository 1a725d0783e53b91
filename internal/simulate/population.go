// Package simulate makes lifelike typing from a seed: typists with habits of
// their own, and the devices that timestamp their keystrokes.
package simulate

import (
	"math/rand/v2"

	"github.com/tactus-auth/tactus/timeline"
)

// A Population is an endless list of subjects, each a typist with a device of
// their own. Everything it returns depends only on the seed and the arguments,
// so any part can be made alone, in any order, on any goroutine.
type Population struct {
	Seed uint64
}

// The independent streams of randomness that a subject has.
const (
	typistStream = iota
	deviceStream
	typingStream
	recordingStream
)

// Typist returns a subject's habits.
func (p Population) Typist(subject int) Typist {
	return RandomTypist(p.random(typistStream, subject, 0))
}

// Device returns a subject's own device.
func (p Population) Device(subject int) Device {
	return RandomDevice(p.random(deviceStream, subject, 0))
}

// Session returns one of a subject's sessions, as their own device records it.
func (p Population) Session(subject, session, keystrokes int) timeline.Timeline {
	return p.SessionOn(p.Device(subject), subject, session, keystrokes)
}

// SessionOn returns the same typing as another device records it. On someone
// else's device, the subject is an owner on a new device to their own account
// and a stranger at the owner's keyboard to the other's.
func (p Population) SessionOn(device Device, subject, session, keystrokes int) timeline.Timeline {
	typed := p.Typist(subject).Type(p.random(typingStream, subject, session), keystrokes)
	return device.Record(p.random(recordingStream, subject, session), typed)
}

func (p Population) random(stream uint64, subject, session int) *rand.Rand {
	high := scramble(scramble(p.Seed) + uint64(subject))
	return rand.New(rand.NewPCG(high, scramble(scramble(high+stream)+uint64(session))))
}

// scramble is one step of SplitMix64, which gives neighbouring numbers
// unrelated bits.
func scramble(x uint64) uint64 {
	x += 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
