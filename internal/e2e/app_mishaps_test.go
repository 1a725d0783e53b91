package e2e

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/network"
	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/lib/must"
	"github.com/tactus-auth/tactus/internal/testutil/browsertest"
)

func (u user) write(text string) {
	u.Focus("textarea")
	u.Do(browsertest.Call(input.InsertText, input.InsertTextParams{Text: text}))
}

func (u user) wantDraft(when, text string) {
	u.app.t.Helper()
	if got := browsertest.Eval[string](u.Tab, "draft.value"); got != text {
		u.app.t.Errorf("%s, the draft is %q, want %q", when, got, text)
	}
}

// back returns to the latest page with a title.
func (u user) back(title string) {
	u.app.t.Helper()
	history := browsertest.Get(u.Tab, func(ctx context.Context, target *chromedp.Target) (cdppage.GetNavigationHistoryResult, error) {
		return cdp.Call(ctx, target, cdppage.GetNavigationHistory, cdp.Empty{})
	})
	for _, entry := range slices.Backward(history.Entries[:history.CurrentIndex]) {
		if entry.Title == title+" · Notes" {
			u.Do(chromedp.NavigateToHistoryEntry(entry.ID))
			return
		}
	}
	u.app.t.Fatalf("the history has no %s", title)
}

func TestADraftLastsUntilItIsPublished(t *testing.T) {
	t.Parallel()
	u := newApp(t, tactus.Policy{}).newUser()
	u.signIn()
	u.write("first")
	u.Reload()
	u.wantDraft("after a reload", "first")

	u.Go(u.app.address + "/consent")
	u.answer(false, "Recording stopped")
	u.follow("nav a", "Write")
	u.wantDraft("after a change of consent", "first")

	u.Do(browsertest.Call(network.DeleteCookies, network.DeleteCookiesParams{Name: "__Host-visit", URL: "https://127.0.0.1/"}))
	u.follow("#publish", "Sign in")
	u.signIn()
	u.wantDraft("after the visit expired", "first")

	u.follow("#publish", codePage)
	u.follow("#cancel", "Write")
	u.wantDraft("after a cancelled challenge", "first")

	other := u.inNewTab("/")
	other.write("second")
	for _, tab := range []user{u, other} {
		tab.follow("#publish", codePage)
		tab.passCode(publishedPage)
		tab.follow("nav a", "Write")
		tab.wantDraft("once published", "")
	}
	u.write("third")
	u.back(publishedPage)
	u.follow("nav a", "Write")
	u.wantDraft("after going back", "third")

	u.Run(`window.confirm = () => !(window.asked = true)`)
	u.Click("#logout")
	browsertest.Wait(t, "the question", func() bool { return browsertest.Eval[bool](u.Tab, "window.asked === true") })
	u.Reload()
	u.wantDraft("after not signing out", "third")

	u.Go(u.app.address + "/archive")
	u.follow("#show", codePage)
	u.passCode("Archive")
	if got := browsertest.Eval[string](u.Tab, "[...notes.children].map((note) => note.textContent).join()"); got != "second,first" {
		t.Errorf("two tabs published %s", got)
	}
}

func TestADraftPassesToNobodyElse(t *testing.T) {
	t.Parallel()
	u := newApp(t, tactus.Policy{}).newUser()
	u.signIn()
	u.write("a stranger's")
	u.follow("#publish", codePage)
	for i, heading := range []string{codePage, codePage, "Signed out"} {
		u.fill("[name=code]", fmt.Sprint(i))
		u.follow("#confirm", heading)
	}
	u.follow("main a", "Sign in")
	u.signIn()
	u.wantDraft("after a failed challenge", "")

	old := u.inNewTab("/")
	old.write("ann's")
	u.write("ann's")
	u.Run(`window.confirm = () => true`)
	u.follow("#logout", "Sign in")
	if kept := browsertest.Eval[int](u.Tab, "sessionStorage.length"); kept > 0 {
		t.Errorf("signing out left %d items in storage", kept)
	}
	u.fill("[name=email]", "bob@example.com")
	u.fill("[name=password]", "secret")
	u.follow("#login", consentPage)
	u.back("Write")
	u.wantDraft("after Back in the next account", "")

	old.follow("#publish", "That page was opened in another account, so nothing was done.")
	old.follow("nav a", "Write")
	old.wantDraft("in the old tab", "")
}

const consentPage = "May we recognise you?"

func TestWithdrawingWorksWhileTactusIsDown(t *testing.T) {
	t.Parallel()
	a := newApp(t, tactus.Policy{})
	u := a.newUser()
	stale := u.inNewTab("/consent") // opened before the sign-in
	u.signIn()
	u.publish(codePage)
	u.passCode(publishedPage)
	u.follow("nav a", "Write")
	account := a.liveSessions()[0].Account

	a.down.Store(true)
	stale.answer(false, "Recording stopped")
	u.Play(people.Session(0, 0, 20))
	if kept := browsertest.Eval[string](u.Tab, `Object.keys(sessionStorage).filter((key) => !key.startsWith("draft")).join()`); kept != "" {
		t.Errorf("the other tab is still recording, in %s", kept)
	}
	a.down.Store(false)
	if browsertest.Eval[bool](u.Tab, "Tactus.flush()") {
		t.Error("the other tab sent its typing")
	}
	browsertest.Wait(t, "the session's end", func() bool { return len(a.liveSessions()) == 0 })
	if learnt := must.Have(a.engine.Account(t.Context(), account))(t); learnt.Keystrokes > 0 {
		t.Errorf("learnt %+v", learnt)
	}

	a.down.Store(true)
	stale.follow("#erase", codePage)
	stale.passCode("Your profile cannot be reached just now. We will keep trying until it is erased.")
	a.down.Store(false)
	browsertest.Wait(t, "the erasure", func() bool {
		_, err := a.engine.Account(t.Context(), account)
		return errors.Is(err, tactus.ErrNotFound)
	})
}
