package simulate

import (
	"math"
	"math/rand/v2"

	"github.com/tactus-auth/tactus/touch"
)

const (
	tapperStream = pointingStream + 1 + iota
	tappingStream
	habitStream
	layoutStream
	shiftStream
	paceStream
)

// The drawn keyboard's keys, in pixels.
const keyWidth, keyHeight = 72, 96

func (k key) drawn() touch.Key {
	switch k {
	case space:
		return touch.Key{Name: "Space", X: 5 * keyWidth, Y: 3.5 * keyHeight, Width: keyWidth, Height: keyHeight}
	case backspace:
		return touch.Key{Name: touch.Backspace, X: 9.5 * keyWidth, Y: 3.5 * keyHeight, Width: keyWidth, Height: keyHeight}
	}
	return touch.Key{Name: layout[k : k+1], X: (float64(k%10) + 0.5) * keyWidth, Y: (float64(k/10) + 0.5) * keyHeight, Width: keyWidth, Height: keyHeight}
}

// The traits of a tap. Lengths are in keys; times, pressure and size are logs.
const (
	tapX = iota
	tapY
	tapHold
	tapGap
	tapPressure
	tapSize
	tapDriftX
	tapDriftY
	tapPressureChange
	tapSizeChange
	tapTraits
)

type traits [tapTraits]float64

// The usual tap, and the standard deviations of what is added to it.
var (
	usualTap      = traits{0, 0.03, 4.5, 5.2, -1.2, -1.3, 0, 0.01, -0.15, 0.03}
	betweenPeople = traits{0.05, 0.08, 0.2, 0.4, 0.25, 0.16, 0.02, 0.025, 0.12, 0.05}
	ownOnKey      = traits{0.07, 0.06, 0.07, 0.12, 0.09, 0.07, 0.012, 0.012, 0.04, 0.03}
	ownOnPair     = traits{0.03, 0.03, 0.04, 0.18, 0.04, 0.03, 0.005, 0.005, 0.02, 0.01}
	commonOnKey   = traits{0.03, 0.03, 0.05, 0.2, 0.06, 0.04, 0.01, 0.01, 0.02, 0.02}
	commonOnPair  = traits{0.02, 0.02, 0.02, 0.25, 0.02, 0.02, 0.005, 0.005, 0.01, 0.01}
	betweenDays   = traits{0.03, 0.04, 0.08, 0.14, 0.11, 0.07, 0.01, 0.012, 0.06, 0.025}
	betweenTaps   = traits{0.13, 0.13, 0.16, 0.45, 0.22, 0.15, 0.04, 0.04, 0.18, 0.1}
)

// add draws from the spreads. A firmer finger is also a broader one.
func (t *traits) add(rng *rand.Rand, spreads *traits, scale float64) {
	last := 0.0
	for i, spread := range spreads {
		correlation := 0.0
		if i == tapSize || i == tapSizeChange {
			correlation = 0.4
		}
		last = wander(rng, last, correlation)
		t[i] += scale * spread * last
	}
}

// A tapper is someone typing on a phone, in one session.
type tapper struct {
	usual, noise traits
	habits       map[[2]key]traits
	thumbsApart  float64 // on the keys that either thumb may take; zero for one finger
	tilt         [2]float64
	session      int
	habitShift   float64 // how far this session moves the habits on keys

	pace     pace
	rng      *rand.Rand
	taps     []touch.Tap
	released float64
}

// A pace is how someone's tempo drifts within a session, and when they stop to think.
type pace struct {
	rng   *rand.Rand
	drift float64 // standard normal; it lasts for a few words
}

// stretch returns the gap before a press, given the one that habit would leave.
func (p *pace) stretch(gap float64, startsWord bool) float64 {
	p.drift = wander(p.rng, p.drift, 0.9)
	gap *= math.Exp(0.15 * p.drift)
	pauseChance := 0.04
	if startsWord {
		pauseChance = 0.25
	}
	if p.rng.Float64() < pauseChance {
		gap *= 1 + vary(p.rng, 7, 0.9)
	}
	return gap
}

// Taps returns one of a subject's sessions at a drawn keyboard. Everyone has the
// same model of phone.
func (p Population) Taps(subject, session, count int) []touch.Tap {
	return p.RestlessTaps(subject, session, count, 1)
}

