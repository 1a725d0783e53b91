package demo

import (
	"cmp"
	"encoding/json"
	"math"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/http/ui"
	"github.com/tactus-auth/tactus/mobile"
	"github.com/tactus-auth/tactus/touch"
)

// showKeyboard serves the page of the touch keyboard, which sends nothing back.
func (d *Demo) showKeyboard(w http.ResponseWriter, _ *http.Request) {
	const policy = "Content-Security-Policy"
	w.Header().Set(policy, strings.Replace(w.Header().Get(policy), "script-src", "script-src 'wasm-unsafe-eval'", 1))
	err := ui.Render(w, http.StatusOK, pages(), "keyboard", map[string]any{
		"EnrollKeys": touch.MinProfile,
		"Guide":      docsURL + "keyboard.md",
		"Verdicts":   []tactus.Verdict{tactus.Learning, tactus.Insufficient, tactus.Match, tactus.Uncertain, tactus.Mismatch},
	})
	if err != nil {
		d.answer(w, view{}, err)
	}
}

// showTouches serves the keyboard's simulation. It is judged here, by the same guard as
// runs in the page, so that it also plays in browsers that cannot run the guard.
func (d *Demo) showTouches(w http.ResponseWriter, r *http.Request) {
	scenes, err := touchSimulation()
	if err != nil {
		d.answer(w, view{}, err)
		return
	}
	ui.Asset("application/json", scenes)(w, r)
}

// A judgedPress is placed from its key's centre, in keys, and timed in milliseconds.
type judgedPress struct {
	Key     string  `json:"key"`
	X       float64 `json:"x"`
	Y       float64 `json:"y"`
	Hold    float64 `json:"hold"`
	Gap     float64 `json:"gap"`
	Verdict string  `json:"verdict"`
	Score   float64 `json:"score"`
}

// touchScenes are an owner's enrolment, more of the owner, and a stranger.
type touchScenes [3][]judgedPress

// touchSimulation takes the pair of people who show the takeover most clearly.
var touchSimulation = sync.OnceValues(func() (_ []byte, err error) {
	pairs := make([]touchScenes, 100)
	for i := range pairs {
		if pairs[i], err = playTouches(2*i, 2*i+1); err != nil {
			return nil, err
		}
	}
	return json.Marshal(slices.MaxFunc(pairs, func(a, b touchScenes) int { return cmp.Compare(a.clarity(), b.clarity()) }))
})

// clarity is zero unless both people end with the right verdict. It is then how far
// apart their holds are, which is what the page's picture shows best.
func (s touchScenes) clarity() float64 {
	owner, stranger := s[1], s[2]
	if owner[len(owner)-1].Verdict != mobile.Match || stranger[len(stranger)-1].Verdict != mobile.Mismatch {
		return 0
	}
	apart := 0.0
	for i := range owner {
		apart += math.Log(owner[i].Hold / stranger[i].Hold)
	}
	return math.Abs(apart)
}

func playTouches(owner, stranger int) (scenes touchScenes, _ error) {
	const judged = 2 * touch.DefaultWindow
	guard, err := mobile.OpenGuard(nil, nil)
	if err != nil {
		return scenes, err
	}
	guard.Vouch()
	for i, taps := range [][]touch.Tap{people.Taps(owner, 0, touch.MinProfile), people.Taps(owner, 1, judged), people.Taps(stranger, 1, judged)} {
		lifted := 0.0
		for _, tap := range taps {
			k, down, up := tap.Key, tap.Events[0], tap.Events[len(tap.Events)-1]
			guard.Down(0, down.Time, down.X, down.Y, down.Pressure, down.Size, mobile.NewKey(k.Name, k.X-k.Width/2, k.Y-k.Height/2, k.Width, k.Height))
			verdict := guard.Up(0, up.Time, up.X, up.Y, up.Pressure, up.Size)
			scenes[i] = append(scenes[i], judgedPress{
				k.Name, hundredths((down.X - k.X) / k.Width), hundredths((down.Y - k.Y) / k.Height),
				up.Time - down.Time, down.Time - lifted, verdict, hundredths(guard.Score()),
			})
			lifted = up.Time
		}
		guard.Reset()
	}
	return scenes, nil
}

func hundredths(x float64) float64 { return math.Round(100*x) / 100 }
