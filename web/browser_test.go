package web_test

import (
	"testing"

	"github.com/tactus-auth/tactus/internal/testutil/browsertest"
)

// awaitBrowser returns the key that a tab's proofs come with, once it has one.
func (s *site) awaitBrowser(tab *browsertest.Tab) (key string) {
	s.tb.Helper()
	browsertest.Wait(s.tb, "the browser's key", func() bool { key = s.proofBatch(tab).Browser; return key != "" })
	return key
}

func TestAKeyStaysWithItsProfile(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	page := s.page(all+started, "")
	owner := browsertest.NewBrowser(t)
	tab := owner.Open(page)
	browsertest.Wait(t, "a batch without input", func() bool { return len(s.batches()) > 0 })
	key := s.batches()[0].Browser

	tab.Run("Tactus.stop()")
	tab.Reload()
	if s.awaitBrowser(tab) != key || s.awaitBrowser(owner.Open(page)) != key || s.awaitBrowser(owner.Copy().Open(page)) != key {
		t.Error("a reload, a second tab or a copy of the profile has another key")
	}
	if s.awaitBrowser(browsertest.Open(t, page)) == key {
		t.Error("another browser has the same key")
	}

	tab = owner.Open(page)
	if s.awaitBrowser(tab) != key || browsertest.Eval[bool](tab, `new Promise((resolve) => {
		indexedDB.open("tactus-browser").onsuccess = ({target: {result: db}}) =>
			db.transaction("keys").objectStore("keys").get(0).onsuccess = ({target}) =>
				(db.close(), resolve(target.result.privateKey.extractable))
	})`) {
		t.Error("after a restart the key is another, or can be read")
	}
	browsertest.Wait(t, "the key's deletion", func() bool { return browsertest.Eval[bool](tab, "Tactus.forgetBrowser()") })
	if hasDatabase(tab) || stored(tab) != "" || prove(tab) != "" {
		t.Error("the collector outlived forgetBrowser")
	}
	if tab.Reload(); s.awaitBrowser(tab) == key {
		t.Error("the key outlived forgetBrowser")
	}
}

func TestTabsThatRaceAgreeOnOneKey(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	var tabs []*browsertest.Tab
	for range 3 {
		tab := browsertest.Open(t, s.page(all+`data-token="ann"`, ""))
		tab.Run(`go = new BroadcastChannel("go"); go.onmessage = () => Tactus.start()`)
		tabs = append(tabs, tab)
	}
	tabs[0].Run(`new BroadcastChannel("go").postMessage(0)`)
	if key := s.awaitBrowser(tabs[0]); s.awaitBrowser(tabs[1]) != key || s.awaitBrowser(tabs[2]) != key {
		t.Error("the tabs have different keys")
	}
}

func TestWithoutStorageOrWebCryptoThereIsNoKey(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	tab := s.open()
	for name, script := range map[string]string{
		"blocked storage": `for (const name of ["indexedDB", "sessionStorage"])
			Object.defineProperty(window, name, {get() { throw new DOMException("", "SecurityError") }});
			navigator.locks.request = async () => { throw new DOMException("", "SecurityError") }`,
		"a full disk":   `IDBObjectStore.prototype.put = () => { throw new DOMException("", "QuotaExceededError") }`,
		"no answer":     `indexedDB.open = indexedDB.deleteDatabase = () => ({})`,
		"insecure HTTP": `delete Crypto.prototype.subtle; delete Navigator.prototype.locks`,
	} {
		tab.Go(s.page(all+`data-token=""`, field))
		tab.Run(script + "; Tactus.start()")
		if got := signInOf(t, prove(tab)); got.Browser != "" {
			t.Errorf("%s: got %+v before sign-in", name, got)
		}
		tab.Run(`Tactus.start({token: "ann"})`)
		typeInto(tab, "#text", "hi")
		if got := s.proofBatch(tab); got.Browser != "" || len(keysOf(s.collect(tab))) != 2 {
			t.Errorf("%s: got %+v, or lost keystrokes", name, got)
		}
		tab.Run("Tactus.forgetBrowser()")
	}
}
