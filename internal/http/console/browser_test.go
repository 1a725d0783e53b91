package console

import (
	"context"
	"errors"
	"fmt"
	"net/http/httptest"
	"testing"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/testutil/browsertest"
)

func TestMain(m *testing.M) { browsertest.Main(m) }

func TestInABrowser(t *testing.T) {
	s := newSite(t)
	listener := httptest.NewServer(s)
	t.Cleanup(listener.Close)
	tab := browsertest.Open(t, listener.URL+"/console")
	follow := func(selector string) {
		browsertest.Get(tab, func(ctx context.Context, _ *chromedp.Target) (*network.Response, error) {
			return chromedp.RunResponse(ctx, chromedp.Click(chromedp.CSS(selector)))
		})
	}
	tab.Run(fmt.Sprintf(`document.forms[0].elements.name.value = "admin"; document.forms[0].password.value = %q`, passwords[Admin]))
	follow("button.primary")
	follow(`a[href="/console/sessions"]`)
	follow("#sessions a")
	s.types(1, 300)
	browsertest.Wait(t, "the page to refresh", func() bool {
		return browsertest.Eval[bool](tab, `verdict.innerText.startsWith("Mismatch")`)
	})
	if name := browsertest.Eval[string](tab, `document.querySelector("h1 bdi").innerText + document.cookie`); name != hostile {
		t.Errorf("the page shows %q", name)
	}

	follow("h1 a")
	follow("a.danger")
	tab.Run(`document.querySelector("[name=confirm]").value = "erase"`)
	follow("button.danger")
	if _, err := s.Engine.Account(t.Context(), hostile); !errors.Is(err, tactus.ErrNotFound) {
		t.Errorf("after the erasure the account gives %v", err)
	}
}
