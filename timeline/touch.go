package timeline

import (
	"fmt"
	"math"
	"slices"
)

// A Touch is how a finger met a key of a drawn keyboard, with nothing that
// names the key. What was not measured is NaN.
type Touch struct {
	// X and Y lead from the key's centre to where the finger landed, rightward
	// and downward, in widths and heights of the key.
	X, Y float32
	// Pressure and Size are in the sensor's own units.
	Pressure, Size float32
	// DriftX and DriftY lead from landing to lifting, in the units of X and Y.
	DriftX, DriftY float32
}

// TouchValues is the number of values in a touch.
const TouchValues = 6

// TouchOf returns the touch with the given values, in the order of its fields.
func TouchOf(v [TouchValues]float32) Touch { return Touch{v[0], v[1], v[2], v[3], v[4], v[5]} }

// NoTouch returns the touch of a keystroke that has none.
func NoTouch() Touch {
	nan := float32(math.NaN())
	return Touch{nan, nan, nan, nan, nan, nan}
}

// Values returns the touch's fields in order.
func (t Touch) Values() [TouchValues]float32 {
	return [...]float32{t.X, t.Y, t.Pressure, t.Size, t.DriftX, t.DriftY}
}

// Measured reports whether anything is known of the touch.
func (t Touch) Measured() bool {
	values := t.Values()
	return slices.ContainsFunc(values[:], func(v float32) bool { return !math.IsNaN(float64(v)) })
}

var touchRanges = [TouchValues]struct {
	name        string
	least, most float32
}{
	{"x, in key widths from the key's centre,", -2, 2}, {"y, in key heights from the key's centre,", -2, 2},
	{"pressure", 0, 1e5}, {"size", 0, 1e5}, {"drift_x", -1000, 1000}, {"drift_y", -1000, 1000},
}

// Check reports a value that no finger gives.
func (t Touch) Check() error {
	for i, v := range t.Values() {
		if r := touchRanges[i]; v < r.least || v > r.most {
			return fmt.Errorf("%s must be from %g to %g", r.name, r.least, r.most)
		}
	}
	return nil
}

// CheckTouches reports touches that cannot go with a number of keystrokes.
// There may be none at all.
func CheckTouches(touches []Touch, keystrokes int) error {
	if touches != nil && len(touches) != keystrokes {
		return fmt.Errorf("there are %d touches for %d keystrokes, and each needs one", len(touches), keystrokes)
	}
	for i, touch := range touches {
		if err := touch.Check(); err != nil {
			return fmt.Errorf("touches[%d]: %w", i, err)
		}
	}
	return nil
}

// NewTouched is like [New] for keystrokes whose touches pass [CheckTouches].
func NewTouched(keys []Keystroke, touches []Touch) Timeline {
	if touches == nil {
		return New(keys)
	}
	tags := make([]Tag, len(keys))
	for i := range tags {
		tags[i] = Tag{UnknownKey, uint32(i)}
	}
	t, _ := Clean(slices.Clone(keys), tags)
	for _, tag := range tags[:t.Len()] {
		t.Touches = append(t.Touches, touches[tag.Row])
	}
	return t
}

// HasTouches reports whether most keystrokes have a touch.
func (t Timeline) HasTouches() bool {
	touched := 0
	for _, touch := range t.Touches {
		if touch.Measured() {
			touched++
		}
	}
	return touched > 0 && 2*touched > t.Len()
}

// Unmixed returns the keystrokes that have touches if most do, and otherwise
// those that have none.
func (t Timeline) Unmixed() Timeline { return t.only(t.HasTouches()) }

// SplitByTouch returns the keystrokes that have touches, and those that have none.
func (t Timeline) SplitByTouch() (touched, untouched Timeline) { return t.only(true), t.only(false) }

func (t Timeline) only(touched bool) Timeline {
	kept, touches := Timeline{TimerStep: t.TimerStep}, t.Touches
	if len(touches) == 0 {
		if !touched {
			kept.Segments = t.Segments
		}
		return kept
	}
	for _, segment := range t.Segments {
		from := 0
		for i := 0; i <= len(segment); i++ {
			if i < len(segment) && touches[i].Measured() == touched {
				continue
			}
			if from < i {
				if kept.Segments = append(kept.Segments, segment[from:i:i]); touched {
					kept.Touches = append(kept.Touches, touches[from:i]...)
				}
			}
			from = i + 1
		}
		touches = touches[len(segment):]
	}
	return kept
}

// joinTouches returns the touches of the parts in order, or nil if none has any.
func joinTouches(parts []Timeline) (touches []Touch) {
	if !slices.ContainsFunc(parts, func(t Timeline) bool { return len(t.Touches) > 0 }) {
		return nil
	}
	for _, part := range parts {
		if touches = append(touches, part.Touches...); len(part.Touches) == 0 {
			touches = append(touches, slices.Repeat([]Touch{NoTouch()}, part.Len())...)
		}
	}
	return touches
}

// A NullableTouch holds a touch's values for JSON, which has null and no NaN.
type NullableTouch [TouchValues]*float32

// Nullable returns t with nil for what was not measured.
func (t Touch) Nullable() (n NullableTouch) {
	for i, v := range t.Values() {
		if !math.IsNaN(float64(v)) {
			n[i] = &v
		}
	}
	return n
}

// Touch is the inverse of [Touch.Nullable].
func (n NullableTouch) Touch() Touch {
	values := NoTouch().Values()
	for i, v := range n {
		if v != nil {
			values[i] = *v
		}
	}
	return TouchOf(values)
}
