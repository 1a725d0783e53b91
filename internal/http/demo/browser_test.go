package demo

import (
	"fmt"
	"math"
	"testing"

	"github.com/chromedp/cdproto/page"

	"github.com/tactus-auth/tactus/internal/lib/must"
	"github.com/tactus-auth/tactus/internal/testutil/browsertest"
	"github.com/tactus-auth/tactus/timeline"
)

// The browser tests run in turn, since ports of one host share their cookies.

type size struct{ width, height int64 }

var (
	laptop, phone, smallPhone = size{1366, 650}, size{390, 720}, size{375, 553}
	landscape                 = size{667, 331}
)

// A screen is a tab on one of the demo's pages, whose own timers run five times as fast.
type screen struct {
	*browsertest.Tab
	t      *testing.T
	sizes  []size
	places map[size]string // of the parts that must not move
}

// openScreen runs a script in each of the tab's pages before their own.
func openScreen(t *testing.T, url, script string, sizes ...size) *screen {
	s := &screen{browsertest.Open(t, "about:blank"), t, sizes, map[size]string{}}
	s.Do(browsertest.Call(page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: script + `;
		for (const name of ["setTimeout", "setInterval"]) {
			const real = window[name];
			window[name] = (f, ms) => real(f, new Error().stack.split("\n")[2].includes("/demo/") ? ms / 5 : ms);
		}`}))
	s.Window(sizes[0].width, sizes[0].height)
	s.Go(url)
	return s
}

func (s *screen) await(condition string) {
	s.t.Helper()
	browsertest.Wait(s.t, condition, func() bool { return browsertest.Eval[bool](s.Tab, "Boolean("+condition+")") })
}

func (s *screen) want(condition string) {
	s.t.Helper()
	if !browsertest.Eval[bool](s.Tab, "Boolean("+condition+")") {
		s.t.Errorf("not true: %s", condition)
	}
}

// press clicks a button once it takes clicks.
func (s *screen) press(call string) {
	s.t.Helper()
	button := fmt.Sprintf("[data-call=%s]", call)
	s.await(fmt.Sprintf("document.querySelector(%q) && !controls.ariaBusy", button))
	s.Click(button)
}

// shows waits for a heading. At each size the verdict, the buttons and whatever else is
// to be used must then be whole on the first screen, and where they were at every other step.
func (s *screen) shows(heading string) {
	s.t.Helper()
	s.await(fmt.Sprintf("task.textContent.includes(%q)", heading))
	for _, at := range s.sizes {
		s.Window(at.width, at.height)
		hidden := browsertest.Eval[[]string](s.Tab, `scrollTo(0, 0);
			[...document.querySelectorAll("#task, #advice, #verdict, #rows, #controls > *, #address, #typing, #keyboard, #places")].filter((e) => {
				const {left, top, right, bottom, width} = e.getBoundingClientRect();
				const covered = e.matches("#controls > *") && !e.contains(document.elementFromPoint(left + 9, bottom - 3));
				return width && (covered || left < 0 || top < 0 || right > innerWidth + 1 || bottom > innerHeight + 1);
			}).map((e) => e.id || e.textContent)`)
		places := browsertest.Eval[string](s.Tab, `[controls, document.querySelector("#rows, #keyboard")].map((e) => JSON.stringify(e.getBoundingClientRect())).join()`)
		if earlier, ok := s.places[at]; len(hidden) > 0 || ok && places != earlier {
			s.t.Errorf("%q at %v hides %q, or has moved from\n%s to\n%s", heading, at, hidden, earlier, places)
		}
		s.places[at] = places
	}
	s.Window(s.sizes[0].width, s.sizes[0].height)
}

var (
	tabKey   = browsertest.Key{Code: "Tab", Name: "Tab", KeyCode: 9}
	spaceKey = browsertest.Key{Code: "Space", Name: " ", KeyCode: 32, Text: " "}
)

func (s *screen) hit(keys ...browsertest.Key) {
	for _, k := range keys {
		s.Send(k.Down(0), k.Up(70))
	}
}

func (s *screen) signIn(subject, sitting int) {
	s.await(`visit.dataset.stage === "sign-in" && document.activeElement === address`)
	s.Type("#address", address, entryOf(subject, sitting, address))
	s.press("sign-in")
}

func (s *screen) writes(subject, sitting, keys int) {
	s.Focus("#typing")
	s.Play(timeline.New(writingOf(subject, sitting, keys)))
}

// posts is like writes, but far quicker, since it goes round the collector.
func (s *screen) posts(site *site, subject, sitting, keys int) {
	g := site.guest()
	g.page, g.sent = browsertest.Eval[string](s.Tab, "visit.outerHTML"), sitting
	g.claims = map[string]any{"browser": browsertest.Eval[string](s.Tab, "browserKey")}
	g.types(writingOf(subject, sitting, keys))
	s.Run(`dispatchEvent(new Event("keyup"))`)
}

