// Package timeline holds typing as Tactus sees it: when keys went down and
// came up, never which keys. All times are in milliseconds.
package timeline

// A Keystroke is one press of a key. Where the hold is unknown, as on a
// phone's own keyboard, Release equals Press.
type Keystroke struct {
	Press, Release float64
}

// Hold returns how long the key was down.
func (k Keystroke) Hold() float64 { return k.Release - k.Press }

// A Segment is a run of keystrokes stamped by one clock, sorted by press.
// Times in different segments cannot be compared.
type Segment []Keystroke

// A Timeline is one stretch of typing, cut wherever the clock restarted.
type Timeline struct {
	Segments []Segment

	// TimerStep is the resolution of the timer that stamped the events, as the
	// recorder measured it, or zero if it is not known.
	TimerStep float64

	// Touches is nil for a physical keyboard, or a phone's own. Otherwise it has
	// an entry for each keystroke, in order, which may be [NoTouch].
	Touches []Touch
}

// Len returns the number of keystrokes.
func (t Timeline) Len() int {
	n := 0
	for _, segment := range t.Segments {
		n += len(segment)
	}
	return n
}

// Slice returns the keystrokes numbered from up to but not including to, or as
// many of them as exist. The result shares its keystrokes with t.
func (t Timeline) Slice(from, to int) Timeline {
	part := Timeline{TimerStep: t.TimerStep}
	if lo, hi := max(from, 0), min(to, len(t.Touches)); lo < hi {
		part.Touches = t.Touches[lo:hi:hi]
	}
	for _, segment := range t.Segments {
		if lo, hi := max(from, 0), min(to, len(segment)); lo < hi {
			part.Segments = append(part.Segments, segment[lo:hi:hi])
		}
		from -= len(segment)
		to -= len(segment)
	}
	return part
}

// Head returns the first n keystrokes, or all if there are fewer.
func (t Timeline) Head(n int) Timeline { return t.Slice(0, n) }

// Tail returns the last n keystrokes, or all if there are fewer.
func (t Timeline) Tail(n int) Timeline {
	total := t.Len()
	return t.Slice(total-n, total)
}

// Join returns the segments of all the parts in order, with the coarsest of
// their timers. The result shares its keystrokes with the parts.
func Join(parts ...Timeline) Timeline {
	joined := Timeline{Touches: joinTouches(parts)}
	for _, part := range parts {
		joined.Segments = append(joined.Segments, part.Segments...)
		joined.TimerStep = max(joined.TimerStep, part.TimerStep)
	}
	return joined
}

// shortestRealHold separates fingers from software: virtual keyboards and
// remote desktops send a press and its release together or nearly so.
const shortestRealHold = 10

// HasHold reports whether k's release is known. If not, it equals the press.
func (k Keystroke) HasHold() bool { return k.Release > k.Press }

// HasHolds reports whether most keystrokes carry a real hold time.
func (t Timeline) HasHolds() bool {
	held := 0
	for _, segment := range t.Segments {
		for _, k := range segment {
			if k.Hold() >= shortestRealHold {
				held++
			}
		}
	}
	return 2*held > t.Len()
}

// Map returns a copy of t with every keystroke passed through f, which must
// keep the presses in order.
func (t Timeline) Map(f func(Keystroke) Keystroke) Timeline {
	mapped := Timeline{Segments: make([]Segment, len(t.Segments)), TimerStep: t.TimerStep, Touches: t.Touches}
	for i, segment := range t.Segments {
		mapped.Segments[i] = make(Segment, len(segment))
		for j, k := range segment {
			mapped.Segments[i][j] = f(k)
		}
	}
	return mapped
}

// WithoutHolds returns a copy of t as a phone's own keyboard would report it.
func (t Timeline) WithoutHolds() Timeline {
	t.Touches = nil
	return t.Map(func(k Keystroke) Keystroke { return Keystroke{k.Press, k.Press} })
}
