package pointer

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/tactus-auth/tactus/internal/evidence/forgery"
	"github.com/tactus-auth/tactus/internal/simulate"
	"github.com/tactus-auth/tactus/timeline"
)

var people = simulate.Population{Seed: 1}

func TestStepsShowNoPositionOrHeading(t *testing.T) {
	events := people.Pointer(0, 0, 1000)
	want := FromEvents(events)
	rapid.Check(t, func(t *rapid.T) {
		dx, dy := float64(rapid.IntRange(-5000, 5000).Draw(t, "dx")), float64(rapid.IntRange(-5000, 5000).Draw(t, "dy"))
		mirror, moved := rapid.SampledFrom([]float64{-1, 1}).Draw(t, "mirror"), slices.Clone(events)
		for i, e := range events {
			moved[i].X, moved[i].Y, moved[i].Time = dx+mirror*e.Y, dy-e.X, e.Time+1e6
		}
		if !slices.Equal(FromEvents(moved), want) {
			t.Fatal("the steps changed")
		}
	})
}

func TestTheKeysOfAPadLeaveNoTrace(t *testing.T) {
	entering := func(pin ...int) Input {
		var events []timeline.PointerEvent
		add := func(kind timeline.PointerType, wait, x, y float64) {
			last := timeline.PointerEvent{}
			if len(events) > 0 {
				last = events[len(events)-1]
			}
			events = append(events, timeline.PointerEvent{Type: kind, Time: last.Time + wait, X: x, Y: y})
		}
		for i, key := range pin {
			x, y := float64(60*(key%3)), float64(60*(key/3))
			for step := range i * (key + 1) {
				add(timeline.Move, 16, x+float64(step), y)
			}
			add(timeline.ButtonDown, float64(50*key), x, y)
			add(timeline.ButtonUp, 90, x, y)
		}
		return FromEvents(events)
	}
	if a, b := entering(1, 2, 3, 4), entering(8, 0, 0, 6); len(a) != 8 || !slices.Equal(a, b) {
		t.Errorf("two PINs give %v and %v", a, b)
	}
}

func TestOnlyAHandIsJudgedAndOnlyAScriptFlagged(t *testing.T) {
	c := New()
	check := func(name string, events []timeline.PointerEvent, usable, automated bool) {
		in := FromEvents(events)
		for end := 600; end <= len(in); end += 450 {
			window := in[end-600 : end]
			if _, unusable := c.Mode(window); (unusable == "") != usable || c.Automated(window, 600) != automated {
				t.Errorf("%s, at %d: unusable %q, automated %t, %+v", name, end, unusable, !automated, styleOf(window))
				return
			}
		}
		if len(in) < 1000 {
			t.Errorf("%s gives only %d steps", name, len(in))
		}
	}
	for seed := range 10 {
		check("a hand", people.Pointer(seed, 0, 4000), true, false)
		check("a script", simulate.Script.Events(uint64(seed), 4000), true, true)
		for name, pointing := range simulate.Assistive {
			check(name, pointing.Events(uint64(seed), 6000), false, false)
		}
	}
}

func TestFeaturesLeaveOutWhatNoHandMade(t *testing.T) {
	hand := FromEvents(people.Pointer(0, 0, 2000))[:4*styleLength]
	want := featuresOf(hand)
	for name, pointing := range simulate.Assistive {
		other := FromEvents(pointing.Events(0, 6000))[:2*styleLength]
		if got := featuresOf(slices.Concat(hand, other)); got.steps != len(hand) || !slices.Equal(got.person, want.person) {
			t.Errorf("with %s, the features are of %d steps, and not of the hand's %d", name, got.steps, len(hand))
		}
	}
}

func TestReplays(t *testing.T) {
	c, key, rng := New(), forgery.NewKey([]byte("secret"), "ann"), rand.New(rand.NewPCG(1, 1))
	// replayed feeds a sketch a stride at a time, as a session does.
	replayed := func(events []timeline.PointerEvent, own *forgery.Sketch, others ...*forgery.Sketch) (ever bool) {
		in, stride := FromEvents(events), c.Spec().Stride
		for end := stride; end <= len(in); end += stride {
			ever = c.Replayed(in[:end], stride, key, own, others) || ever
		}
		return ever
	}
	knownThroughJitter := 0
	for subject := range 20 {
		var seen forgery.Sketch
		first := people.Pointer(subject, 0, 8000)
		if replayed(first, &seen) || replayed(people.Pointer(subject, 1, 3000), new(forgery.Sketch), &seen) {
			t.Errorf("subject %d's fresh input is a replay", subject)
		}
		retimed, jittered := slices.Clone(first[5037:]), slices.Clone(first[5037:])
		for i := range retimed {
			retimed[i].Time = math.Round(0.9*retimed[i].Time + 3*rng.Float64())
			jittered[i].X += float64(rng.IntN(2))
		}
		if !replayed(retimed, new(forgery.Sketch), &seen) {
			t.Errorf("subject %d's retimed copy is no replay", subject)
		}
		if replayed(jittered, new(forgery.Sketch), &seen) {
			knownThroughJitter++
		}
		if !replayed(slices.Concat(first[:1000], first[:1000]), new(forgery.Sketch)) {
			t.Errorf("subject %d's loop is no replay", subject)
		}
	}
	if knownThroughJitter < 5 { // Simulated hands are smoother than real ones.
		t.Errorf("%d jittered copies are known", knownThroughJitter)
	}
}
