package tactus_test

import (
	"testing"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/lib/must"
	"github.com/tactus-auth/tactus/internal/simulate"
	"github.com/tactus-auth/tactus/timeline"
)

func TestOverlappingRecordingsCountEachKeystrokeOnce(t *testing.T) {
	engine, people := openIn(t, tactus.Config{}), simulate.Population{Seed: 1}
	const epoch = 1.8e12 + 0.1
	log := people.SessionOn(people.Device(1), 1, 1, 6000).Map(func(k timeline.Keystroke) timeline.Keystroke {
		return timeline.Keystroke{Press: k.Press + epoch, Release: k.Release + epoch}
	})
	for name, c := range map[string]struct {
		parts [][2]int
		want  int
	}{
		"grown sixfold":      {[][2]int{{0, 150}, {0, 900}}, 900},
		"grown a little":     {[][2]int{{0, 140}, {0, 150}}, 150},
		"a part again":       {[][2]int{{0, 900}, {333, 444}}, 900},
		"its ends first":     {[][2]int{{0, 300}, {700, 1000}, {0, 1000}}, 1000},
		"thinned and again":  {[][2]int{{0, 5000}, {0, 5000}}, 5000},
		"thinned, and grown": {[][2]int{{0, 5000}, {0, 6000}}, 6000},
	} {
		for _, part := range c.parts {
			must.Have(engine.Enroll(t.Context(), name, log.Slice(part[0], part[1])))(t)
		}
		if got := must.Have(engine.Account(t.Context(), name))(t).Keystrokes; got != c.want {
			t.Errorf("%s: learnt %d keystrokes, want %d", name, got, c.want)
		}
	}
}
