package e2e

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/client"
	"github.com/tactus-auth/tactus/internal/lib/must"
)

const (
	examples      = "../../examples"
	sessionCookie = "tactus_session"
)

var buildApp = builder(examples + "/notes")

// An app is the example app, and the service that protects it.
type app struct {
	*service
	console *process
	address string // where visitors find it
}

func newApp(t *testing.T, policy tactus.Policy) *app {
	s := newService(t, policy)
	return startApp(s, s.url+"/tactus.js")
}

func startApp(s *service, collector string, flags ...string) *app {
	cmd := exec.Command(must.Have(buildApp())(s.t), append(flags, "-listen", "127.0.0.1:0", "-tactus", s.url, "-collector", collector)...)
	cmd.Env = append(os.Environ(), "TACTUS_API_KEY="+apiKey)
	a := &app{service: s, console: run(s.t, cmd)}
	a.address = a.console.await(`listening on (\S+)\n`)
	s.start(a.address)
	return a
}

// code returns the one-time code that the app printed last.
func (a *app) code() string { return a.console.await(`code for \S+: (\w+)\n`) }

// The headings of the app's pages, and the answers that a visitor can get.
const (
	codePage, phrasePage, donePage = "Is this you?", "Type a phrase", "Done"

	askedForCode, askedForPhrase = "403 " + codePage, "403 " + phrasePage
	done, signedOut              = "303 /done", "303 /login"
)

// A visitor makes requests with no browser, and follows no redirect.
type visitor struct {
	app     *app
	cookies map[string]string

	account, token string // from the latest page
}

// signIn returns a visitor who has consented to some kinds of data, and seen a page.
func (a *app) signIn(name string, kinds ...string) *visitor {
	a.t.Helper()
	v := &visitor{app: a, cookies: map[string]string{}}
	v.want(signedOut, "POST /consent", url.Values{"kind": kinds}.Encode())
	v.want("303 /", "POST /login", "email="+name+"@example.com&password=secret")
	v.want("200 Write", "GET /", "")
	return v
}

