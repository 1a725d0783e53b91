package simulate

import (
	"math"
	"math/cmplx"
	"math/rand/v2"

	"github.com/tactus-auth/tactus/timeline"
)

// The streams of randomness behind a pointer, after those behind typing.
const (
	handStream = recordingStream + 1 + iota
	mouseStream
	pointingStream
)

// Pointer returns one of a subject's sessions of clicking on targets all over
// a screen, as their own mouse and browser record it.
func (p Population) Pointer(subject, session, events int) []timeline.PointerEvent {
	return p.PointerOn(p.Mouse(subject), subject, session, events)
}

// PointerOn returns the subject's pointing as another mouse records it.
func (p Population) PointerOn(m Mouse, subject, session, events int) []timeline.PointerEvent {
	rng := p.random(pointingStream, subject, session)
	r := &mouseRecorder{Mouse: m, rng: rng, poll: clock{m.Poll, rng.Float64() * m.Poll}, frame: clock{m.Frame, rng.Float64() * m.Frame}}
	for h := randomHand(p.random(handStream, subject, 0)); len(r.events) < events; {
		h.clickOn(r, r.target())
	}
	return r.events[:events]
}

// A Mouse is the path from a hand to a timestamp. Times are in milliseconds.
type Mouse struct {
	Poll   float64 // period at which the host asks for reports
	Frame  float64 // period at which the browser passes moves on, or zero for every report
	Jitter float64 // mean of the random wait before an event is timestamped
	Gain   float64 // pixels for each count of the sensor
}

// Mouse returns a subject's own mouse.
func (p Population) Mouse(subject int) Mouse {
	rng := p.random(mouseStream, subject, 0)
	oneOf := func(values ...float64) float64 { return values[rng.IntN(len(values))] }
	return Mouse{
		Poll:   oneOf(1, 2, 4, 8, 8, 8, 8, 10, 11.25) * (1 + 3e-4*rng.NormFloat64()),
		Frame:  oneOf(0, DisplayFrame, DisplayFrame, DisplayFrame, 1000.0/75, 1000.0/144) * (1 + 1e-3*rng.NormFloat64()),
		Jitter: 0.05 * math.Pow(30, rng.Float64()),
		Gain:   oneOf(0.8, 1, 1, 1.25, 1.5, 2),
	}
}

// A mouseRecorder records a hand's events. Positions are complex numbers of pixels.
type mouseRecorder struct {
	Mouse
	rng         *rand.Rand
	poll, frame clock
	now         float64
	place       complex128
	events      []timeline.PointerEvent
}

func (r *mouseRecorder) target() complex128 {
	return complex(100+1400*r.rng.Float64(), 100+700*r.rng.Float64())
}

// follow samples a path, given by the share of its duration that has passed.
func (r *mouseRecorder) follow(duration float64, path func(progress float64) complex128) {
	const moment = 1e-6
	start, end := r.now, r.now+duration
	for r.now < end {
		r.now = r.frame.next(r.poll.next(r.now + moment))
		polled := r.poll.next(r.now+moment) - r.Poll
		at := path(min(max(polled-start, 0)/duration, 1))
		counts := complex(math.Round(real(at)/r.Gain), math.Round(imag(at)/r.Gain))
		if place := counts * complex(r.Gain, 0); place != r.place {
			r.place = place
			r.timestamp(timeline.Move)
		}
	}
}

// button presses or releases the button after a wait.
func (r *mouseRecorder) button(wait float64, t timeline.PointerType) {
	r.now = r.poll.next(r.now + wait)
	r.timestamp(t)
}

func (r *mouseRecorder) timestamp(t timeline.PointerType) {
	time := math.Floor(r.now + r.Jitter*r.rng.ExpFloat64())
	if len(r.events) > 0 {
		time = max(time, r.events[len(r.events)-1].Time)
	}
	r.events = append(r.events, timeline.PointerEvent{
		Time: time, Type: t, X: math.Round(real(r.place)), Y: math.Round(imag(r.place)), Pressure: math.NaN(), Size: math.NaN(),
	})
}

// A hand is a person's habits with a mouse. Times are in milliseconds.
type hand struct {
	pace             float64 // time for each bit of a movement's difficulty, by Fitts's law
	haste            float64 // under one, the speed peaks early
	arc, miss        float64 // as shares of the distance
	tremor           float64 // in pixels
	aim, hold, think float64 // before, during and after a click
}

func randomHand(rng *rand.Rand) hand {
	return hand{
		pace: vary(rng, 130, 0.25), haste: vary(rng, 0.8, 0.2), arc: 0.08 * rng.NormFloat64(), miss: vary(rng, 0.06, 0.4),
		tremor: vary(rng, 0.5, 0.5), aim: vary(rng, 70, 0.5), hold: vary(rng, 95, 0.25), think: vary(rng, 180, 0.4),
	}
}

// vary draws from a log-normal distribution.
func vary(rng *rand.Rand, median, spread float64) float64 {
	return median * math.Exp(spread*rng.NormFloat64())
}

// clickOn reaches for a target, corrects its misses, and clicks.
func (h hand) clickOn(r *mouseRecorder, target complex128) {
	const targetSize, mostReaches = 20, 4
	rng := r.rng
	noise := func(size float64) complex128 { return complex(size*rng.NormFloat64(), size*rng.NormFloat64()) }
	for reach := 0; reach < mostReaches && cmplx.Abs(target-r.place) > targetSize/2; reach++ {
		from, way := r.place, (target-r.place)*(1+noise(h.miss))
		arc := h.arc + 0.04*rng.NormFloat64()
		r.follow(vary(rng, h.pace*math.Log2(2+cmplx.Abs(way)/targetSize), 0.15), func(progress float64) complex128 {
			t := math.Pow(progress, h.haste)
			along := t * t * t * (10 - 15*t + 6*t*t) // the path of least jerk
			return from + way*complex(along, arc*math.Sin(math.Pi*along)) + noise(h.tremor)
		})
	}
	r.button(vary(rng, h.aim, 0.4), timeline.ButtonDown)
	r.button(vary(rng, h.hold, 0.15), timeline.ButtonUp)
	r.now += vary(rng, h.think, 0.5)
}
