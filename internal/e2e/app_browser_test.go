package e2e

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/lib/must"
	"github.com/tactus-auth/tactus/internal/testutil/browsertest"
)

const email, phrase = "ann.archer@example.com", "the morning train leaves at seven"

// A user is someone at the example app, in a browser of their own.
type user struct {
	*browsertest.Tab
	browser *browsertest.Browser
	app     *app
}

// newUser returns one who has agreed to everything, and is at the sign-in page.
func (a *app) newUser() user {
	u := user{browser: browsertest.NewBrowser(a.t), app: a}.inNewTab("/")
	u.answer(true, "Sign in")
	return u
}

func (u user) inNewTab(path string) user {
	u.Tab = u.browser.Open(u.app.address + path)
	return u
}

// answer says yes or no to every kind of data.
func (u user) answer(yes bool, heading string) {
	u.app.t.Helper()
	u.Run(fmt.Sprintf(`for (const box of document.getElementsByName("kind")) box.checked = %t`, yes))
	u.follow("#save", heading)
}

// fill sets a field without typing, as autofill does.
func (u user) fill(selector, value string) {
	u.app.t.Helper()
	u.Run(fmt.Sprintf("document.querySelector(%q).value = %q", selector, value))
}

// navigate clicks, and returns the heading of the page that this leads to.
func navigate(tab *browsertest.Tab, button string) string {
	browsertest.Get(tab, func(ctx context.Context, _ *chromedp.Target) (*network.Response, error) {
		return chromedp.RunResponse(ctx, chromedp.Click(chromedp.CSS(button)))
	})
	return browsertest.Eval[string](tab, `document.querySelector("main > *").textContent`)
}

func cookiesOf(tab *browsertest.Tab) []*network.Cookie {
	return browsertest.Get(tab, func(ctx context.Context, target *chromedp.Target) (network.GetCookiesResult, error) {
		return cdp.Call(ctx, target, network.GetCookies, network.GetCookiesParams{})
	}).Cookies
}

func (u user) follow(button, heading string) {
	u.app.t.Helper()
	if got := navigate(u.Tab, button); got != heading {
		u.app.t.Fatalf("%s led to %q, want %q, with sessions %+v", button, got, heading, u.app.liveSessions())
	}
}

func (u user) signIn() {
	u.app.t.Helper()
	u.fill("[name=email]", email)
	u.fill("[name=password]", "secret")
	u.follow("#login", "Write")
}

func (u user) passCode(heading string) {
	u.app.t.Helper()
	u.fill("[name=code]", u.app.code())
	u.follow("#confirm", heading)
}

// publish sends the note that has been typed, or else one that was not.
func (u user) publish(heading string) {
	u.app.t.Helper()
	u.Run(`document.querySelector("textarea").value ||= "pasted"`)
	u.follow("#publish", heading)
}

// archive returns the notes that the archive shows, once it has fetched them.
func (u user) archive() []string {
	u.app.t.Helper()
	u.Go(u.app.address + "/archive")
	browsertest.Wait(u.app.t, "the notes", func() bool { return browsertest.Eval[bool](u.Tab, "!notes.hidden") })
	return browsertest.Eval[[]string](u.Tab, "[...notes.children].map((note) => note.textContent)")
}

func (u user) wantNotes(notes ...string) {
	u.app.t.Helper()
	if got := u.archive(); !slices.Equal(got, notes) {
		u.app.t.Errorf("the archive has %q, want %q", got, notes)
	}
}

// wantArchive fetches the notes as the archive does, with the proof that a script gives.
func (u user) wantArchive(status int, proof string) {
	u.app.t.Helper()
	const script = `(async () => (await fetch("/sensitive/archive", {headers: {"X-Tactus-Proof": await %s}})).status)()`
	if got := browsertest.Eval[int](u.Tab, fmt.Sprintf(script, proof)); got != status {
		u.app.t.Errorf("the archive gave %d, want %d, with sessions %+v", got, status, u.app.liveSessions())
	}
}

const newProof = `Tactus.proof().then((proof) => window.lastProof = proof ?? Promise.reject("no proof"))`

// enrolOwner gives the one account typing to judge by, and starts a visit that has no trust yet.
func (u user) enrolOwner() {
	u.app.t.Helper()
	account := u.app.liveSessions()[0].Account
	u.follow("#logout", "Sign in")
	must.Have(u.app.engine.Enroll(u.app.t.Context(), account, people.Session(0, 0, enrolled)))(u.app.t)
	u.signIn()
}

func TestAFirstVisitMakesTheBrowserKnown(t *testing.T) {
	t.Parallel()
	t.Run("direct", func(t *testing.T) { firstVisit(t, newApp(t, tactus.Policy{})) })
	for _, proxy := range []string{"nginx", "caddy"} { // Traefik and Envoy redirect as Caddy does.
		t.Run(proxy, func(t *testing.T) { firstVisit(t, newProxiedApp(t, proxy, tactus.Policy{}).app) })
	}
}

