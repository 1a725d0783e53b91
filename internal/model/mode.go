package model

import (
	"github.com/tactus-auth/tactus/internal/decide"
	"github.com/tactus-auth/tactus/timeline"
)

// A Mode says what a timeline is able to show. Each has its own calibration.
type Mode string

// The modes of typing.
const (
	Full          Mode = "full"
	NoHolds       Mode = "no_holds"     // as from a phone's own keyboard
	Coarse        Mode = "coarse_timer" // the timer hides the device's clocks
	CoarseNoHolds Mode = "coarse_timer_no_holds"
)

// Modes lists every mode. Their positions are stored.
var Modes = []Mode{Full, NoHolds, Coarse, CoarseNoHolds}

// hidesDevice is the timer step, in ms, from which the device's clocks do not show.
const hidesDevice = 2

// ModeOf returns the mode of t.
func ModeOf(t timeline.Timeline) Mode {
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
// is none if only one has holds: thumbs on glass say little of fingers on keys.
func (m Mode) Common(other Mode) (Mode, bool) {
	return modeWith(m.HasHolds(), !m.ShowsDevice() || !other.ShowsDevice()), m.HasHolds() == other.HasHolds()
}

// TooCoarse reports whether the timer of t hides even the person.
func TooCoarse(t timeline.Timeline) bool { return t.Step() >= decide.Tuning.MaxTimerStep }
