package web_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/tactus-auth/tactus/internal/testutil/browsertest"
)

type (
	key    = browsertest.Key
	events = []browsertest.Event
	stream = [][2]float64
)

var (
	a, b, c = browsertest.Letter('a'), browsertest.Letter('b'), browsertest.Letter('c')
	enter   = key{Code: "Enter", Name: "Enter", KeyCode: 13, Text: "\r"}
)

func sameStreams(got, want []stream) bool {
	return slices.EqualFunc(got, want, func(got, want stream) bool { return worstError(got, want) <= 1 })
}

func TestKeys(t *testing.T) {
	t.Parallel()
	var (
		repeated  = key{Code: a.Code, Name: "a", KeyCode: a.KeyCode, Repeat: true}
		chord     = key{Code: b.Code, Name: "b", KeyCode: b.KeyCode, Meta: true}
		command   = key{Code: "MetaLeft", Name: "Meta", KeyCode: 91, Meta: true}
		shift     = key{Code: "ShiftLeft", Name: "Shift", KeyCode: 16}
		control   = key{Code: "ControlLeft", Name: "Control", KeyCode: 17}
		altGr     = key{Code: "AltRight", Name: "AltGraph", KeyCode: 225}
		capsLock  = key{Code: "CapsLock", Name: "CapsLock", KeyCode: 20}
		less      = key{Code: "Comma", Name: "<", KeyCode: 188}
		comma     = key{Code: "Comma", Name: ",", KeyCode: 188}
		backspace = key{Code: "Backspace", Name: "Backspace", KeyCode: 8}
		left      = key{Code: "ArrowLeft", Name: "ArrowLeft", KeyCode: 37}
		virtual   = key{Name: "Unidentified", KeyCode: 229}
		digit     = key{Name: "1", KeyCode: 49}
		composing = key{Code: "KeyN", Name: "Process", KeyCode: 229}
		imeShift  = key{Code: "ShiftLeft", Name: "Process", KeyCode: 229}
		dead      = key{Code: "KeyE", Name: "Dead", KeyCode: 229}
		ef, yu    = key{Name: "ф"}, key{Name: "ю"}
		packet    = key{Name: "a", KeyCode: 231}
	)
	s := newSite(t)
	tab := s.open()
	for _, test := range []struct {
		name string
		send events
		want []stream
	}{
		{"overlap is sorted by press",
			events{a.Down(0), b.Down(30), b.Up(60), a.Up(90)}, []stream{{{0, 90}, {30, 60}}}},
		{"editing keys count",
			events{backspace.Down(0), backspace.Up(50), left.Down(200), left.Up(270), enter.Down(400), enter.Up(480)},
			[]stream{{{0, 50}, {200, 270}, {400, 480}}}},
		{"a double letter counts twice",
			events{a.Down(0), a.Up(60), a.Down(130), a.Up(200)}, []stream{{{0, 60}, {130, 200}}}},
		{"modifiers are left out, released or not",
			events{capsLock.Down(0), shift.Down(10), control.Down(20), altGr.Down(21), a.Down(50), a.Up(120), altGr.Up(130)},
			[]stream{{{50, 120}}}},
		{"keys pair by code",
			events{shift.Down(0), less.Down(40), shift.Up(70), comma.Up(110)}, []stream{{{40, 110}}}},
		{"flagged repeat",
			events{a.Down(0), repeated.Down(500), repeated.Down(533), a.Up(550)}, []stream{{{0, 550}}}},
		{"unflagged repeat",
			events{a.Down(0), b.Down(100), b.Up(400), a.Down(401), a.Down(900), a.Up(950)}, []stream{{{0, 950}, {100, 400}}}},
		{"repeat of a key that came down elsewhere",
			events{repeated.Down(0), a.Up(20)}, nil},
		{"repeat as releases and presses",
			events{a.Down(0), a.Up(500), a.Down(500), a.Up(533), a.Down(533), a.Up(534), a.Down(566), a.Up(567)},
			[]stream{{{0, 500}}}},
		{"a Command chord loses its releases",
			events{a.Down(0), command.Down(20), chord.Down(50), command.Up(200), b.Down(400), b.Up(470), a.Down(600), a.Up(660)},
			[]stream{{{400, 470}, {600, 660}}}},
		{"a lost release expires",
			events{a.Down(0), b.Down(200), b.Up(280), a.Down(11000), a.Up(11070)}, []stream{{{200, 280}, {11000, 11070}}}},
		{"a lost release is not paired with a later one",
			events{a.Down(0), a.Down(4000), a.Up(4070), b.Down(4200), b.Up(4260)}, []stream{{{4200, 4260}}}},
		{"a key that never comes up holds back nothing",
			events{a.Down(0), b.Down(200), b.Up(280)}, []stream{{{200, 280}}}},
		{"too long a hold",
			events{a.Down(0), a.Up(10100)}, nil},
		{"releases without presses",
			events{shift.Up(0), b.Up(1), a.Down(100), a.Up(180)}, []stream{{{100, 180}}}},
		{"remote desktop",
			events{a.Down(20), a.Up(20), packet.Down(21), b.Down(200), c.Down(195), b.Up(200), c.Up(201)},
			[]stream{{{20, 20}, {195, 201}, {200, 200}}}},
		{"a virtual keyboard gives no holds, though a real key code may be among its placeholders",
			events{digit.Down(0), digit.Up(0), virtual.Down(150), virtual.Up(180), virtual.Down(190), virtual.Up(192)},
			[]stream{{{0, 0}, {150, 150}, {190, 190}}}},
		{"an input method's keys keep their releases, and need none",
			events{a.Down(0), a.Up(80), imeShift.Down(150), composing.Down(200), composing.Up(290), composing.Down(450), composing.Down(600), b.Down(700), b.Up(760)},
			[]stream{{{0, 80}, {200, 290}, {450, 450}, {600, 600}, {700, 760}}}},
		{"letters without a code pair by name",
			events{ef.Down(0), yu.Down(40), a.Down(60), yu.Up(100), a.Up(120), ef.Up(150)},
			[]stream{{{0, 150}, {40, 100}, {60, 120}}}},
		{"presses without a name or code come up in turn",
			events{virtual.Down(0), virtual.Down(50), shift.Up(60), a.Up(90), b.Up(130), c.Down(200), c.Up(270)},
			[]stream{{{0, 90}, {50, 130}, {200, 270}}}},
		{"a dead key in WebKit, whose letter comes down twice",
			events{virtual.Down(0), dead.Up(110), virtual.Down(200), virtual.Down(201), a.Up(320), virtual.Down(500), dead.Up(590)},
			[]stream{{{0, 110}, {200, 320}, {500, 590}}}},
		{"a swallowed release is not replaced by a late one",
			events{virtual.Down(0), virtual.Down(1500), a.Up(1570)}, []stream{{{0, 0}, {1500, 1570}}}},
		{"an accent is direct typing",
			events{dead.Down(0), dead.Up(70), composing.Down(200), composing.Up(290), a.Down(400), a.Up(450)},
			[]stream{{{0, 70}, {200, 290}, {400, 450}}}},
	} {
		tab.Run("Tactus.stop(); Tactus.start()")
		tab.Send(test.send...)
		if got := streamsOf(s.collect(tab)); !sameStreams(got, test.want) {
			t.Errorf("%s: got %v, want %v", test.name, got, test.want)
		}
	}
}

