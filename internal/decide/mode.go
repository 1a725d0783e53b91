package decide

import "github.com/tactus-auth/tactus/timeline"

// A Mode says what a timeline is able to show. Each has its own calibration.
type Mode string

// The modes of typing.
const (
	Full          Mode = "full"
	NoHolds       Mode = "no_holds"     // as from a phone's own keyboard
	Coarse        Mode = "coarse_timer" // the timer hides the device's clocks
	CoarseNoHolds Mode = "coarse_timer_no_holds"
	Touch         Mode = "touch" // on a drawn keyboard, whatever the timer
)

// Modes lists the modes that the nets are calibrated for: all but Touch.
var Modes = []Mode{Full, NoHolds, Coarse, CoarseNoHolds}

// Timer steps, in ms, from which a timer hides the device, and the person too.
const (
	hidesDevice = 2
	hidesPerson = 25
)

// ModeOf returns the mode of t.
func ModeOf(t timeline.Timeline) Mode {
	if t.HasTouches() {
		return Touch
	}
	return modeWith(t.HasHolds(), t.TimerStep >= hidesDevice)
}

func modeWith(holds, coarse bool) Mode {
	switch {
	case holds && coarse:
		return Coarse
	case holds:
		return Full
	case coarse:
		return CoarseNoHolds
	}
	return NoHolds
}

// HasHolds reports whether typing in this mode has hold times.
func (m Mode) HasHolds() bool { return m == Full || m == Coarse }

// ShowsDevice reports whether the timer is fine enough to show the device.
func (m Mode) ShowsDevice() bool { return m == Full || m == NoHolds }

// TimerStep returns the least timer step of typing in this mode.
func (m Mode) TimerStep() float64 {
	if m == Coarse || m == CoarseNoHolds {
		return hidesDevice
	}
	return 0
}

// Common returns the mode in which typing of two modes can be compared. There
// is none if only one has holds, or touches: thumbs on glass say little of
// fingers on keys.
func (m Mode) Common(other Mode) (Mode, bool) {
	if m == Touch || other == Touch {
		return Touch, m == other
	}
	return modeWith(m.HasHolds(), !m.ShowsDevice() || !other.ShowsDevice()), m.HasHolds() == other.HasHolds()
}

// Unusable returns why t cannot be judged at all, if it cannot.
func Unusable(t timeline.Timeline) (Reason, bool) {
	switch n := t.Len(); {
	case t.Step() >= hidesPerson:
		return TimerTooCoarse, true
	case n == 0:
		return NoTyping, true
	case n < MinKeystrokes:
		return TooFewKeystrokes, true
	}
	return "", false
}
