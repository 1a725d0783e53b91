package demo

import (
	"testing"

	"github.com/tactus-auth/tactus/internal/lib/must"
	"github.com/tactus-auth/tactus/internal/testutil/browsertest"
	"github.com/tactus-auth/tactus/timeline"
)

func await(t *testing.T, tab *browsertest.Tab, condition string) {
	t.Helper()
	browsertest.Wait(t, condition, func() bool { return browsertest.Eval[bool](tab, condition) })
}

func play(tab *browsertest.Tab, batches script) {
	var keys []timeline.Keystroke
	for _, c := range batches {
		keys = append(keys, c.Keys...)
	}
	tab.Play(timeline.New(keys))
}

// The browser tests run in turn, since ports of one host share their cookies.
func TestTypingInABrowser(t *testing.T) {
	s := newSite(t)
	batches, tab := must.Get(s.script()), browsertest.Open(t, s.url+Path)
	tab.Run(`writing.hidden = false; typing.focus()`)
	play(tab, batches[:1])
	if browsertest.Eval[bool](tab, "Tactus.flush()") || s.posts.Load() != 0 {
		t.Fatal("something was recorded before the start")
	}

	tab.Click("[data-call=start]")
	await(t, tab, `visit.dataset.stage === "teaching" && document.activeElement === typing`)
	play(tab, batches[:enrollBatches])
	await(t, tab, `visit.dataset.stage === "checking"`)
	play(tab, batches[enrollBatches:ownerBatches])
	await(t, tab, `verdict.innerText.startsWith("Match")`)
	tab.Click("[data-call=hand-over]")
	await(t, tab, `evidence.textContent.includes("handed over")`)

	tab.Go(s.url + Path) // a reload carries on
	await(t, tab, `visit.dataset.stage === "handing-over" && !writing.hidden`)
	tab.Focus("#typing")
	play(tab, batches[ownerBatches:])
	await(t, tab, `visit.dataset.stage === "mismatched" && verdict.innerText.startsWith("Mismatch")`)

	tab.Click("[data-call=erase]")
	await(t, tab, `visit.dataset.stage === "welcome" && typing.value === "" && sessionStorage.length === 0`)
	if left := s.holds(s.engine); left != 0 {
		t.Errorf("%d things are left", left)
	}
}

func TestTheSimulationInABrowser(t *testing.T) {
	tab := browsertest.Open(t, newSite(t).url+Path)
	tab.Run(`const wait = setTimeout; setTimeout = (f) => wait(f, 0)`)
	tab.Click("[data-call=simulate]")
	await(t, tab, `visit.dataset.stage === "mismatched" && writing.hidden && document.activeElement === task`)
}
