package e2e

import (
	"context"
	"fmt"
	"testing"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/lib/must"
	"github.com/tactus-auth/tactus/internal/testutil/browsertest"
)

// Cookies are shared by every port of a host, so the two cases take turns.
func TestFirstLoginEndsInAllowAfterOneChallenge(t *testing.T) {
	t.Parallel()
	t.Run("direct", func(t *testing.T) { firstLogin(t, newApp(t, tactus.Policy{})) })
	t.Run("behind nginx", func(t *testing.T) { firstLogin(t, newProxiedApp(t, tactus.Policy{}).app) })
}

func firstLogin(t *testing.T, a *app) {
	const typed = 47 // the last 7 are short of a batch
	tab := browsertest.Open(t, a.address)
	fill := func(name, value string) {
		tab.Run(fmt.Sprintf("document.getElementsByName(%q)[0].value = %q", name, value))
	}
	follow := func(button, heading string) {
		t.Helper()
		browsertest.Get(tab, func(ctx context.Context, _ *chromedp.Target) (*network.Response, error) {
			return chromedp.RunResponse(ctx, chromedp.Click(chromedp.CSS(button)))
		})
		if got := browsertest.Eval[string](tab, `document.querySelector("main > *").textContent`); got != heading {
			t.Fatalf("%s led to %q, want %q", button, got, heading)
		}
	}
	const note = "The note of ann"

	fill("account", "ann")
	fill("password", "secret")
	follow("#login", "May we time your typing?")
	if sessions := a.liveSessions(); len(sessions) > 0 {
		t.Errorf("before consent: %+v", sessions)
	}
	follow("#agree", note)
	tab.Focus("textarea")
	tab.Play(people.Session(0, 0, typed))
	follow("#publish", "Is this you?")
	if got := a.liveSessions()[0]; got.Keystrokes != typed || got.Verdict != tactus.Learning || got.Action != tactus.Challenge {
		t.Errorf("at the challenge: %+v", got)
	}

	fill("code", a.code("ann"))
	follow("#confirm", "Thank you. You can carry on now.")
	follow("#back", note)
	follow("#publish", note)
	if got := browsertest.Eval[int](tab, "published.textContent.length"); got != typed {
		t.Errorf("published %d characters of %d", got, typed)
	}
	if got := a.liveSessions()[0]; got.Action != tactus.Allow || !got.Trusted {
		t.Errorf("after the challenge: %+v", got)
	}

	follow("#logout", "Sign in")
	if kept := browsertest.Eval[int](tab, "sessionStorage.length"); kept > 0 || len(a.liveSessions()) > 0 {
		t.Errorf("signing out left %d items in storage, and %+v", kept, a.liveSessions())
	}
	if learnt := must.Have(a.Account(t.Context(), "ann"))(t).Keystrokes; learnt != typed {
		t.Errorf("%d of %d keystrokes were learnt", learnt, typed)
	}
}
