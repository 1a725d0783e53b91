// Package touch tells a phone's owner from a stranger by how they press the keys
// of a drawn keyboard, after "KeySens: Passive User Authentication through
// Micro-behavior Modeling of Soft Keyboard Interaction".
//
// A [Tracker] turns finger events into presses. A [Model] learns the owner's
// presses, and a [Window] judges the latest ones against it and against a
// [Population]. Nothing runs between presses, and the package builds for
// WebAssembly. A Population may be shared; the rest is for one goroutine.
package touch

import (
	"math"
	"math/rand/v2"
)

// A Press is one finger's contact with a key. Whatever was not measured is NaN, so
// start from [Unmeasured] when making one by hand.
type Press struct {
	// Key is the key that was meant, and Previous the one pressed before it.
	// A press with no Key is judged and learnt with statistics pooled over all keys.
	Key, Previous string
	// Struck is the key that was hit instead of Key, if the typist corrected it.
	Struck string

	// X and Y are where the finger landed, rightward and downward from the
	// key's centre, in widths and heights of the key.
	X, Y float64
	// Hold is the time that the finger was down, and Gap the time from the
	// release of the previous key to this press, in milliseconds. Gap is
	// negative when fingers overlap.
	Hold, Gap float64
	// Pressure and Size are those on landing, in the sensor's own units.
	Pressure, Size float64
	// The changes from landing to lifting, and the spreads from least to most,
	// are shares of the most that the sensor read during the press.
	PressureChange, SizeChange float64
	PressureSpread, SizeSpread float64
	// DriftX and DriftY lead from landing to lifting, in the units of X and Y.
	DriftX, DriftY float64
	// Pitch and Roll are the device's tilt from its calibrated pose, in radians.
	Pitch, Roll float64
}

// Unmeasured returns a press of which nothing is known.
func Unmeasured() Press {
	nan := math.NaN()
	return Press{"", "", "", nan, nan, nan, nan, nan, nan, nan, nan, nan, nan, nan, nan, nan, nan}
}

// Drift is counted beyond DriftThreshold keys, which is the paper's four pixels
// on a key 48 wide, and its direction falls in one of DriftBuckets.
const (
	DriftThreshold = 1.0 / 12
	DriftBuckets   = 8
)

// DriftBucket returns the direction of the drift, numbered clockwise from
// rightward, and whether the finger drifted at all.
func (p Press) DriftBucket() (bucket int, drifted bool) {
	if drifted = p.DriftX*p.DriftX+p.DriftY*p.DriftY > DriftThreshold*DriftThreshold; !drifted {
		return 0, false
	}
	turns := math.Atan2(p.DriftY, p.DriftX) / (2 * math.Pi)
	return (int(math.Round(turns*DriftBuckets)) + DriftBuckets) % DriftBuckets, true
}

// WithoutKey returns the press with no key named. Use it for a PIN or any other
// secret, of which a model must keep no count per key.
func (p Press) WithoutKey() Press {
	p.Key, p.Previous, p.Struck = "", "", ""
	return p
}

// WithoutDrift returns the press as if only its landing had been located.
func (p Press) WithoutDrift() Press {
	p.DriftX, p.DriftY = math.NaN(), math.NaN()
	return p
}

// WithoutDynamics returns the press as if pressure and size had been read only once.
func (p Press) WithoutDynamics() Press {
	nan := math.NaN()
	p.PressureChange, p.SizeChange, p.PressureSpread, p.SizeSpread = nan, nan, nan, nan
	return p
}

// BlurStep is the step, in keys, to which [Press.Blurred] rounds lengths.
const BlurStep = 1.0 / 16

// Blurred returns what may leave the device: no key and no tilt, and lengths
// that are dithered and rounded, since an exact offset's fraction of a pixel
// names its key. A nil rng is the runtime's own generator.
func (p Press) Blurred(rng *rand.Rand) Press {
	uniform := rand.Float64
	if rng != nil {
		uniform = rng.Float64
	}
	blur := func(length float64) float64 {
		return BlurStep * math.Floor(length/BlurStep+uniform())
	}
	// A press beyond its key's edge would tell that the key is on the keyboard's rim.
	p.X, p.Y = blur(clamp(p.X, 0.5)), blur(clamp(p.Y, 0.5))
	p.DriftX, p.DriftY = blur(p.DriftX), blur(p.DriftY)
	p.Pitch, p.Roll = math.NaN(), math.NaN()
	return p.WithoutKey()
}

// clamp limits x to either side of zero, and keeps NaN.
func clamp(x, limit float64) float64 {
	switch {
	case x > limit:
		return limit
	case x < -limit:
		return -limit
	}
	return x
}

func known(x float64) bool { return !math.IsNaN(x) }
