package forgery

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tactus-auth/tactus/internal/simulate"
	"github.com/tactus-auth/tactus/timeline"
)

var people = simulate.Population{Seed: 1}

func seeded(seed int) *rand.Rand { return rand.New(rand.NewPCG(uint64(seed), 1)) }

type delay func(*rand.Rand) float64

func fixed(ms float64) delay { return func(*rand.Rand) float64 { return ms } }

func between(least, most float64) delay {
	return func(rng *rand.Rand) float64 { return least + (most-least)*rng.Float64() }
}

func bell(mean, deviation float64) delay {
	return func(rng *rand.Rand) float64 { return max(mean+deviation*rng.NormFloat64(), 1) }
}

func waiting(least, mean float64) delay {
	return func(rng *rand.Rand) float64 { return least + mean*rng.ExpFloat64() }
}

func skewed(median, sigma float64) delay {
	return func(rng *rand.Rand) float64 { return median * math.Exp(sigma*rng.NormFloat64()) }
}

// A script sleeps between events, and oversleeps by about a millisecond.
type script struct {
	hold, gap delay   // no hold means that the release comes with the press
	overlap   bool    // the gap counts from the press, not the release
	timer     float64 // step of the clock that stamps the events
}

func (s script) run(rng *rand.Rand, keystrokes int) timeline.Timeline {
	keys, now := make(timeline.Segment, keystrokes), 1000*rng.Float64()
	for i := range keys {
		keys[i] = timeline.Keystroke{Press: now, Release: now}
		if s.hold != nil {
			keys[i].Release += s.hold(rng) + rng.ExpFloat64()
		}
		if !s.overlap {
			now = keys[i].Release
		}
		now += s.gap(rng) + rng.ExpFloat64()
	}
	return stamped(timeline.Timeline{Segments: []timeline.Segment{keys}}, max(s.timer, 1))
}

// stamped returns typing as a timer with the given step would show it.
func stamped(typing timeline.Timeline, step float64) timeline.Timeline {
	return typing.Map(func(k timeline.Keystroke) timeline.Keystroke {
		return timeline.Keystroke{Press: step * math.Floor(k.Press/step), Release: step * math.Floor(k.Release/step)}
	})
}

// firstFlag plays typing as a live session, and returns how many keystrokes had
// arrived when check first fired, or zero if it never did.
func firstFlag(typing timeline.Timeline, batch int, check func(timeline.Timeline, int) bool) int {
	for done := 0; done < typing.Len(); done += batch {
		end := min(done+batch, typing.Len())
		if check(typing.Slice(end-Context, end), end-done) {
			return end
		}
	}
	return 0
}

const trials = 100

// checkDetection logs the share of trials flagged by each point in the typing,
// and wants nine in ten by the given one.
func checkDetection(t *testing.T, by int, trial func(seed int) (flaggedAt int)) {
	t.Helper()
	var flags []int
	for seed := range trials {
		if at := trial(seed); at > 0 {
			flags = append(flags, at)
		}
	}
	slices.Sort(flags)
	percentBy := func(keystrokes int) int {
		n, _ := slices.BinarySearch(flags, keystrokes+1)
		return 100 * n / trials
	}
	var row []string
	for _, keystrokes := range []int{25, 50, 75, 100, 150, 200, 300, 600, 1000} {
		row = append(row, fmt.Sprintf("%d:%d%%", keystrokes, percentBy(keystrokes)))
	}
	t.Log(row)
	if got := percentBy(by); by > 0 && got < 90 {
		t.Errorf("flagged %d%% by %d keystrokes, want 90%%", got, by)
	}
}

