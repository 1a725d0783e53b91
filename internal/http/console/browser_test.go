package console

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/testutil/browsertest"
)

func TestMain(m *testing.M) { browsertest.Main(m) }

// follow clicks a link or a button, and waits for the next page.
func follow(tab *browsertest.Tab, selector string) {
	browsertest.Get(tab, func(ctx context.Context, _ *chromedp.Target) (*network.Response, error) {
		return chromedp.RunResponse(ctx, chromedp.Click(chromedp.CSS(selector)))
	})
}

// openSignedIn follows a link to a page, and signs in on the way.
func (s *site) openSignedIn(t *testing.T, path string) *browsertest.Tab {
	listener := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if s.paused.Load() {
			<-r.Context().Done()
			return
		}
		s.ServeHTTP(w, r)
	}))
	t.Cleanup(listener.Close)
	tab := browsertest.Open(t, listener.URL+path)
	tab.Run(fmt.Sprintf(`document.forms[0].elements.name.value = "admin"; document.forms[0].password.value = %q`, passwords[Admin]))
	follow(tab, "button.primary")
	return tab
}

func TestAPageSaysWhenTheServerHangs(t *testing.T) {
	s := newSite(t)
	tab := s.openSignedIn(t, allSessions)
	s.paused.Store(true)
	browsertest.Wait(t, "the warning", func() bool { return browsertest.Eval[bool](tab, `stale.innerText.includes("out of date")`) })
}

func TestInABrowser(t *testing.T) {
	s := newSite(t)
	tab := s.openSignedIn(t, allSessions)
	follow(tab, "#sessions a")
	s.types(1, 300)
	browsertest.Wait(t, "the page to refresh", func() bool {
		return browsertest.Eval[bool](tab, `verdict.innerText.startsWith("Mismatch")`)
	})
	if name := browsertest.Eval[string](tab, `document.querySelector("h1 bdi").innerText + document.cookie`); name != hostile {
		t.Errorf("the page shows %q", name)
	}

	follow(tab, "h1 a")
	follow(tab, "a.danger")
	tab.Run(`document.querySelector("[name=confirm]").value = "erase"`)
	follow(tab, "button.danger")
	if _, err := s.Engine.Account(t.Context(), hostile); !errors.Is(err, tactus.ErrNotFound) {
		t.Errorf("after the erasure the account gives %v", err)
	}
}
