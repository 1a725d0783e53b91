// Package trust is the state machine of a visit: whether the visitor is taken for
// the owner, and whether their input may be learnt. The service's sessions and the
// keyboard on a device both run on it.
//
//	            Vouch                     Enrolled
//	Untrusted --------> Enrolling -----------------> Trusted
//	    ^      (or straight to Trusted)                 |
//	    +---------------- time, Distrust ---------------+
//
// Flag leads from any state to Flagged, and only Vouch leads out of it.
package trust

import (
	"slices"
	"time"

	"github.com/tactus-auth/tactus/internal/decide"
)

// A State is one of the machine's four. The names are stored.
type State string

// The states.
const (
	Untrusted State = ""          // input is judged, and not learnt
	Trusted   State = "trusted"   // input is learnt while it reads as the owner's
	Enrolling State = "enrolling" // input is learnt however it reads
	Flagged   State = "flagged"   // nothing is learnt or allowed
)

// A Machine starts out untrusted. Its methods take fresh, which is how long
// evidence lasts.
type Machine struct {
	// State is as of the last event. [Machine.At] allows for the time since.
	State State
	Flags []decide.Reason // why it is Flagged

	Vouched time.Time // the latest trusted start or confirm
	Matched time.Time // when the input of the latest match came
}

// Evidence returns when the owner was last known to be there, or zero.
func (m *Machine) Evidence() time.Time {
	if m.Matched.After(m.Vouched) {
		return m.Matched
	}
	return m.Vouched
}

// At returns the state at a time. Trust expires with the evidence, and enrolling
// with the confirm that began it.
func (m *Machine) At(now time.Time, fresh time.Duration) State {
	switch {
	case !m.State.Learns():
		return m.State
	case now.Sub(m.Evidence()) >= fresh:
		return Untrusted
	case !m.MayAddDevice(now, fresh):
		return Trusted
	}
	return m.State
}

// Learns reports whether input is learnt in a state.
func (s State) Learns() bool { return s == Trusted || s == Enrolling }

// Allows reports whether the owner is known to have been there lately, and
// nothing has said otherwise.
func (m *Machine) Allows(now time.Time, fresh time.Duration) bool {
	return m.State != Flagged && now.Sub(m.Evidence()) < fresh
}

// MayAddDevice reports whether input that came at a time may add a device or an
// input mode to the profile. A match says nothing of those, so it does not count.
func (m *Machine) MayAddDevice(at time.Time, fresh time.Duration) bool {
	return at.Sub(m.Vouched) < fresh
}

// Vouch records that the visitor has proved to be the owner. With relearn they
// read as someone else, or as on another device.
func (m *Machine) Vouch(now time.Time, relearn bool) {
	if m.State, m.Flags, m.Vouched = Trusted, nil, now; relearn {
		m.State = Enrolling
	}
}

// Match records that input which came at a time has matched.
func (m *Machine) Match(at time.Time) {
	if m.State != Flagged && at.After(m.Matched) {
		m.Matched = at
	}
}

// Enrolled records that the profile now knows the visitor.
func (m *Machine) Enrolled() {
	if m.State == Enrolling {
		m.State = Trusted
	}
}

// Distrust ends learning.
func (m *Machine) Distrust() {
	if m.State.Learns() {
		m.State = Untrusted
	}
}

// Flag records a mismatch, as DifferentPerson, or a forgery or a failed challenge.
func (m *Machine) Flag(reason decide.Reason) {
	if m.State = Flagged; !slices.Contains(m.Flags, reason) {
		m.Flags = append(m.Flags, reason)
	}
}

// Mismatched reports whether a mismatch stands.
func (m *Machine) Mismatched() bool { return slices.Contains(m.Flags, decide.DifferentPerson) }
