package web_test

import (
	"math"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/tactus-auth/tactus/internal/testutil/browsertest"
)

type (
	step  = [3]int
	mouse = browsertest.MouseEvent
)

const pointing = `data-collect="keys pointer" ` + started

func move(at, x, y float64) []mouse { return []mouse{{Action: browsertest.Move, At: at, X: x, Y: y}} }

func click(at, hold, x, y float64) []mouse {
	return []mouse{{Action: browsertest.ButtonDown, At: at, X: x, Y: y}, {Action: browsertest.ButtonUp, At: at + hold, X: x, Y: y}}
}

func circling(moves int) (events []mouse) {
	for i := range moves {
		sin, cos := math.Sincos(float64(i) / 15)
		events = append(events, move(16*float64(i), 200+150*cos, 170+150*sin)...)
	}
	return events
}

func stepsOf(batches []batch) (steps []step) {
	for _, b := range batches {
		steps = append(steps, b.Pointer...)
	}
	return steps
}

// sameSteps allows for the rounding of times to whole milliseconds.
func sameSteps(got, want []step) bool {
	return slices.EqualFunc(got, want, func(got, want step) bool {
		return got[1] == want[1] && got[2] == want[2] && max(got[0]-want[0], want[0]-got[0]) <= 1
	})
}

func TestStepsHaveNoPositionOrHeading(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	tab := s.open()
	tab.Window(800, 800)
	path := slices.Concat(move(0, 0, 0), move(16, 3, 4), move(33, 13, 4), click(100, 90, 13, 4),
		move(300, 73, 4), click(400, 80, 73, 4), move(500, 173, 4), move(516, 473, 4))
	want := []step{{-1, 0, 0}, {16, 8, 0}, {17, 10, 4}, {67, -1, 0}, {90, -2, 0}, {-1, -1, 0}, {80, -2, 0}, {20, 20, 0}, {16, 25, 0}}
	for name, place := range map[string]func(x, y float64) (float64, float64){
		"shifted":  func(x, y float64) (float64, float64) { return x + 50, y + 200 },
		"mirrored": func(x, y float64) (float64, float64) { return 700 - x, y + 30 },
		"turned":   func(x, y float64) (float64, float64) { return 400 - y, x + 90 },
	} {
		tab.Go(s.page(pointing, ""))
		placed := slices.Clone(path)
		for i, e := range path {
			placed[i].X, placed[i].Y = place(e.X, e.Y)
		}
		tab.Point(placed...)
		if got := stepsOf(s.collect(tab)); !sameSteps(got, want) {
			t.Errorf("%s: got %v, want %v", name, got, want)
		}
	}
}

func TestEveryPINOnAPadGivesTheSameSteps(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	tab := s.open()
	want := slices.Repeat([]step{{-1, -1, 0}, {80, -2, 0}}, 4)
	for _, pin := range []string{"1111", "1937", "2580"} {
		tab.Go(s.page(pointing, ""))
		var events []mouse
		for i, digit := range pin {
			place := strings.IndexRune("123456789*0#", digit)
			at, x, y := 900*float64(i)+30*float64(place), 100+70*float64(place%3), 100+70*float64(place/3)
			if i > 0 {
				events = slices.Concat(events, move(at-200, x-9, y-5), move(at-100, x, y))
			}
			events = append(events, click(at, 80, x, y)...)
		}
		tab.Point(events...)
		awaitProof(t, tab)
		if got := stepsOf(s.collect(tab)); !sameSteps(got, want) {
			t.Errorf("%s: got %v, want %v", pin, got, want)
		}
	}
}

func TestOnlyATrustedMouseAwayFromSecretsIsRecorded(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	tab := s.open()
	const shadow = `host.attachShadow({mode: "open"}).appendChild(document.createElement("input"))`
	for name, test := range map[string]struct{ html, script string }{
		"in a password":         {`<input id=f type=password>`, `f.focus()`},
		"in an ignored shadow":  {`<p data-tactus-ignore><span id=host></span>`, shadow + `.focus()`},
		"over an ignored part":  {`<p id=f data-tactus-ignore>`, `f.style.height = "900px"`},
		"over a drawn keyboard": {`<tactus-keyboard id=f>`, `f.style.display = "block"; f.style.height = "900px"`},
	} {
		tab.Go(s.page(pointing, test.html))
		tab.Run(test.script)
		tab.Point(circling(5)...)
		if got := s.collect(tab); len(got) != 0 {
			t.Errorf("%s: got %+v", name, got)
		}
	}

	tab.Go(s.page(pointing, `<input id=f type=password>`))
	tab.Run(`dispatchEvent(new PointerEvent("pointermove", {pointerType: "mouse"}))`)
	tab.Point(move(0, 100, 100)...)
	tab.Focus("#f")
	tab.Point(move(0, 150, 100)...)
	tab.Run("f.blur()")
	tab.Point(move(0, 200, 100)...)
	tab.Phone()
	tab.Touch(browsertest.Touch{Phase: land, X: 90, Y: 90}, browsertest.Touch{Phase: lift, At: 50, X: 90, Y: 90})
	if got, want := stepsOf(s.collect(tab)), []step{{-1, 0, 0}, {-1, 0, 0}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestStepsLeaveRoomForKeysInTheQueue(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.answerAlways(http.StatusServiceUnavailable)
	tab := browsertest.Open(t, s.page(`data-collect="keys pointer"`, field))
	// A long token lets two batches fill half of the queue.
	tab.Run(`Tactus.start({token: "` + strings.Repeat("t", 13_000) + `"}); text.focus()`)
	for range 3 {
		tab.Point(circling(2)...)
		tab.Run(`dispatchEvent(new Event("blur"))`)
	}
	tab.Play(typing(3))
	flush(tab)
	s.answerAlways(http.StatusNoContent)
	got := s.collect(tab)
	tab.Point(circling(1)...)
	after := stepsOf(s.collect(tab))
	if len(stepsOf(got)) != 4 || len(keysOf(got)) != 3 || len(after) != 1 || after[0][0] != -1 || prove(tab) != "" {
		t.Errorf("got steps %v and keys %v, and then %v", stepsOf(got), keysOf(got), after)
	}
}
