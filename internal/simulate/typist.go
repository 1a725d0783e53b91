package simulate

import (
	"math"
	"math/rand/v2"

	"github.com/tactus-auth/tactus/timeline"
)

// A Typist is one person's habits. Times vary by factors, so most traits are
// natural logs, of milliseconds or of a ratio.
type Typist struct {
	hold        [keyCount]float64
	holdAfter   [moveCount]float64 // how the move that reached a key changes its hold
	holdNoise   float64
	holdCarry   float64 // correlation of one hold's noise with the next
	latency     [moveCount]float64
	reach       [keyCount]float64
	digraphSeed uint64
	digraphSpan float64 // how far single digraphs stray from their kind of move
	noise       float64
	coupling    float64 // how much a long hold delays the next press
	linger      float64 // how much a long reach for the next key prolongs a hold
	lift        float64 // share of the gap for which a finger stays down before it strikes again
	slowdown    float64 // how much a hard word or a pause slows the keys around it

	shortHoldRate, longHoldRate, chordRate float64 // chances of a very short hold, a very long one, and two keys at once

	typoRate  float64
	pauseRate float64 // chance of stopping to think before a word
	pause     float64
}

// moves gives, for each kind, the usual log of its latency over the typist's
// tempo, how much people differ in that, and how often it draws a pause
// compared with the start of a word.
var moves = [moveCount]struct{ latency, spread, pauses float64 }{
	otherHand:    {-0.35, 0.14, 0.13},
	sameHand:     {-0.095, 0.16, 0.14},
	sameFinger:   {0.16, 0.12, 0.1},
	sameKey:      {-0.019, 0.078, 0.04},
	endWord:      {-0.22, 0.25, 0.28},
	startWord:    {0.21, 0.18, 1},
	punctuate:    {0.5, 0.3, 1.1},
	startErasing: {0.56, 0.23, 1.5},
	keepErasing:  {-0.026, 0.11, 0.062},
	stopErasing:  {0.58, 0.21, 1},
}

// RandomTypist draws a person from a population fitted to the essay writers of
// the KLiCKe corpus.
func RandomTypist(rng *rand.Rand) Typist {
	normal := func(mean, sd float64) float64 { return mean + sd*rng.NormFloat64() }
	around := func(median, sd float64) float64 { return median * math.Exp(normal(0, sd)) }

	slowness := normal(0, 0.44)
	slowness += 0.38 * slowness * slowness // slow typists trail further than fast ones lead
	heaviness := normal(0, 0.22)
	t := Typist{
		holdNoise:     around(0.11, 0.4) * math.Exp(-0.42*heaviness),
		holdCarry:     math.Tanh(normal(0.32, 0.18)),
		digraphSeed:   rng.Uint64(),
		digraphSpan:   around(0.17, 0.45),
		noise:         around(0.11, 0.39) * math.Exp(0.25*slowness),
		coupling:      normal(0.26, 0.38),
		linger:        normal(0.033, 0.16),
		lift:          0.26 + 0.41*rng.Float64(),
		slowdown:      around(0.57, 0.36),
		shortHoldRate: min(around(0.011, 0.87), 0.1),
		longHoldRate:  min(around(0.015, 1), 0.093),
		chordRate:     min(around(0.019, 0.89), 0.18),
		typoRate:      min(around(0.049, 0.46), 0.11),
		pauseRate:     min(around(0.255, 0.18), 0.38),
		pause:         normal(math.Log(565), 0.32) + 1.3*slowness,
	}

	var fingers [8]float64
	hands, unevenness := normal(0.034, 0.076), around(0.074, 0.45)
	for i := range fingers {
		fingers[i] = normal(0, unevenness) + hands*float64(1-i/4*2)
	}
	for k := range key(keyCount) {
		t.hold[k] = math.Log(106) + heaviness + normal(0, 0.66*unevenness)
		if k == space {
			t.hold[k] += normal(0, 0.18)
		} else {
			t.hold[k] += fingers[k.finger()]
		}
		t.reach[k] = normal(0, 0.064)
	}
	t.hold[backspace] += normal(-0.3, 0.086)

	for m, usual := range moves {
		tempo := slowness
		if move(m) == sameKey || move(m) == keepErasing {
			tempo *= 0.23 // everyone taps one key at much the same rate
		}
		t.latency[m] = math.Log(171) + tempo + normal(usual.latency, usual.spread)
		t.holdAfter[m] = normal(0, unevenness)
	}
	return t
}

