package authorship

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tactus-auth/tactus/internal/decide"
)

// series returns the windows of typing in which each hundred keystrokes has a score.
func series(hundreds ...float64) (windows []Window) {
	for to := 25; to <= 100*len(hundreds); to += 25 {
		w := Window{From: max(to-100, 0), To: to, Compared: true}
		for at := w.From; at < to; at++ {
			w.Score += hundreds[at/100] / float64(to-w.From)
		}
		w.Person = w.Score
		windows = append(windows, w)
	}
	return windows
}

func outline(f Finding) string {
	var parts []string
	for _, s := range f.Stretches {
		parts = append(parts, fmt.Sprint(s.Verdict, " ", s.To))
	}
	return strings.Join(parts, ", ")
}

func TestStretches(t *testing.T) {
	changed := func(windows []Window, from, to int, change func(*Window)) []Window {
		for i := range windows {
			if from < windows[i].To && windows[i].To <= to {
				change(&windows[i])
			}
		}
		return windows
	}
	slow := func(w *Window) { w.Slow = 0.7 }
	newDevice := func(w *Window) { w.Score -= 4.5 }
	for name, c := range map[string]struct {
		windows []Window
		want    string
	}{
		"the owner":                   {series(4, 4, 4), "match 300"},
		"a stranger":                  {series(-5, -5, -5), "mismatch 300"},
		"a dip":                       {series(4, 4, 0, 4, 4), "match 500"},
		"a short slump":               {series(4, 4, -4, 4, 4), "match 175, uncertain 325, match 500"},
		"a long one":                  {series(4, 4, -4, -4, -4, 4, 4), "match 175, uncertain 200, mismatch 475, uncertain 525, match 700"},
		"weak evidence, however long": {series(slices.Repeat([]float64{1}, 50)...), "uncertain 5000"},
		"a new device":                {changed(series(2, 2, 2, 2), 0, 400, newDevice), "uncertain 400"},
		"a stranger's device":         {changed(series(4, 4, 4, 1, 1), 300, 500, newDevice), "match 250, uncertain 300, mismatch 500"},
		"slow editing":                {changed(series(4, 4, -5, -5), 200, 400, slow), "match 175, uncertain 400"},
		"a slow stranger":             {changed(series(-5, -5, -5), 0, 300, slow), "mismatch 300"},
		"a forgery":                   {changed(series(6, 6, 6, 6), 200, 400, func(w *Window) { w.Barred = decide.Replay }), "match 125, uncertain 400"},
	} {
		if got := outline(Find(c.windows, c.windows[len(c.windows)-1].To)); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestStretchesCoverEveryKeystrokeAndNeedEvidence(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		keystrokes := rapid.IntRange(1, 600).Draw(t, "keystrokes")
		windows := rapid.SliceOf(rapid.Custom(func(t *rapid.T) Window {
			to, score := rapid.IntRange(1, keystrokes).Draw(t, "to"), rapid.Float64Range(-20, 20).Draw(t, "score")
			return Window{From: max(to-100, 0), To: to, Seconds: float64(to), Score: score, Person: score, Compared: rapid.Bool().Draw(t, "compared")}
		})).Draw(t, "windows")
		at := 0
		for _, s := range Find(windows, keystrokes).Stretches {
			if s.From != at || s.To <= at || s.End < s.Start || s.Verdict == decide.Match && s.Score <= 0 || s.Verdict == decide.Mismatch && s.Score >= 0 {
				t.Fatalf("after keystroke %d comes %+v", at, s)
			}
			for ; at < s.To; at++ {
				if s.Verdict != decide.Uncertain && !slices.ContainsFunc(windows, func(w Window) bool { return w.Compared && w.From <= at && at < w.To }) {
					t.Fatalf("keystroke %d has no evidence, but is in %+v", at, s)
				}
			}
		}
		if at != keystrokes {
			t.Fatalf("the stretches end at %d", at)
		}
	})
}
