package web_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/tactus-auth/tactus/internal/testutil/browsertest"
)

func stored(tab *browsertest.Tab) string {
	return browsertest.Eval[string](tab, `Object.values(sessionStorage).join()`)
}

func storesBatches(tab *browsertest.Tab) bool { return strings.Contains(stored(tab), "stream") }

func TestOnlyTypingBetweenStartAndStopIsSent(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	tab := browsertest.Open(t, s.page(`data-token="ann"`, field))
	tab.Focus("#text")
	tab.Play(typing(25))
	if flush(tab) || stored(tab) != "" || len(s.received()) != 0 {
		t.Error("the collector ran before consent")
	}

	tab.Run("Tactus.start(); Tactus.start()")
	tab.Play(typing(3))
	if got := keysOf(s.collect(tab)); len(got) != 3 {
		t.Errorf("got %v, want 3 keystrokes", got)
	}

	// Stopping within the event leaves no time for an idle batch.
	tab.Run(`addEventListener("keyup", () => Tactus.stop(), {once: true})`)
	tab.Play(typing(25))
	if flush(tab) || stored(tab) != "" {
		t.Error("the collector outlived stop")
	}
	s.visit(tab, started)
	if got := s.collect(tab); len(got) != 0 {
		t.Errorf("got %v after stop", got)
	}
}

func TestPageLoads(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	tab := s.open()
	for attributes, want := range map[string]string{
		``:                                    "ann",
		`data-token="ann"`:                    "ann",
		`data-token="bob" data-start`:         "bob",
		`data-token="bob"`:                    "",
		`data-token=""`:                       "",
		`data-token="ann" data-start="false"`: "",
	} {
		s.visit(tab, started)
		s.visit(tab, attributes)
		tab.Play(typing(1))
		if want == "" {
			if flush(tab) || stored(tab) != "" {
				t.Errorf("%s: the earlier session went on", attributes)
			}
		} else if got := s.collect(tab); len(got) != 1 || got[0].Token != want || got[0].Seq != 0 {
			t.Errorf("%s: got %+v, want a first batch of %s", attributes, got, want)
		}
	}
}

func TestADuplicatedTabHasItsOwnStream(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	first, second := s.open(), browsertest.Open(t, s.bare(""))
	first.Play(typing(3))
	second.Run(fmt.Sprintf("sessionStorage.tactus = %q", stored(first)))
	s.visit(second, "")
	second.Play(typing(4))
	s.awaitKeys(7)
	if got := streamsOf(s.batches()); len(got) != 2 {
		t.Errorf("got %v, want two streams", got)
	}
}

func TestARestoredPageObeysALaterLogout(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	tab := s.open()
	tab.Run(`sessionStorage.clear(); dispatchEvent(new PageTransitionEvent("pageshow", {persisted: true}))`)
	tab.Play(typing(1))
	if flush(tab) || len(s.received()) != 0 {
		t.Error("the session went on")
	}
}

func TestAPageWithUndeliveredInputReturnsFromTheCache(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.answerAlways(http.StatusBadGateway)
	tab := s.open()
	tab.Play(typing(2))
	flush(tab)
	tab.Run(`onpageshow = ({persisted}) => restored = persisted`)
	s.visit(tab, "")
	tab.Play(typing(3))
	tab.Run("setTimeout(() => history.back())")
	browsertest.Wait(t, "the first page", func() bool { return browsertest.Eval[bool](tab, "window.restored === true") })
	s.answerAlways(http.StatusNoContent)
	if awaitProof(t, tab); len(keysOf(s.batches())) != 5 {
		t.Errorf("got a proof after %d of 5 keystrokes", len(keysOf(s.batches())))
	}
}

func TestATagThatRunsAgainKeepsOneCollector(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	again := fmt.Sprintf(`<script src="%[1]s/tactus.js" data-token="bob" data-endpoint="%[1]s/elsewhere"></script>`, s.tactus.URL)
	tab := browsertest.Open(t, s.page(started, again+field))
	tab.Run("Tactus.start(); text.focus()")
	tab.Play(typing(1))
	if got := s.collect(tab); len(got) != 1 || got[0].Token != "bob" || !strings.Contains(stored(tab), "/elsewhere") {
		t.Errorf("got %+v", got)
	}
}