func TestAVisitInABrowser(t *testing.T) {
	site := newSite(t)
	s := openScreen(t, site.url+Path, "", laptop, phone, smallPhone)
	s.shows("It knows you by your rhythm")
	s.want(`rows.querySelectorAll("rect").length === 4 && source.innerText.match(/simulated/i)`)
	if s.hit(browsertest.Letter('a')); browsertest.Eval[bool](s.Tab, "Tactus.proof().then(Boolean)") || site.posts.Load() != 0 {
		t.Fatal("something was recorded before the start")
	}

	s.press("start")
	s.shows("Sign in for the first time")
	s.Run(`address.value = "pasted@example.com"`)
	s.press("sign-in")
	s.await(`problem.textContent.includes("straight through")`)
	s.signIn(owner, 1)
	s.shows("sign-in 1 of 2")
	var moves []browsertest.MouseEvent
	for i := range 20 {
		moves = append(moves, browsertest.MouseEvent{Action: browsertest.Move, At: 16 * float64(i), X: 700 + 20*float64(i), Y: 300 + 99*math.Sin(float64(i))})
	}
	s.Point(moves...)
	s.await(`rows.innerText.match(/\d+ steps; silent/)`)
	s.press("sign-out")
	s.shows("Sign in once more")
	s.SetOffline(true)
	s.signIn(owner, 2)
	s.await(`problem.textContent.includes("does not answer")`)
	s.SetOffline(false)
	s.press("sign-in")
	s.press("sign-out")
	s.shows("nobody vouches")
	s.signIn(owner, 3)
	s.shows("It knew you")
	s.press("invite-friend")
	s.shows("Let a friend")
	s.Reload()
	s.want(fmt.Sprintf(`expected.textContent.includes(%q)`, address))
	s.Run(`address.focus(); Tactus.proof().then((proof) => (browserKey = JSON.parse(atob(proof.split(".")[0].replace(/-/g, "+").replace(/_/g, "/"))).browser))`)
	s.signIn(friend, 4)
	s.shows("It knew that was not you")
	s.want(`rows.innerText.match(/Sign-in\s+\S+ to 1 against[^]*Browser\s+Known/)`)

	s.press("write")
	s.shows("Your turn")
	s.writes(owner, 0, 20)
	s.await(`progress.textContent === "20 of 400 keystrokes"`)
	s.posts(site, owner, 1, enrollKeys-20)
	s.shows("Keep typing")
	s.posts(site, owner, 2, 200)
	s.await(`rows.innerText.match(/Typing\s+\S+ to 1 for the owner/)`)

	// Neither a double click nor a stray Tab and Space gets further than the next step.
	s.await(`!controls.ariaBusy`)
	s.Run(`new MutationObserver((_, self) => (self.disconnect(), controls.lastElementChild.click())).observe(controls, {childList: true})`)
	s.press("hand-over")
	s.shows("Friend's turn")
	s.Focus("#typing")
	s.hit(tabKey, spaceKey, spaceKey)
	s.want(`visit.dataset.phase === "friend-writes"`)
	s.writes(friend, 3, 100)
	s.shows("It noticed the change of hands")
	s.press("finish")
	s.shows("Now add it to your site")

	s.Click("#erase")
	s.hit(spaceKey)
	if s.await(`!erasing.open`); site.holds(site.engine) == 0 {
		t.Fatal("the default answer erased the profile")
	}
	s.Click("#erase")
	s.Click("[value=erase]")
	s.await(`visit.dataset.phase === "welcome" && typing.value === "" && sessionStorage.length === 0`)
	if left := site.holds(site.engine); left != 0 {
		t.Errorf("%d things are left", left)
	}
}

func TestTheSimulationStopsAtEachVerdictInABrowser(t *testing.T) {
	site := newSite(t)
	s := openScreen(t, site.url+Path+"simulation", "", phone, laptop, smallPhone)
	for _, frame := range must.Get(site.simulation()).frames {
		if frame.Playing {
			continue
		}
		story := frame.Story()
		s.await(fmt.Sprintf(`globalThis.controls?.firstElementChild?.textContent === %q && !controls.ariaBusy`, story.Main.Label))
		if s.shows(story.Heading); frame.Phase != finished {
			s.want(`!visit.dataset.next`)
			s.Click("#controls a")
		}
	}
	if site.posts.Load() != 0 {
		t.Error("watching the simulation sent something")
	}
}

func TestACoarseTimerIsExplainedAtOnceInABrowser(t *testing.T) {
	s := openScreen(t, newSite(t).url+Path, `
		const coarse = (ms) => 100 * Math.floor(ms / 100), now = performance.now.bind(performance);
		const stamp = Object.getOwnPropertyDescriptor(Event.prototype, "timeStamp").get;
		performance.now = () => coarse(now());
		Object.defineProperty(Event.prototype, "timeStamp", {get() { return coarse(stamp.call(this)) }})`, smallPhone, laptop)
	s.press("start")
	s.signIn(owner, 1)
	s.shows("timer is too coarse")
}