func firstVisit(t *testing.T, a *app) {
	const typed = 47 // the last 7 are short of a batch
	u := a.newUser()
	u.signIn()
	u.Play(people.Session(0, 0, typed))
	u.publish(codePage)
	if got := a.liveSessions()[0]; got.Keystrokes != typed || got.Verdict != tactus.Learning || got.Browser != "new" {
		t.Errorf("at the challenge: %+v", got)
	}
	u.passCode(publishedPage)
	u.Go(a.address + "/settings")
	u.fill("[type=email]", email)
	u.follow("#email", "Saved")

	account := a.liveSessions()[0].Account
	u.follow("#logout", "Sign in")
	if kept := browsertest.Eval[int](u.Tab, "sessionStorage.length"); kept > 0 || len(a.liveSessions()) > 0 {
		t.Errorf("signing out left %d items in storage, and %+v", kept, a.liveSessions())
	}
	learnt := must.Have(a.Account(t.Context(), account))(t)
	if learnt.Keystrokes != typed || len(learnt.Browsers) != 1 {
		t.Fatalf("want %d keystrokes and a browser, got %+v", typed, learnt)
	}

	// With nothing typed the browser is enough for low, and not for normal.
	u.signIn()
	u.publish(codePage)
	if notes := u.archive(); len(notes) != 1 || len(notes[0]) != typed {
		t.Errorf("the archive has %q, want the note that was challenged and then approved", notes)
	}
	u.wantArchive(200, newProof)
	u.wantArchive(403, "lastProof")
	must.Succeed(t, a.RemoveBrowser(t.Context(), account, learnt.Browsers[0].ID))
	u.wantArchive(403, newProof)
}

func TestThievesOnAnotherBrowserAreChallenged(t *testing.T) {
	t.Parallel()
	a := newApp(t, tactus.Policy{})
	owner, thief := a.newUser(), a.newUser()
	owner.signIn()
	owner.publish(codePage)
	owner.passCode(publishedPage)
	owner.enrolOwner()
	owner.wantArchive(200, newProof)

	thief.signIn()
	thief.wantArchive(403, newProof)

	for _, c := range cookiesOf(owner.Tab) {
		thief.Do(browsertest.Call(network.SetCookie, network.SetCookieParams{Name: c.Name, Value: c.Value, URL: "https://127.0.0.1/", Secure: &c.Secure}))
	}
	thief.Go(a.address)
	const token = `document.querySelector("[data-token]").dataset.token`
	if browsertest.Eval[string](thief.Tab, token) != browsertest.Eval[string](owner.Tab, token) {
		t.Fatal("the copied cookies did not give the owner's session")
	}
	owner.Play(people.Session(0, 1, returned))
	owner.publish(publishedPage)
	thief.wantArchive(403, newProof)
	thief.publish(phrasePage)
	thief.follow("#skip", codePage)
	owner.Go(a.address)
	owner.publish(publishedPage)
}

func TestTypingDuringAnOutageIsNotPublishedUnjudged(t *testing.T) {
	t.Parallel()
	a := newApp(t, tactus.Policy{})
	u := a.newUser()
	u.signIn()
	u.enrolOwner()
	u.Play(people.Session(0, 1, returned))
	u.publish(publishedPage)

	u.Go(a.address)
	u.SetOffline(true)
	u.Play(people.Session(1, 0, takenOver))
	if got := a.liveSessions()[0]; got.Action != tactus.Allow || got.Keystrokes != returned {
		t.Fatalf("during the outage: %+v", got)
	}
	// The site comes back before Tactus does, so the session still has only the owner's typing.
	block := func(patterns ...*network.BlockPattern) {
		u.Do(browsertest.Call(network.SetBlockedURLs, network.SetBlockedURLsParams{URLPatterns: patterns}))
	}
	block(&network.BlockPattern{URLPattern: a.url + "/v1/events", Block: true})
	u.SetOffline(false)
	u.publish(codePage)

	block()
	u.Go(a.address)
	u.publish(codePage)
	if got := a.liveSessions()[0]; got.Verdict != tactus.Mismatch || got.Keystrokes != returned+takenOver {
		t.Errorf("after the outage: %+v", got)
	}
}

// Most typists match on their third visit, and some need one or two more.
func TestTheEmailAddressOrAPhraseIsJudgedFromTheThirdVisit(t *testing.T) {
	t.Parallel()
	a := newApp(t, tactus.Policy{})
	u := a.newUser()
	typeText := func(field, text string, visit int) {
		u.Type("[name="+field+"]", text, people.Entries(0, visit, field, text, 1)[0].Keys)
	}
	visitUntilAllowed := func(publish func(visit int) (heading string)) {
		for visit := range 5 {
			heading := publish(visit)
			if _, judged := a.liveSessions()[0].Evidence["entry"]; judged != (visit >= 2) {
				t.Errorf("visit %d: %+v", visit, a.liveSessions())
			}
			if heading != publishedPage {
				u.passCode(publishedPage)
			}
			if u.follow("#logout", "Sign in"); heading == publishedPage {
				return
			}
		}
		t.Error("the owner always needed a code")
	}
	visitUntilAllowed(func(visit int) string {
		typeText("email", email, visit)
		u.fill("[name=password]", "secret")
		u.follow("#login", "Write")
		u.fill("textarea", "after the address")
		return navigate(u.Tab, "#publish")
	})
	visitUntilAllowed(func(visit int) string {
		u.signIn()
		u.publish(phrasePage)
		typeText("phrase", phrase, visit)
		return navigate(u.Tab, "#continue")
	})
	u.signIn()
	u.wantNotes("pasted", "after the address")
}
