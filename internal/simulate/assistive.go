package simulate

import (
	"math"
	"math/cmplx"
	"math/rand/v2"

	"github.com/tactus-auth/tactus/timeline"
)

// A Pointing is a way of reaching and clicking on a target other than a hand on a mouse.
type Pointing func(r *mouseRecorder, target complex128)

// Assistive holds rough models of assistive technology, by name.
var Assistive = map[string]Pointing{
	"mouse keys":                 mouseKeys(33, 0.5, 12),
	"tapped mouse keys":          mouseKeys(140, 0, 1),
	"voice control":              voiceControl,
	"head pointer with a switch": headPointer(0.8, 0, 110),
	"eye tracker":                headPointer(15, 300, 80),
	"head pointer that dwells":   headPointer(0, 900, 1),
}

// Events returns a session of clicking on targets.
func (point Pointing) Events(seed uint64, events int) []timeline.PointerEvent {
	r := &mouseRecorder{Mouse: Mouse{Poll: 1, Gain: 1}, rng: rand.New(rand.NewPCG(seed, 0)), poll: clock{1, 0}}
	for len(r.events) < events {
		point(r, r.target())
	}
	return r.events[:events]
}

func (r *mouseRecorder) moveTo(wait float64, place complex128) {
	r.now, r.place = r.now+wait, place
	r.timestamp(timeline.Move)
}

func (r *mouseRecorder) click(wait, hold float64) {
	r.button(wait, timeline.ButtonDown)
	r.button(hold, timeline.ButtonUp)
}

// Script goes in straight lines at a constant speed.
var Script Pointing = func(r *mouseRecorder, target complex128) {
	const stride = 9
	from, way := r.place, target-r.place
	for gone := float64(stride); gone < cmplx.Abs(way); gone += stride {
		r.moveTo(16, from+way*complex(gone/cmplx.Abs(way), 0))
	}
	r.click(100, 80)
}

// mouseKeys go in one of eight directions at a time, and speed up while a key is held.
func mouseKeys(period, acceleration, topSpeed float64) Pointing {
	return func(r *mouseRecorder, target complex128) {
		for cmplx.Abs(target-r.place) > 10 {
			heading := cmplx.Rect(1, math.Round(cmplx.Phase(target-r.place)/(math.Pi/4)+0.4*r.rng.NormFloat64())*math.Pi/4)
			heading = complex(math.Round(real(heading)), math.Round(imag(heading)))
			r.now += vary(r.rng, 300, 0.4)
			for i := range 2 + r.rng.IntN(int(2*topSpeed+4)) {
				r.moveTo(period, r.place+heading*complex(math.Floor(min(1+acceleration*float64(i), topSpeed)), 0))
			}
		}
		r.click(400, 90)
	}
}

func voiceControl(r *mouseRecorder, target complex128) {
	r.moveTo(vary(r.rng, 3000, 0.4), target)
	r.click(5, 20)
}

// headPointer follows a head through a camera at 30 frames a second. With no tremor
// its filter holds the pointer still on a target.
func headPointer(tremor, dwell, hold float64) Pointing {
	return func(r *mouseRecorder, target complex128) {
		follow := func(frames int) {
			for range frames {
				way := (target - r.place) * 0.08 * complex(1, 0.2*r.rng.NormFloat64())
				r.moveTo(33, r.place+way+complex(tremor*r.rng.NormFloat64(), tremor*r.rng.NormFloat64()))
			}
		}
		follow(40 + r.rng.IntN(30))
		r.button(dwell, timeline.ButtonDown)
		follow(int(hold / 33))
		r.button(math.Mod(hold, 33), timeline.ButtonUp)
	}
}
