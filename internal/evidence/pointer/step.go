package pointer

import (
	"math"

	"github.com/tactus-auth/tactus/timeline"
)

// A step is one event of a mouse as a page sends it: without a position or a
// heading, and with too little detail to work either out.
type step struct {
	gap      int16 // ms since the step before, or one of the constants below
	distance int8  // of a move, three to a doubling; or press or release
	turn     int8  // from the move before, to either side, one to a doubling
}

const (
	unknown    = -1 // gap: steps were withheld before this one
	newSegment = -2 // gap

	press, release = -1, -2

	// A longer gap is kept as maxGap. No feature could tell the difference.
	maxGap, maxDistance, maxTurn = 5000, 31, 6
)

func (s step) isMove() bool    { return s.distance >= 0 }
func (s step) pixels() float64 { return pixels[max(s.distance, 0)] }

// What each distance and each turn stand for. Angles are in radians.
var (
	pixels = tabulate(maxDistance, func(distance int) float64 { return math.Exp2(float64(distance)/3) - 1 })
	angles = tabulate(maxTurn, func(turn int) float64 { return float64(int(1)<<turn-1) / 16 })
)

// tabulate returns the values of f from 0 to last.
func tabulate[T any](last int, f func(int) T) []T {
	table := make([]T, last+1)
	for i := range table {
		table[i] = f(i)
	}
	return table
}

// The way from one click to another within padWidth pixels is never sent, since its
// length or its duration would tell how far apart two keys of a PIN pad are.
const padWidth, maxHeld = 300, 500

// FromEvents turns a recording into the steps that a page would have sent of it.
func FromEvents(events []timeline.PointerEvent) Input {
	var r recorder
	for i := range events {
		if i > 0 && events[i].Segment != events[i-1].Segment {
			r = recorder{sent: r.sent}
		}
		if events[i].Type != timeline.Scroll {
			r.record(&events[i])
		}
	}
	return r.sent
}

// A recorder follows the same rule as the page's collector.
type recorder struct {
	sent, held  Input
	last, click *timeline.PointerEvent // click is nil once the pointer has left it
	heading     float64                // NaN unless the last step was a move
}

func (r *recorder) record(e *timeline.PointerEvent) {
	s := r.measure(e)
	// A recording without positions has NaN for them, and is never near.
	if near := r.click != nil && math.Hypot(e.X-r.click.X, e.Y-r.click.Y) <= padWidth; !near {
		r.sent, r.held, r.click = append(r.sent, r.held...), nil, nil
	} else if !s.isMove() || len(r.held) >= maxHeld {
		r.held, s.gap = nil, unknown
	}
	if r.click != nil && s.isMove() {
		r.held = append(r.held, s)
	} else {
		r.sent, r.click = append(r.sent, s), nil
	}
	if r.last = e; s.distance == release {
		r.click = e
	}
}

func (r *recorder) measure(e *timeline.PointerEvent) step {
	s, dx, dy := step{gap: unknown}, 0.0, 0.0
	if r.last != nil {
		dx, dy = e.X-r.last.X, e.Y-r.last.Y
		if gap := math.Round(e.Time) - math.Round(r.last.Time); !math.IsNaN(gap) {
			s.gap = int16(min(max(gap, 0), maxGap))
		}
	}
	switch distance := math.Hypot(dx, dy); {
	case e.Type == timeline.ButtonDown:
		s.distance, r.heading = press, math.NaN()
	case e.Type == timeline.ButtonUp:
		s.distance, r.heading = release, math.NaN()
	case r.last == nil:
		r.heading = math.NaN()
	case distance > 0:
		heading := math.Atan2(dy, dx)
		if turn := math.Abs(math.Remainder(heading-r.heading, 2*math.Pi)); !math.IsNaN(turn) {
			s.turn = int8(math.Round(math.Log2(1 + 16*turn)))
		}
		s.distance, r.heading = int8(min(math.Round(3*math.Log2(1+distance)), maxDistance)), heading
	}
	return s
}