func TestModule(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	load := fmt.Sprintf(`import("%s/tactus.mjs").then((module) => { window.Tactus = module; text.focus() })`, s.tactus.URL)
	tab := browsertest.Open(t, s.bare(field))
	tab.Run(load)
	tab.Run(`Tactus.start({token: "ann"})`)
	tab.Play(typing(2))
	tab.Go(s.bare(field))
	tab.Run(load)
	tab.Play(typing(3))
	s.awaitKeys(5)

	// Beside the script, the module must not time each key again.
	s.visit(tab, "")
	tab.Run(load)
	tab.Play(typing(1))
	tab.Close()
	s.awaitKeys(6)
}

func TestBadCallsAndBrokenStorageNeverThrow(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	tab := browsertest.Open(t, s.page("", field))
	tab.Run(`Object.defineProperty(window, "sessionStorage", {get() { throw new Error("forbidden") }});
		for (const options of [undefined, null, 7, {token: {}}, {token: "ann", endpoint: "http://["}]) Tactus.start(options)`)
	if flush(tab) {
		t.Error("a bad call started the collector")
	}
	tab.Run(`Tactus.stop(); Tactus.start({token: "ann"}); text.focus()`)
	tab.Play(typing(2))
	s.awaitKeys(2)
}

func TestNothingIsLostAtASubmit(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	tab := browsertest.Open(t, s.page(started, `<form>`+field+`</form>`))
	tab.Focus("#text")
	tab.Play(typing(7))
	// The last letter waits behind a key that is still down when the page goes.
	tab.Send(a.Down(0), b.Down(50), b.Up(110), enter.Down(200))
	s.awaitKeys(8)
}

func TestFlushWaitsForTheEnterThatSubmits(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	tab := browsertest.Open(t, s.page(started, `<form>`+field+`</form>`))
	// Longer timeouts keep the release prompt on a busy machine.
	tab.Run(`const wait = setTimeout; setTimeout = (f, ms) => wait(f, ms > 100 ? 100 * ms : ms);
		var flushed; onsubmit = (e) => { e.preventDefault(); flushed = Tactus.flush() }; text.focus()`)
	tab.Send(a.Down(0), a.Up(60), enter.Down(200), enter.Up(290))
	ok := browsertest.Eval[bool](tab, "flushed")
	if got := streamsOf(s.batches()); !ok || !sameStreams(got, []stream{{{0, 60}, {200, 290}}}) {
		t.Errorf("flush gave %v with %v stored", ok, got)
	}
}

func TestNothingIsLostWhenThePageGoes(t *testing.T) {
	t.Parallel()
	for name, leave := range map[string]func(*browsertest.Tab){
		"closed": (*browsertest.Tab).Close,
		"hidden": func(tab *browsertest.Tab) {
			tab.Run(`Object.defineProperty(document, "hidden", {value: true});
				document.dispatchEvent(new Event("visibilitychange"))`)
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			s.answerWith(func(w http.ResponseWriter, attempt int) int {
				if attempt == 0 {
					w.Header().Set("Retry-After", "600")
					return http.StatusServiceUnavailable
				}
				return http.StatusNoContent
			})
			tab := s.open()
			tab.Play(typing(27))
			browsertest.Wait(t, "the refusal", func() bool { return len(s.received()) > 0 })
			flush(tab)
			tab.Play(typing(3))
			leave(tab)
			s.awaitKeys(30)
		})
	}
}

func TestTheNextPageResendsWhatDidNotArrive(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.answerAlways(http.StatusBadGateway)
	tab := s.open()
	tab.Play(typing(5))
	s.visit(tab, "")
	browsertest.Wait(t, "both pages' attempts", func() bool { return len(s.received()) >= 2 })
	s.answerAlways(http.StatusNoContent)
	if got := keysOf(s.collect(tab)); len(got) != 5 || storesBatches(tab) {
		t.Errorf("got %v, and the tab still stores %s", got, stored(tab))
	}
}
