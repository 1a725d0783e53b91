package touch

import (
	"math"
	"slices"
)

// Backspace is the name of the key that tells a [Tracker] of a correction.
const Backspace = "Backspace"

// A Key is a key as drawn: its centre and size, in the units of the events.
type Key struct {
	Name                string
	X, Y, Width, Height float64
}

// An Event is the state of one finger at a time in milliseconds. A pressure or
// size that is zero or NaN was not measured.
type Event struct {
	Finger                     int
	Time, X, Y, Pressure, Size float64
}

const (
	maxFingers = 10
	// A longer silence is a pause, which says nothing of the typist's rhythm.
	longestGap = 2000
)

// A Tracker turns the events of several fingers into presses. The zero value is
// ready for use.
//
// [Tracker.Up] gives each press at once, for judging. [Tracker.Settled] gives it
// again a few presses later, for learning, once it is clear which key was meant.
type Tracker struct {
	fingers        [maxFingers]finger
	landings       int     // how many so far, by which they are numbered from one
	latest         landing // of any finger
	pressure, size sensor
	pose           pose
	corrections
}

// A landing is a finger coming down on a key.
type landing struct {
	number   int
	key      Key
	at       Event
	previous string
	released float64 // NaN while the finger is down
}

type finger struct {
	landing
	gap            float64
	follower       int // the landing that came while this finger was down
	pressure, size readings
	pitch, roll    float64
}

// Down starts a press on key. A finger that was already down starts afresh, and
// an eleventh finger or a key with no area is ignored.
func (t *Tracker) Down(e Event, key Key) {
	t.Cancel(e.Finger)
	free := slices.IndexFunc(t.fingers[:], func(f finger) bool { return f.number == 0 })
	if hasArea := key.Width > 0 && key.Height > 0; free < 0 || !hasArea {
		return
	}
	t.landings++
	f := finger{landing: landing{number: t.landings, key: key, at: e, released: math.NaN()}, gap: math.NaN()}
	if t.latest.number != 0 {
		f.previous, f.gap = t.latest.key.Name, e.Time-t.latest.released
		if held := t.numbered(t.latest.number); held != nil {
			held.follower = f.number
		}
	}
	f.pitch, f.roll = t.pose.tilt()
	t.fingers[free], t.latest = f, f.landing
	t.Move(e)
}

// Move records a finger's pressure and size while it is down.
func (t *Tracker) Move(e Event) {
	if f := t.finger(e.Finger); f != nil {
		f.pressure.add(e.Pressure, &t.pressure)
		f.size.add(e.Size, &t.size)
	}
}

// Up ends a press and returns it, or false if that finger was not down.
func (t *Tracker) Up(e Event) (Press, bool) {
	f := t.finger(e.Finger)
	if f == nil {
		return Press{}, false
	}
	t.Move(e)
	p := Press{
		Key: f.key.Name, Previous: f.previous, Hold: e.Time - f.at.Time, Gap: f.gap, Pitch: f.pitch, Roll: f.roll,
		DriftX: (e.X - f.at.X) / f.key.Width, DriftY: (e.Y - f.at.Y) / f.key.Height,
	}
	p.X, p.Y = f.key.offset(f.at.X, f.at.Y)
	p.Pressure, p.PressureChange, p.PressureSpread = f.pressure.measures(t.pressure)
	p.Size, p.SizeChange, p.SizeSpread = f.size.measures(t.size)
	if math.Abs(p.Gap) > longestGap {
		p.Gap, p.Previous = math.NaN(), ""
	}
	if next := t.numbered(f.follower); next != nil {
		next.gap = next.at.Time - e.Time
	}
	if t.latest.number == f.number {
		t.latest.released = e.Time
	}
	t.add(p, f.key)
	*f = finger{}
	return p, true
}

// Cancel forgets a finger whose press the system took away.
func (t *Tracker) Cancel(id int) {
	if f := t.finger(id); f != nil {
		*f = finger{}
	}
}

// Flush ends a stretch of typing, as when the keyboard closes or moves to another
// field: no finished press can be corrected now, and the next has no gap.
func (t *Tracker) Flush() {
	t.latest = landing{}
	t.finalizeAll()
}

// Gravity records the pull of gravity along the device's axes, in any unit.
func (t *Tracker) Gravity(x, y, z float64) { t.pose.gravity(x, y, z) }

// Calibrate takes the latest gravity as the pose from which tilt is measured.
// Until then presses have no tilt, since raw gravity does not compare across devices.
func (t *Tracker) Calibrate() { t.pose.zero, t.pose.calibrated = t.pose.angles, t.pose.seen }

func (t *Tracker) finger(id int) *finger {
	for i := range t.fingers {
		if f := &t.fingers[i]; f.number != 0 && f.at.Finger == id {
			return f
		}
	}
	return nil
}

func (t *Tracker) numbered(number int) *finger {
	for i := range t.fingers {
		if f := &t.fingers[i]; number != 0 && f.number == number {
			return f
		}
	}
	return nil
}

func (k Key) offset(x, y float64) (dx, dy float64) { return (x - k.X) / k.Width, (y - k.Y) / k.Height }
