package model

import (
	"fmt"
	"math"

	"github.com/tactus-auth/tactus/internal/decide"
)

// The least typing that can be judged, and that can be judged against.
const (
	MinKeystrokes = 20
	MinProfile    = 200
)

// A Similarity holds the cosines between two embeddings.
type Similarity struct{ Person, Device, Both float64 }

// A Comparison is a similarity and the amount of typing behind it.
type Comparison struct {
	Similarity
	Profile, Probe int // keystrokes on each side
}

// A Calibration turns comparisons into evidence, for each mode of typing.
type Calibration map[Mode]Curves

// Curves hold one function for each field of [decide.Evidence].
type Curves struct {
	NewDevice Curve `json:"new_device"`
	Insider   Curve `json:"insider"`
	Outsider  Curve `json:"outsider"`
}

// A Curve is linear in the cosines. Each slope, and the offset, is in turn
// linear in the Noise of the comparison.
type Curve struct {
	Offset Noise `json:"offset"`
	Person Noise `json:"person,omitzero"`
	Device Noise `json:"device,omitzero"`
	Both   Noise `json:"both,omitzero"`
}

// Noise describes how much chance is in a comparison: a constant, a term for
// the profile and one for the probe. It also holds coefficients of those terms.
type Noise [3]float64

// MostCalibrated is the number of keystrokes past which more count for no more.
const MostCalibrated = 900

// Noise falls with the root of the number of keystrokes on each side.
func (c Comparison) Noise() Noise {
	term := func(keystrokes int) float64 {
		return math.Sqrt(300/float64(min(max(keystrokes, MinKeystrokes), MostCalibrated))) - 1
	}
	return Noise{1, term(c.Profile), term(c.Probe)}
}

// Weigh returns the evidence in a comparison.
func (c Curves) Weigh(comparison Comparison) decide.Evidence {
	noise := comparison.Noise()
	at := func(curve Curve) (sum float64) {
		for i, term := range noise {
			sum += term * (curve.Offset[i] + curve.Person[i]*comparison.Person + curve.Device[i]*comparison.Device + curve.Both[i]*comparison.Both)
		}
		return sum
	}
	return decide.Evidence{NewDevice: at(c.NewDevice), Insider: at(c.Insider), Outsider: at(c.Outsider)}
}

// Check reports a mode that the calibration lacks.
func (c Calibration) Check() error {
	for _, mode := range Modes {
		if _, ok := c[mode]; !ok {
			return fmt.Errorf("the model has no calibration for %s typing, so it can embed but not judge", mode)
		}
	}
	return nil
}