// want makes a request, with headers as pairs of name and value, and returns the
// answer's body. It checks the status, and the location or else the heading.
func (v *visitor) want(answer, call, form string, headers ...string) string {
	t := v.app.t
	t.Helper()
	method, path, _ := strings.Cut(call, " ")
	request := must.Have(http.NewRequestWithContext(t.Context(), method, v.app.address+path, strings.NewReader(form+"&account="+v.account)))(t)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for pair := range slices.Chunk(headers, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	for name, value := range v.cookies {
		request.AddCookie(&http.Cookie{Name: name, Value: value})
	}
	response := must.Have(http.DefaultTransport.RoundTrip(request))(t)
	body := string(must.Have(io.ReadAll(response.Body))(t))
	must.Succeed(t, response.Body.Close())
	for _, c := range response.Cookies() {
		if v.cookies[c.Name] = c.Value; !c.Secure || !c.HttpOnly || c.SameSite != http.SameSiteLaxMode {
			t.Errorf("%s set an unsafe cookie: %s", call, c)
		}
	}
	if account := find(`name="account" value="(.+?)"`, body); account != "" {
		v.account, v.token = account, find(`data-token="(.+?)"`, body)
	}
	where := cmp.Or(response.Header.Get("Location"), find(`<h1>(.+?)</h1>`, body))
	if got := strings.TrimSpace(fmt.Sprint(response.StatusCode, " ", where)); got != answer {
		t.Errorf("%s: got %s, want %s", call, got, answer)
	}
	return body
}

// find returns the group of a pattern's first match, or nothing.
func find(pattern, text string) string {
	if match := regexp.MustCompile(pattern).FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return ""
}

// proof makes one as a collector without a key would. It is empty if Tactus refuses it.
func (v *visitor) proof() string {
	proof := rand.Text()
	if v.app.AddBatch(v.app.t.Context(), client.Batch{Token: v.token, Stream: proof, Proof: proof}) != nil {
		return ""
	}
	return proof
}

// wantProved is want with a new proof.
func (v *visitor) wantProved(answer, call, form string, headers ...string) string {
	v.app.t.Helper()
	return v.want(answer, call, form, append(headers, "X-Tactus-Proof", v.proof())...)
}

func (v *visitor) wantPublishing(answer string, headers ...string) {
	v.app.t.Helper()
	v.wantProved(answer, "POST /sensitive/publish", "text=note", headers...)
}

// wantWithCode asks for a code, and sends a form with it.
func (v *visitor) wantWithCode(answer, path, form string) string {
	v.app.t.Helper()
	v.want(askedForCode, "POST /challenge"+path, form)
	return v.wantProved(answer, "POST /challenge"+path, form+"&code="+v.app.code())
}

func (v *visitor) passChallenge() {
	v.app.t.Helper()
	v.wantWithCode(done, "/sensitive/publish", "text=note")
	v.want("200 "+donePage, "GET /done", "")
}

func (v *visitor) force(verdict client.Verdict) {
	v.app.t.Helper()
	must.Have(v.app.ForceVerdict(v.app.t.Context(), v.cookies[sessionCookie], verdict))(v.app.t)
}

func TestAppFollowsTheAction(t *testing.T) {
	t.Parallel()
	v := newApp(t, tactus.Policy{TestMode: true, DenyMismatch: true}).signIn("ann", "keys")
	for verdict, answer := range map[client.Verdict]string{
		client.Match: done, client.Uncertain: askedForCode, client.Insufficient: askedForPhrase, client.Mismatch: "403",
	} {
		v.force(verdict)
		v.wantPublishing(answer)
	}
	v.force(client.Insufficient)
	v.wantProved(askedForCode, "POST /sensitive/publish", "phrase=typed")

	v.force(client.Match)
	v.want("403", "GET /sensitive/archive", "") // with no proof
	for _, path := range []string{"archive", "publish", "address", "email", "export", "erase"} {
		v.want(askedForCode, "POST /sensitive/"+path, "")
	}
}

// wantLevels tells high from the rest by a trusted start, which allows all but high.
func wantLevels(t *testing.T, a *app) {
	v := a.signIn("ann", "keys")
	must.Succeed(t, a.EndSession(t.Context(), v.cookies[sessionCookie]))
	v.wantPublishing(askedForCode)
	v.passChallenge() // which starts a trusted session in place of the one that has ended
	v.wantProved("200", "GET /sensitive/archive", "")
	v.wantProved(done, "POST /sensitive/address", "text=here")
	for _, path := range []string{"email", "export", "erase"} {
		v.wantProved(askedForCode, "POST /sensitive/"+path, "")
	}
	v.passChallenge()
	v.wantProved(done, "POST /sensitive/email", "text=anne@example.com")

	if moved, newcomer := a.signIn("anne"), a.signIn("ann"); moved.account != v.account || newcomer.account == v.account {
		t.Error("the profile went with the address, and not with its owner")
	}
	v.wantProved("400", "POST /sensitive/email", "text=ann@example.com")
}

func TestAppChecksEachActionAtItsLevel(t *testing.T) {
	t.Parallel()
	wantLevels(t, newApp(t, tactus.Policy{}))
}

func TestAppRefusesForgedRequests(t *testing.T) {
	t.Parallel()
	const markup = "</textarea><b>"
	a, form := newApp(t, tactus.Policy{}), "text="+url.QueryEscape(markup)
	v := a.signIn("ann", "keys")
	copied := &visitor{app: a, cookies: maps.Clone(v.cookies), account: v.account}
	waiting := v.want(askedForCode, "POST /challenge/sensitive/publish", form+"&code=guess") // none has been sent
	v.wantWithCode(done, "/sensitive/publish", form)
	v.want(askedForCode, "POST /challenge/sensitive/publish", form+"&code="+a.code()) // it has been used
	copied.wantPublishing(signedOut)
	for _, page := range []string{waiting, v.wantProved("200 Archive", "POST /sensitive/archive", "")} {
		if strings.Contains(page, markup) || strings.Count(page, "&lt;b&gt;") != 1 {
			t.Errorf("the note is not shown once, as text:\n%s", page)
		}
	}

	v.wantPublishing("403", "Sec-Fetch-Site", "cross-site")
	v.wantPublishing("403", "Origin", "https://other.example")
	v.wantProved("400", "POST /sensitive/publish", "text=%")
	v.wantProved("409", "POST /sensitive/publish", "text=note&account="+a.signIn("bob").account)
	v.want("403 Sign in", "POST /login", "email=ann@example.com&password=guess")
	v.want("400 Sign in", "POST /login", "email=ann&password=guess")

	copied.cookies = maps.Clone(v.cookies)
	v.want(signedOut, "POST /logout", "")
	copied.wantPublishing(signedOut)
}

func TestAppRejectsAfterThreeWrongCodes(t *testing.T) {
	t.Parallel()
	a := newApp(t, tactus.Policy{})
	v := a.signIn("ann", "keys")
	// Were the session only ended, what was learnt from it would stay.
	v.passChallenge()
	must.Succeed(t, a.engine.AddBatch(t.Context(), v.token, tactus.Batch{Keys: people.Session(0, 0, tactus.MinProfile).Segments[0]}))
	if !must.Have(a.Account(t.Context(), v.account))(t).Ready {
		t.Fatal("nothing was learnt from the session")
	}

	for _, code := range []string{"", "one", "one", "", "two", "two"} { // a reload repeats a guess
		v.want(askedForCode, "POST /challenge/sensitive/publish", "code="+code)
	}
	v.want(signedOut, "POST /challenge/sensitive/publish", "code=three")
	if account, _ := a.Account(t.Context(), v.account); account.Keystrokes > 0 || len(a.liveSessions()) > 0 {
		t.Errorf("left %+v and %+v", account, a.liveSessions())
	}
}

func TestAppChallengesWhenTactusIsDown(t *testing.T) {
	t.Parallel()
	a := newApp(t, tactus.Policy{TestMode: true})
	before := a.signIn("ann", "keys")
	before.force(client.Match)
	a.listening.Close()
	for _, v := range []*visitor{before, a.signIn("bob", "keys")} {
		v.wantPublishing(askedForCode)
		v.passChallenge()
		v.wantWithCode("503", "/sensitive/erase", "")
	}
	if strings.Contains(a.console.output(), before.cookies[sessionCookie]) {
		t.Error("the app logged a session's ID")
	}
}

func TestAppHonoursConsent(t *testing.T) {
	t.Parallel()
	a := newApp(t, tactus.Policy{})
	wantCollected := func(v *visitor, kinds string) {
		t.Helper()
		page := v.want("200 Write", "GET /", "")
		if got := find(`data-collect="(.*?)"`, page); got != kinds || strings.Contains(page, "tactus.js") != (kinds != "") {
			t.Errorf("the page collects %q, want %q", got, kinds)
		}
	}
	(&visitor{app: a}).want("303 /consent", "GET /login", "")
	v := a.signIn("ann")
	v.wantPublishing(askedForCode)
	v.passChallenge()
	v.wantPublishing(done)
	v.wantProved(askedForCode, "POST /sensitive/email", "")
	other := a.signIn("ann", "keys", "pointer") // in a browser that allows more than the account
	wantCollected(v, "")
	if wantCollected(other, ""); len(a.liveSessions()) > 0 {
		t.Error("Tactus follows a visitor who said no")
	}

	v.want(done, "POST /consent", "kind=keys&kind=browser&kind=other")
	v.passChallenge()
	other.passChallenge()
	wantCollected(v, "keys browser")
	wantCollected(other, "keys")
	must.Have(a.engine.Enroll(t.Context(), v.account, people.Session(0, 0, tactus.MinProfile)))(t)
	if export := v.wantWithCode("200", "/sensitive/export", ""); !strings.Contains(export, `"runs"`) {
		t.Errorf("the export is %s", export)
	}

	v.want(done, "POST /consent", "")
	if wantCollected(other, ""); len(a.liveSessions()) > 0 {
		t.Error("withdrawing left a session")
	}
	v.wantWithCode(done, "/sensitive/erase", "")
	if _, err := a.engine.Account(t.Context(), v.account); !errors.Is(err, tactus.ErrNotFound) {
		t.Errorf("erasing left the profile: %v", err)
	}
}