func TestScriptsAreFlagged(t *testing.T) {
	const frame, tick = simulate.DisplayFrame, simulate.WindowsTick
	for _, test := range []struct {
		name   string
		script script
		by     int // zero where detection is only reported
	}{
		{"constant", script{hold: fixed(60), gap: fixed(90)}, 25},
		{"constant, no holds", script{gap: fixed(100)}, 25},
		{"constant, busy machine", script{hold: fixed(60), gap: waiting(90, 3)}, 50},
		{"constant, random holds", script{hold: between(50, 150), gap: fixed(120), overlap: true}, 25},
		{"constant, 60 Hz timer", script{hold: fixed(60), gap: fixed(80), timer: frame}, 50},
		{"constant, 64 Hz tick", script{gap: fixed(100), timer: tick}, 50},
		{"constant, 30 ms", script{gap: fixed(30)}, 100},
		{"browser driver", script{hold: fixed(0), gap: waiting(1, 2)}, 25},
		{"browser driver with a delay", script{hold: fixed(50), gap: waiting(1, 1)}, 25},
		{"xdotool", script{hold: fixed(6), gap: fixed(6)}, 50},
		{"uniform", script{hold: between(50, 150), gap: between(50, 250)}, 100},
		{"uniform, overlapping", script{hold: between(50, 150), gap: between(50, 250), overlap: true}, 100},
		{"uniform, 60 Hz timer", script{hold: between(50, 150), gap: between(50, 250), timer: frame}, 150},
		{"uniform, constant holds", script{hold: fixed(80), gap: between(50, 250)}, 150},
		{"uniform, no holds", script{gap: between(50, 250)}, 150},
		{"Gaussian", script{hold: bell(90, 20), gap: bell(130, 40)}, 100},
		{"Gaussian, wide", script{hold: bell(90, 25), gap: bell(180, 65), overlap: true}, 200},
		{"Gaussian, no holds", script{gap: bell(150, 30)}, 150},
		{"Gaussian, wide, no holds", script{gap: bell(180, 65)}, 300},
		{"exponential", script{hold: waiting(40, 50), gap: waiting(40, 120)}, 150},
		{"exponential, uniform holds", script{hold: between(50, 150), gap: waiting(0, 150)}, 150},
		{"exponential, no holds", script{gap: waiting(40, 120)}, 0},
		{"log-normal", script{hold: skewed(90, 0.25), gap: skewed(150, 0.5)}, 0},
		{"log-normal, uniform holds", script{hold: between(50, 150), gap: skewed(150, 0.5)}, 200},
		{"log-normal, no holds", script{gap: skewed(150, 0.5)}, 0},
	} {
		t.Run(test.name, func(t *testing.T) {
			checkDetection(t, test.by, func(seed int) int {
				return firstFlag(test.script.run(seeded(seed), 1000), stride, Automated)
			})
		})
	}
}

func TestScriptAmongPeople(t *testing.T) {
	for seed := range 20 {
		bot := script{hold: between(50, 150), gap: between(50, 250)}.run(seeded(seed), 175)
		typing := timeline.Join(people.Session(seed, 0, 510), bot, people.Session(seed, 1, 510))
		if at := firstFlag(typing, stride, Automated); at <= 510 || at > 685 {
			t.Errorf("seed %d: flagged at %d, want while the script types keystrokes 511 to 685", seed, at)
		}
		if !Automated(typing, typing.Len()) {
			t.Errorf("seed %d: the whole sample passed", seed)
		}
		if Automated(typing, 100) {
			t.Errorf("seed %d: the person's later typing was flagged", seed)
		}
	}
}

// disguises are the ways in which a person's set-up can resemble a machine.
var disguises = map[string]func(timeline.Timeline) timeline.Timeline{
	"as recorded": func(t timeline.Timeline) timeline.Timeline { return t },
	"no holds":    timeline.Timeline.WithoutHolds,
	"60 Hz timer": func(t timeline.Timeline) timeline.Timeline { return stamped(t, simulate.DisplayFrame) },
	"firmware holds": func(t timeline.Timeline) timeline.Timeline {
		return t.Map(func(k timeline.Keystroke) timeline.Keystroke { k.Release = k.Press + 20; return k })
	},
}

func TestPeoplePass(t *testing.T) {
	for name, disguise := range disguises {
		var account Sketch
		for subject := range 200 {
			typing := disguise(people.Session(subject/4, subject, 1000))
			var own Sketch
			if Automated(typing, typing.Len()) {
				t.Errorf("%s: sample %d reads as automation", name, subject)
			}
			if testKey.Observe(typing, typing.Len(), &own, &account) {
				t.Errorf("%s: sample %d reads as a replay", name, subject)
			}
			account.Merge(&own)
		}
	}
}

func TestBurstsPass(t *testing.T) {
	for name, burst := range map[string]script{
		"tapping backspace":       {hold: bell(70, 8), gap: bell(165, 12), overlap: true},
		"repeats seen as presses": {gap: fixed(32)},
	} {
		for seed := range 20 {
			rng := seeded(seed)
			typing := timeline.Join(people.Session(seed, 0, 100), burst.run(rng, 40), people.Session(seed, 1, 100), burst.run(rng, 40))
			if Automated(typing, typing.Len()) || testKey.Observe(typing, typing.Len(), new(Sketch)) {
				t.Errorf("%s: seed %d was flagged", name, seed)
			}
		}
	}
}

func TestAnyAmountOfTyping(t *testing.T) {
	for keystrokes := range 60 {
		typing := people.Session(0, 0, keystrokes)
		for _, added := range []int{-1, 0, 1, keystrokes, keystrokes + 500} {
			if Automated(typing, added) || testKey.Observe(typing, added, new(Sketch)) {
				t.Errorf("flagged %d keystrokes with %d added", keystrokes, added)
			}
		}
	}
}

// Each iteration is one look of a live session.
func BenchmarkAutomated(b *testing.B) {
	var windows []timeline.Timeline
	for subject := range 200 {
		windows = append(windows, people.Session(subject, 0, Context))
	}
	for i := 0; b.Loop(); i++ {
		Automated(windows[i%len(windows)], stride)
	}
}