// RestlessTaps is like Taps, for someone whose sessions differ by a multiple of the usual.
func (p Population) RestlessTaps(subject, session, count int, change float64) []touch.Tap {
	own, rng := p.random(tapperStream, subject, 0), p.random(tappingStream, subject, session)
	t := tapper{rng: rng, pace: pace{rng: p.random(paceStream, subject, session)}, usual: usualTap, habits: map[[2]key]traits{}}
	t.usual.add(own, &betweenPeople, 1)
	steadiness := vary(own, 1, 0.12)
	for i, spread := range betweenTaps {
		t.noise[i] = vary(own, steadiness*spread, 0.15)
	}
	if own.Float64() < 0.4 {
		t.thumbsApart = vary(own, 0.45, 0.25)
	}
	t.tilt = [2]float64{0.6 + 0.2*own.NormFloat64() + 0.2*rng.NormFloat64(), 0.05*own.NormFloat64() + 0.08*rng.NormFloat64()}
	if rng.Float64() < 0.15 { // another posture
		change *= 2
	}
	t.usual.add(rng, &betweenDays, change)
	t.session, t.habitShift = session, 0.3*change*change

	var keys []key
	for text, last := language(), space; len(t.taps) < count; {
		keys = compose(keys[:0], rng, text[rng.IntN(len(text))], 0.004)
		for _, k := range keys {
			if hit := t.tap(k, p.habit(&t, subject, last, k)); !hit {
				t.tap(backspace, p.habit(&t, subject, k, backspace))
				t.tap(k, p.habit(&t, subject, backspace, k))
			}
			last = k
		}
	}
	return t.taps[:max(count, 0)]
}

// habit returns how a subject presses a key after another.
func (p Population) habit(t *tapper, subject int, last, k key) traits {
	h, seen := t.habits[[2]key{last, k}]
	if !seen {
		h = t.usual
		pair := (1+int(last))*keyCount + int(k)
		h.add(p.random(habitStream, subject, int(k)), &ownOnKey, 1)
		h.add(p.random(habitStream, subject, pair), &ownOnPair, 1)
		h.add(p.random(shiftStream, subject, t.session*keyCount+int(k)), &ownOnKey, t.habitShift)
		h.add(p.random(layoutStream, 0, int(k)), &commonOnKey, 1)
		h.add(p.random(layoutStream, 0, pair), &commonOnPair, 1)
		t.habits[[2]key{last, k}] = h
	}
	return h
}

// tap aims at a key, and reports whether it was hit.
func (t *tapper) tap(k key, v traits) bool {
	rng, care := t.rng, 1.0
	if rng.Float64() < 0.05 {
		care = 2
	}
	v.add(rng, &t.noise, care)
	if column := k % 10; k == space || column == 4 || column == 5 {
		v[tapX] += t.thumbsApart * (float64(rng.IntN(2)) - 0.5)
	}
	aim, hit := k.drawn(), k
	x, y := aim.X+v[tapX]*keyWidth, aim.Y+v[tapY]*keyHeight
	if k < space {
		hit = key(10*min(max(int(y/keyHeight), 0), 2) + min(max(int(x/keyWidth), 0), 9))
	}
	last := space.drawn()
	if n := len(t.taps); n > 0 {
		last = t.taps[n-1].Key
	}
	start, hold := t.released+t.pace.stretch(math.Exp(v[tapGap]), last == space.drawn())-15, math.Exp(v[tapHold])
	if last == hit.drawn() {
		start = max(start, t.released+20) // A key comes up before it goes down again.
	}
	pitch, roll := t.tilt[0]+0.03*rng.NormFloat64(), t.tilt[1]+0.03*rng.NormFloat64()
	tap := touch.Tap{Key: hit.drawn(), Gravity: [3]float64{-math.Sin(roll), math.Cos(roll) * math.Sin(pitch), math.Cos(roll) * math.Cos(pitch)}}
	for i := range tap.Gravity {
		tap.Gravity[i] = math.Round(9810*tap.Gravity[i]) / 1000
	}
	reading := func(log float64) float64 { return math.Ceil(200*math.Exp(log)) / 200 }
	for _, done := range []float64{0, 0.5, 1} {
		tap.Events = append(tap.Events, touch.Event{
			Time: math.Round(start + done*hold),
			X:    math.Round(x + done*v[tapDriftX]*keyWidth), Y: math.Round(y + done*v[tapDriftY]*keyHeight),
			Pressure: reading(v[tapPressure] + done*v[tapPressureChange]), Size: reading(v[tapSize] + done*v[tapSizeChange]),
		})
	}
	t.taps, t.released = append(t.taps, tap), start+hold
	return hit == k
}

// Presses returns the same session as a [touch.Tracker] sees it.
func (p Population) Presses(subject, session, count int) []touch.Press {
	return new(touch.Tracker).Replay(nil, p.Taps(subject, session, count))
}
