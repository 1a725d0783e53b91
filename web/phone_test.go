package web_test

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/tactus-auth/tactus/internal/testutil/browsertest"
	"github.com/tactus-auth/tactus/touch"
	"github.com/tactus-auth/tactus/web"
)

const phonePage = `<!doctype html><meta name="viewport" content="width=device-width">
<script src="%[1]s/tactus.js"></script><script type="module" src="%[1]s/tactus-keyboard.mjs"></script>
<form id="form"><input id="text" inputmode="none"><input id="word" type="password" inputmode="none"><button></button></form>
<textarea id="notes" inputmode="none"></textarea><p data-tactus-ignore><input id="ignored" inputmode="none"></p>
<tactus-keyboard id="kb"></tactus-keyboard>`

// The app keeps its own page and scripts for use offline, but not the WebAssembly.
const serviceWorker = `
oninstall = (e) => e.waitUntil(caches.open("app").then((c) => c.addAll(["/", "%[1]s/tactus.js", "%[1]s/tactus-keyboard.mjs"])));
onfetch = (e) => e.respondWith(caches.open("app").then(async (c) => (await c.match(e.request)) ?? fetch(e.request)));`

type box struct{ X, Y, Width, Height float64 }

// A phone shows a page with the keyboard, under a strict policy, and has a mock
// Tactus on another origin.
type phone struct {
	*browsertest.Tab
	tb      testing.TB
	url     string
	keys    map[string]box
	offline atomic.Bool
	status  atomic.Int32

	mu       sync.Mutex
	requests map[string][]string // bodies by path
}

func newPhone(tb testing.TB) *phone {
	p := &phone{tb: tb, requests: map[string][]string{}}
	p.status.Store(http.StatusNoContent)
	tactus := p.serve(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		p.mu.Lock()
		p.requests[r.URL.Path] = append(p.requests[r.URL.Path], string(body))
		p.mu.Unlock()
		w.Header().Set("Access-Control-Allow-Origin", "*")
		w.Header().Set("Content-Type", "text/javascript")
		switch r.URL.Path {
		case "/tactus.js":
			_, _ = w.Write(web.Collector)
		case "/tactus-keyboard.mjs":
			_, _ = w.Write(web.Keyboard)
		case "/tactus-keyboard.wasm":
			w.Header().Set("Content-Encoding", "gzip")
			_, _ = w.Write(web.KeyboardWasmGzip)
		default:
			w.WriteHeader(int(p.status.Load()))
		}
	})
	p.url = p.serve(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/worker.js" {
			w.Header().Set("Content-Type", "text/javascript")
			_, _ = fmt.Fprintf(w, serviceWorker, tactus)
			return
		}
		w.Header().Set("Content-Security-Policy", fmt.Sprintf("default-src 'none'; script-src %[1]s 'wasm-unsafe-eval'; "+
			"connect-src %[1]s; worker-src 'self'; require-trusted-types-for 'script'", tactus))
		_, _ = fmt.Fprintf(w, phonePage, tactus)
	})
	p.Tab = browsertest.Open(tb, "about:blank")
	p.Phone()
	p.Go(p.url)
	p.loaded()
	return p
}

// together runs n subtests at once, each with a phone. They mostly wait for
// frames, so they need not be limited to one a processor.
func together(t *testing.T, n int, use func(p *phone, i int)) {
	browsertest.Open(t, "about:blank").Close() // Without a browser, the whole test is skipped.
	var wg sync.WaitGroup
	for i := range n {
		wg.Go(func() { t.Run(fmt.Sprint(i), func(t *testing.T) { use(newPhone(t), i) }) })
	}
	if wg.Wait(); t.Failed() {
		t.FailNow()
	}
}

func (p *phone) serve(handle http.HandlerFunc) (url string) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if p.offline.Load() {
			panic(http.ErrAbortHandler)
		}
		w.Header().Set("Cache-Control", "no-store")
		handle(w, r)
	}))
	p.tb.Cleanup(server.Close)
	return server.URL
}

func (p *phone) loaded() {
	p.Run(`verdicts = []; strangers = [];
		kb.addEventListener("tactus-verdict", (e) => verdicts.push(e.detail.verdict));
		kb.addEventListener("tactus-stranger", () => strangers.push(verdicts.length));
		kb.addEventListener("tactus-error", (e) => reportError(e.detail));
		text.focus()`)
	p.findKeys()
}