// digraph returns the typist's fixed quirk for a pair of keys. Hashing avoids
// drawing a thousand of them for someone who types only a few hundred keys.
func (t *Typist) digraph(from, to key) float64 {
	bits := scramble(t.digraphSeed + uint64(from)<<8 + uint64(to))
	triangular := float64(bits>>32)/(1<<32) - float64(uint32(bits))/(1<<32)
	return t.digraphSpan * math.Sqrt(6) * triangular
}

// Type returns one session of fresh text, in exact finger times.
func (t Typist) Type(rng *rand.Rand, keystrokes int) timeline.Timeline {
	if keystrokes <= 0 {
		return timeline.Timeline{}
	}
	s := t.newSession(rng)
	s.typed = make(timeline.Segment, 0, keystrokes)
	text := language()
	var keys []key
	for len(s.typed) < keystrokes {
		w := text[rng.IntN(len(text))]
		s.drift = wander(rng, s.drift, 0.95)
		s.difficulty = wander(rng, s.difficulty, 0.3)
		keys = compose(keys[:0], rng, w, t.typoRate)
		for _, k := range keys[:min(len(keys), keystrokes-len(s.typed))] {
			s.strike(k, w.effort)
		}
	}
	return timeline.Timeline{Segments: []timeline.Segment{s.typed}}
}

// wander steps a standard normal value to another with the given correlation.
func wander(rng *rand.Rand, value, correlation float64) float64 {
	return correlation*value + math.Sqrt(1-correlation*correlation)*rng.NormFloat64()
}

// A session is the state of a typist at work.
type session struct {
	*Typist
	rng   *rand.Rand
	typed timeline.Segment
	last  key

	tempoShift, holdShift    float64 // offsets for the whole session
	drift, difficulty, touch float64 // standard normal; they last for sentences, a word and a key or two
	hesitation               float64 // one after a pause, and fading with each key
}

func (t Typist) newSession(rng *rand.Rand) session {
	return session{
		Typist: &t, rng: rng, last: space,
		tempoShift: 0.04 * rng.NormFloat64(),
		holdShift:  0.03 * rng.NormFloat64(),
		drift:      rng.NormFloat64(),
	}
}

func (s *session) strike(k key, effort float64) {
	m := moveBetween(s.last, k)
	press := 0.0
	if len(s.typed) > 0 {
		previous := &s.typed[len(s.typed)-1]
		gap := s.gapBefore(k, m, effort)
		press = previous.Press + gap
		surprise := min(math.Log(gap)-s.latency[otherHand], 0.44)
		previous.Release = previous.Press + previous.Hold()*math.Exp(s.linger*surprise)
		// Keys roll over freely, but a finger must lift before it strikes again.
		if m == sameKey || m == sameFinger || m == keepErasing {
			previous.Release = min(previous.Release, previous.Press+gap*(s.lift+0.21*s.rng.Float64()))
		}
	}

	s.touch = wander(s.rng, s.touch, s.holdCarry)
	hold := math.Exp(s.hold[k] + s.holdAfter[m] + s.holdShift + 0.048*s.drift + s.holdNoise*s.touch)
	switch chance := s.rng.Float64(); {
	case chance < s.shortHoldRate: // a key barely touched
		hold *= 0.23 + 0.73*s.rng.Float64()
	case chance > 1-s.longHoldRate: // a key held too long
		hold *= 1.4 + 0.95*s.rng.Float64()
	}
	s.typed = append(s.typed, timeline.Keystroke{Press: press, Release: press + hold})
	s.last = k
}

func (s *session) gapBefore(k key, m move, effort float64) float64 {
	habit := s.reach[k] + s.digraph(s.last, k) + s.noise*s.rng.NormFloat64()
	if m == sameKey || m == keepErasing {
		habit *= 0.29
	}
	mood := s.tempoShift + 0.057*s.drift + s.slowdown*(0.09*s.difficulty+0.3*s.hesitation) + s.coupling*s.holdNoise*s.touch
	gap := math.Exp(s.latency[m] + habit + mood + effort)

	pauseChance := s.pauseRate * (moves[m].pauses*(1+0.68*s.difficulty) + 0.44*s.hesitation)
	s.hesitation *= 0.32
	switch chance := s.rng.Float64(); {
	case chance < pauseChance:
		const longestPause = 120_000
		depth := s.rng.NormFloat64()
		gap += min(math.Exp(s.pause+1.2*depth+0.23*depth*depth), longestPause)
		s.hesitation = 1
	case chance > 1-s.chordRate && (m == otherHand || m == sameHand || m == endWord):
		gap *= 0.29 + 0.61*s.rng.Float64() // two fingers land almost together
	}
	return gap
}
