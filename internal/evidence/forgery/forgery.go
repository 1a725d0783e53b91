// Package forgery notices typing that no person is doing now: a machine's, or
// a recording sent again.
//
// Both checks take some typing and how many of its last keystrokes are new. For
// a whole sample that is all of them. A live session passes its latest
// keystrokes, with up to [Context] earlier ones before them.
//
// Both go by the times alone, whatever is claimed of the timer. Typing that is too
// coarse to judge looks forged, so callers leave it out.
package forgery

import "github.com/tactus-auth/tactus/timeline"

// Context is the most keystrokes that a check looks back over.
const Context = 300

// flatten returns the keystrokes of typing, on one clock. A segment that
// starts before the last one ended is moved to follow it at once.
func flatten(typing timeline.Timeline) []timeline.Keystroke {
	if len(typing.Segments) == 1 {
		return typing.Segments[0]
	}
	dst, shift := make([]timeline.Keystroke, 0, typing.Len()), 0.0
	for _, segment := range typing.Segments {
		if len(dst) > 0 && len(segment) > 0 {
			shift = max(shift, dst[len(dst)-1].Press-segment[0].Press)
		}
		for _, k := range segment {
			dst = append(dst, timeline.Keystroke{Press: k.Press + shift, Release: k.Release + shift})
		}
	}
	return dst
}
