package web_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/tactus-auth/tactus/internal/testutil/browsertest"
)

func hasDatabase(tab *browsertest.Tab) bool {
	return browsertest.Eval[bool](tab, `indexedDB.databases().then((all) => all.length > 0)`)
}

// collected gives a page input of every kind, and returns the kinds that arrive.
func (s *site) collected(tab *browsertest.Tab) string {
	typeInto(tab, "#email", address)
	typeInto(tab, "#text", "hi")
	tab.Point(circling(2)...)
	got := s.collect(tab)
	var kinds []string
	if keysOf(got) != nil || entriesOf(got) != nil {
		kinds = append(kinds, "keys")
	}
	if stepsOf(got) != nil {
		kinds = append(kinds, "pointer")
	}
	if slices.ContainsFunc(got, func(b batch) bool { return b.Browser != "" }) {
		kinds = append(kinds, "browser")
	}
	return strings.Join(kinds, " ")
}

func TestOnlyTheKindsThatASiteNamesAreCollected(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	tab := browsertest.Open(t, s.page(started, signIn+field))
	if got := s.collected(tab); got != "keys" || hasDatabase(tab) {
		t.Errorf("by default got %q, or a database", got)
	}
	// The first release stored no kinds.
	tab.Run(`Tactus.stop(); sessionStorage.tactus = '{"unsent":[],"token":"ann","endpoint":"` + s.tactus.URL + `/v1/events"}'`)
	for _, page := range []struct{ attributes, want string }{
		{all, "keys"},
		{`data-collect="pointer" ` + started, "pointer"},
		{``, "pointer"},
		{all, "pointer"},
		{all + started, "keys pointer browser"},
		{`data-collect=" browser  keys"`, "keys browser"},
		{`data-collect=""`, ""},
	} {
		tab.Go(s.page(page.attributes, signIn+field))
		if got := s.collected(tab); got != page.want {
			t.Errorf("%s: got %q, want %q", page.attributes, got, page.want)
		}
	}
}

func TestAnUnknownKindIsLoggedAndStopsTheCollector(t *testing.T) {
	t.Parallel()
	tab := newSite(t).open()
	logged := browsertest.Eval[string](tab, `console.error = (text) => logged = text; Tactus.start({collect: "keys mouse"}); logged`)
	if !strings.Contains(logged, `"mouse"`) || !strings.Contains(logged, "pointer") || flush(tab) || stored(tab) != "" {
		t.Errorf("logged %q, and the tab stores %q", logged, stored(tab))
	}
}

func TestWithdrawingConsentDropsWhatIsUnsent(t *testing.T) {
	t.Parallel()
	for _, withdraw := range []string{`Tactus.stop()`, `Tactus.start({collect: "keys"})`} {
		s := newSite(t)
		s.answerAlways(http.StatusServiceUnavailable)
		tab := browsertest.Open(t, s.page(all+started, signIn+field))
		tab.SetOffline(true)
		tab.Point(circling(3)...)
		tab.Run(`dispatchEvent(new Event("blur")); proving = Tactus.proof();` + withdraw)
		tab.Point(circling(3)...)
		if !browsertest.Eval[bool](tab, `proving.then((proof) => proof === null)`) {
			t.Errorf("%s: a proof outlived it", withdraw)
		}
		s.answerAlways(http.StatusNoContent)
		tab.SetOffline(false)
		tab.Go(s.page(started, signIn+field))
		if got := s.collected(tab); got != "keys" {
			t.Errorf("%s: got %q", withdraw, got)
		}
	}
}