// findKeys finds the keys that show, by their labels in lower case.
func (p *phone) findKeys() {
	p.keys = browsertest.Eval[map[string]box](p.Tab, `Object.fromEntries([...kb.shadowRoot.querySelectorAll("button")]
		.filter((b) => b.offsetWidth).map((b) => {
			const {x: X, y: Y, width: Width, height: Height} = b.getBoundingClientRect();
			return [b.ariaLabel.toLowerCase(), {X, Y, Width, Height}];
		}))`)
}

func (p *phone) received(path string) []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.requests[path])
}

func (p *phone) key(name string) box {
	p.tb.Helper()
	b, ok := p.keys[strings.ToLower(name)]
	if !ok {
		p.tb.Fatalf("no key %q shows", name)
	}
	return b
}

// at returns a finger in the middle of a key.
func (p *phone) at(phase browsertest.Phase, finger int, name string, time float64) browsertest.Touch {
	p.tb.Helper()
	b := p.key(name)
	return browsertest.Touch{Phase: phase, Finger: finger, At: time, X: b.X + b.Width/2, Y: b.Y + b.Height/2, Pressure: 0.5, Radius: 0.5}
}

// tap presses the keys named in a list, on a screen that senses neither pressure nor size.
func (p *phone) tap(names string) {
	p.tb.Helper()
	var touches []browsertest.Touch
	for i, name := range strings.Fields(names) {
		touches = append(touches, p.at(browsertest.Land, 0, name, 200*float64(i)), p.at(browsertest.Lift, 0, name, 200*float64(i)+80))
	}
	p.Touch(touches...)
}

// The simulated keyboard has two keys that are on another layer here.
var standIns = strings.NewReplacer(";", "l", "/", ".")

// place moves a simulated finger to the same spot of the same key here, in
// whole pixels. On the space bar that is a thumb's reach right of the middle.
func (p *phone) place(tap touch.Tap, e touch.Event) (x, y float64) {
	b, unit, first := p.key(standIns.Replace(tap.Key.Name)), p.key("q").Width, tap.Events[0]
	within := func(offset float64) float64 { return max(-0.47, min(offset, 0.47)) }
	x = b.X + b.Width/2 + unit*(within((first.X-tap.Key.X)/tap.Key.Width)+(e.X-first.X)/tap.Key.Width)
	y = b.Y + b.Height/2 + b.Height*(within((first.Y-tap.Key.Y)/tap.Key.Height)+(e.Y-first.Y)/tap.Key.Height)
	if tap.Key.Name == "Space" {
		x += 1.3 * unit
	}
	return math.Round(x), math.Round(y)
}

// play types simulated taps, of which each lands, moves once and lifts. They
// begin four seconds after the last call's, as when a phone changes hands.
func (p *phone) play(taps []touch.Tap) {
	p.tb.Helper()
	p.Run(`document.documentElement.style.opacity = 0`) // Painting would take most of the time.
	var touches []browsertest.Touch
	for i, tap := range taps {
		// A browser reports a lifted finger where it last moved, and with no pressure.
		last := tap.Events[len(tap.Events)-1]
		for j, e := range []touch.Event{tap.Events[0], last, last} {
			x, y := p.place(tap, e)
			touches = append(touches, browsertest.Touch{
				Phase:  []browsertest.Phase{land, slide, lift}[j],
				Finger: i % 4, At: 3000 + e.Time - taps[0].Events[0].Time, X: x, Y: y, Pressure: min(e.Pressure, 1), Radius: 40 * e.Size,
			})
		}
	}
	slices.SortStableFunc(touches, func(a, b browsertest.Touch) int { return cmp.Compare(a.At, b.At) })
	p.Touch(touches...)
}

func (p *phone) wantText(field, want string) {
	p.tb.Helper()
	if got := browsertest.Eval[string](p.Tab, field+".value"); got != want {
		p.tb.Errorf("%s holds %q, want %q", field, got, want)
	}
}

func (p *phone) want(condition string) {
	p.tb.Helper()
	if !browsertest.Eval[bool](p.Tab, "(async () => Boolean("+condition+"))()") {
		p.tb.Errorf("not true: %s", condition)
	}
}

// storedRecords is the browser's records of the keyboard, as a script for [phone.want].
const storedRecords = `(await new Promise((resolve) => {
	const open = indexedDB.open("tactus-keyboard");
	open.onsuccess = () => open.result.transaction("vaults").objectStore("vaults").getAll().onsuccess = (e) => resolve(e.target.result);
}))`