func TestInterruptions(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	tab := s.open()
	before, after := stream{{0, 80}}, stream{{1200, 1270}}
	for _, test := range []struct {
		name, script string
		want         []stream
	}{
		{"blur", `dispatchEvent(new Event("blur"))`, []stream{slices.Concat(before, after)}},
		{"sleep", `{ const now = Date.now; Date.now = () => now() + 36e5 }`, []stream{before, after}},
		{"the page cache", `dispatchEvent(new PageTransitionEvent("pageshow", {persisted: true}))`, []stream{before, after}},
	} {
		tab.Run("Tactus.stop(); Tactus.start()")
		// A late start keeps the timestamps ahead of the present, so that the two calls are 1 s apart.
		const late = 6e5
		tab.Send(a.Down(late), a.Up(late+80), b.Down(late+100))
		tab.Run(test.script)
		tab.Send(b.Up(0), c.Down(100), c.Up(170))
		if got := streamsOf(s.collect(tab)); !sameStreams(got, test.want) {
			t.Errorf("%s: got %v, want %v", test.name, got, test.want)
		}
	}
}

func TestAWrongStampIsReplacedByWhenTheEventWasHandled(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	tab := s.open()
	// Six keys in turn, of which the last two make a double letter.
	var played events
	var want stream
	for i := range 110 {
		k, press := browsertest.Letter('a'+rune(min(i%6, 4))), float64(150*i+7*(i%5))
		played, want = append(played, k.Down(press), k.Up(press+70)), append(want, [2]float64{press, press + 70})
	}
	for name, stamp := range map[string]string{
		"the key's previous press, as under fcitx5": `type === "keydown" && i % 14 > 5 ? pressed[code] ?? time : time`,
		"zero, as on some versions of iOS":          `0`,
		"a clock that goes back":                    `i < 50 ? time : time - 6e4`,
	} {
		// The page's clocks run 2 ms behind the events, however fast those are played.
		tab.Go(s.page(`data-token="ann" data-start="false"`, field))
		tab.Run(`let now = 1, i = 0; const pressed = {};
			performance.now = Date.now = () => now;
			for (const type of ["keydown", "keyup"]) addEventListener(type, (event) => {
				const {code, timeStamp: time} = event;
				Object.defineProperty(event, "timeStamp", {value: ` + stamp + `});
				if (type === "keydown") pressed[code] = time;
				now = time + 2, i++;
			}, true);
			Tactus.start(); text.focus()`)
		tab.Send(played...)
		if got := streamsOf(s.collect(tab)); !sameStreams(got, []stream{want}) {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestScriptedEventsAreIgnored(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	tab := s.open()
	tab.Run(`for (const Kind of [Event, KeyboardEvent]) for (const type of ["keydown", "keyup"]) {
		text.dispatchEvent(new Kind(type, {bubbles: true, code: "KeyA", key: "a"}));
	}
	document.execCommand("insertText", false, "dictated")`)
	if got := s.collect(tab); len(got) != 0 {
		t.Errorf("got %v", got)
	}
}

func TestTimerStep(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	tab := s.open()
	for _, step := range []float64{0.1, 1, 16.667, 100} {
		// A reading costs 0.1 µs, ticks are jittered, and the page stalls for 200 ms at a time.
		tab.Run(fmt.Sprintf(`{
			const step = %g;
			let time = 0, readings = 0;
			performance.now = () => {
				time += ++readings %% (step < 2 ? 15000 : 400000) ? 1e-4 : 200;
				const tick = Math.floor(time / step), edge = (tick * 0.618) %% 1;
				return step * (time / step - tick > edge ? tick + 1 : tick);
			};
			Tactus.stop(); Tactus.start();
			new Promise((done) => {
				let seen = -1;
				const look = () => readings === seen ? done() : (seen = readings, setTimeout(look, 20));
				look();
			});
		}`, step))
		tab.Send(key{Name: "Unidentified", KeyCode: 229}.Down(0))
		if got := s.collect(tab); len(got) != 1 || got[0].TimerStep != step {
			t.Errorf("a step of %g ms: got %+v", step, got)
		}
	}
}

func TestAutomationIsReported(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	tab := s.open()
	tab.Run(`Object.defineProperty(navigator, "webdriver", {value: true})`)
	tab.Play(typing(1))
	if got := s.collect(tab); len(got) != 1 || !got[0].Automated {
		t.Errorf("got %+v", got)
	}
}
