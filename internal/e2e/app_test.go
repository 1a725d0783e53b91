package e2e

import (
	"cmp"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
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
	"time"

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
	a := runApp(s, collector, flags...)
	s.start(a.address)
	return a
}

func runApp(s *service, collector string, flags ...string) *app {
	cmd := exec.Command(must.Have(buildApp())(s.t), append(flags, "-listen", "127.0.0.1:0", "-tactus", s.url, "-collector", collector)...)
	cmd.Env = append(os.Environ(), "TACTUS_API_KEY="+apiKey)
	a := &app{service: s, console: run(s.t, cmd)}
	a.address = a.console.await(`listening on (\S+)\n`)
	return a
}

// code returns the one-time code that the app printed last.
func (a *app) code() string { return a.console.await(`code for \S+: (\w+)\n`) }

// The headings of the app's pages, and the answers that a visitor can get.
const (
	codePage, phrasePage, publishedPage = "Is this you?", "Type a phrase", "Published"

	askedForCode, askedForPhrase = "403 " + codePage, "403 " + phrasePage
	published, saved, withdrawn  = "303 /published", "303 /saved", "303 /withdrawn"
	signedOut, signInAgain       = "303 /login", "303 /login?again"
)

// A visitor makes requests with no browser, and follows only the redirects that repeat a request.
type visitor struct {
	app     *app
	cookies map[string]string
	key     *ecdsa.PrivateKey // nil without consent to one

	account, token string // from the latest page
}

// signIn returns a visitor who has consented to some kinds of data, and seen a page.
func (a *app) signIn(name string, kinds ...string) *visitor {
	a.t.Helper()
	v := &visitor{app: a, cookies: map[string]string{}}
	if slices.Contains(kinds, "browser") {
		v.key = must.Have(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))(a.t)
	}
	v.want(signedOut, "POST /consent", url.Values{"kind": kinds}.Encode())
	v.want("303 /", "POST /login", "email="+name+"@example.com&password=secret")
	v.want("200 Write", "GET /", "")
	return v
}

// send makes a request, with headers as pairs of name and value. Its answer is the
// status, and the location or else the heading.
func (v *visitor) send(call, form string, headers ...string) (answer, body string) {
	t := v.app.t
	t.Helper()
	method, path, _ := strings.Cut(call, " ")
	request := must.Have(http.NewRequestWithContext(t.Context(), method, v.app.address+path, strings.NewReader(form+"&account="+v.account)))(t)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for pair := range slices.Chunk(headers, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	v.addCookies(request)
	response := must.Have(http.DefaultTransport.RoundTrip(request))(t)
	body = string(must.Have(io.ReadAll(response.Body))(t))
	must.Succeed(t, response.Body.Close())
	location := response.Header.Get("Location")
	if response.StatusCode == http.StatusTemporaryRedirect {
		return v.send(method+" "+location, form, headers...)
	}
	for _, c := range response.Cookies() {
		if v.cookies[c.Name] = c.Value; !c.Secure || !c.HttpOnly || c.SameSite != http.SameSiteLaxMode {
			t.Errorf("%s set an unsafe cookie: %s", call, c)
		}
	}
	if account := find(`name="account" value="(.+?)"`, body); account != "" {
		v.account, v.token = account, find(`data-token="(.+?)"`, body)
	}
	return strings.TrimSpace(fmt.Sprint(response.StatusCode, " ", cmp.Or(location, find(`<h1>(.+?)</h1>`, body)))), body
}

func (v *visitor) addCookies(request *http.Request) {
	for name, value := range v.cookies {
		request.AddCookie(&http.Cookie{Name: name, Value: value})
	}
}

// want checks the answer of send, and returns its body.
func (v *visitor) want(answer, call, form string, headers ...string) string {
	v.app.t.Helper()
	got, body := v.send(call, form, headers...)
	if got != answer {
		v.app.t.Errorf("%s: got %s, want %s", call, got, answer)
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

// proof makes one as the collector would. It is empty if Tactus refuses it.
func (v *visitor) proof() string {
	t, proof := v.app.t, rand.Text()
	batch := client.Batch{Token: v.token, Stream: proof, Proof: proof}
	if v.key != nil {
		hash := sha256.Sum256(fmt.Appendf(nil, "tactus proof\n%s\n%s\n0\n%s", v.token, batch.Stream, proof))
		r, s, err := ecdsa.Sign(rand.Reader, v.key, hash[:])
		must.Succeed(t, err)
		batch.Browser = base64.RawURLEncoding.EncodeToString(must.Have(v.key.PublicKey.Bytes())(t))
		batch.Signature = base64.RawURLEncoding.EncodeToString(append(r.FillBytes(make([]byte, 32)), s.FillBytes(make([]byte, 32))...))
	}
	if v.app.AddBatch(t.Context(), batch) != nil {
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
	v.wantWithCode(published, "/sensitive/publish", "text=note")
}

func (v *visitor) force(verdict client.Verdict) {
	v.app.t.Helper()
	must.Have(v.app.ForceVerdict(v.app.t.Context(), v.cookies[sessionCookie], verdict))(v.app.t)
}

func TestAppFollowsTheAction(t *testing.T) {
	t.Parallel()
	v := newApp(t, tactus.Policy{TestMode: true, DenyMismatch: true}).signIn("ann", "keys")
	for verdict, answer := range map[client.Verdict]string{
		client.Match: published, client.Uncertain: askedForCode, client.Insufficient: askedForPhrase, client.Mismatch: "403",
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

// wantLevels tells the levels apart by the clock: a code allows high for two minutes,
// normal for fifteen, and low for as long as its browser is known.
func wantLevels(a *app) {
	v := a.signIn("ann", "keys", "browser")
	v.passChallenge()
	levels := []map[string]string{
		{"POST /sensitive/email": saved, "POST /sensitive/export": "200"},
		{"POST /sensitive/publish": published, "POST /sensitive/address": saved},
		{"POST /sensitive/archive": "200 Archive", "GET /sensitive/archive": "200"},
	}
	for lapsed, later := range []time.Duration{0, 3 * time.Minute, 20 * time.Minute} {
		a.later.Store(int64(later))
		for level, calls := range levels {
			for call, answer := range calls {
				if level < lapsed {
					answer = askedForCode
				}
				v.wantProved(answer, call, "text=ann@example.com")
			}
		}
	}
	v.wantProved(askedForCode, "POST /sensitive/erase", "")
}

func TestAppChecksEachActionAtItsLevel(t *testing.T) {
	t.Parallel()
	wantLevels(newApp(t, tactus.Policy{}))
}

func TestAppNeverHandsAProfileToSomeoneElse(t *testing.T) {
	t.Parallel()
	a := newApp(t, tactus.Policy{})
	v := a.signIn("ann", "keys")
	v.wantWithCode(saved, "/sensitive/email", "text=anne@example.com")
	if moved, newcomer := a.signIn("anne"), a.signIn("ann"); moved.account != v.account || newcomer.account == v.account {
		t.Error("the profile went with the address, and not with its owner")
	}
	v.wantProved("400", "POST /sensitive/email", "text=ann@example.com")

	a.console.kill()
	if runApp(a.service, "/tactus.js").signIn("anne").account == v.account {
		t.Error("after a restart, a newcomer got the profile")
	}
}

func TestAppRefusesForgedRequests(t *testing.T) {
	t.Parallel()
	const markup = "</textarea><b>"
	a, form := newApp(t, tactus.Policy{}), "text="+url.QueryEscape(markup)
	v := a.signIn("ann", "keys")
	waiting := v.want(askedForCode, "POST /challenge/sensitive/publish", form+"&code=guess") // none has been sent
	v.wantWithCode(published, "/sensitive/publish", form)
	v.want(askedForCode, "POST /challenge/sensitive/publish", "text=other&code="+a.code()) // it has been used
	for _, page := range []string{waiting, v.wantProved("200 Archive", "POST /sensitive/archive", "")} {
		if strings.Contains(page, markup) || strings.Count(page, "&lt;b&gt;") != 1 {
			t.Errorf("the note is not shown once, as text:\n%s", page)
		}
	}

	v.wantPublishing("403", "Sec-Fetch-Site", "cross-site")
	v.wantPublishing("403", "Origin", "https://other.example")
	v.wantProved("400", "POST /sensitive/publish", "text=%")
	v.want("403 Sign in", "POST /login", "email=ann@example.com&password=guess")
	v.want("400 Sign in", "POST /login", "email=ann&password=guess")

	copied := &visitor{app: a, cookies: maps.Clone(v.cookies), account: v.account}
	v.want(signedOut, "POST /logout", "")
	copied.wantPublishing(signInAgain)
}

func TestAppGivesAChallengedStrangerNoWayOut(t *testing.T) {
	t.Parallel()
	a := newApp(t, tactus.Policy{TestMode: true})
	v := a.signIn("ann", "keys", "browser")
	v.passChallenge()
	v.force(client.Mismatch)
	v.wantProved(askedForCode, "POST /sensitive/publish", "text=the+stranger")
	v.wantProved(askedForCode, "POST /sensitive/erase", "")
	if strings.Contains(v.want("200 Write", "GET /", ""), "stranger") {
		t.Error("the stranger's text was kept")
	}

	// A change of consent ends the session. The next has no mismatch, and a known browser.
	v.want(withdrawn, "POST /consent", "kind=browser")
	for range 2 {
		v.wantProved(askedForCode, "POST /sensitive/archive", "")
	}
	if len(must.Have(a.Account(t.Context(), v.account))(t).Browsers) != 1 {
		t.Error("the stranger changed the profile")
	}
	v.passChallenge()
	v.wantProved("200 Archive", "POST /sensitive/archive", "")
}

func TestAppTakesACodeSentTwiceAsOne(t *testing.T) {
	t.Parallel()
	a := newApp(t, tactus.Policy{})
	v := a.signIn("ann", "keys")
	v.wantPublishing(askedForCode)
	code, cookies := a.code(), maps.Clone(v.cookies)
	for range 4 {
		if page := v.want(askedForCode, "POST /challenge/sensitive/publish", "code=wrong"); !strings.Contains(page, "Tries left: 2") {
			t.Errorf("a repeated guess gave:\n%s", page)
		}
	}
	for range 4 {
		v.cookies = maps.Clone(cookies) // A browser drops the answer to the first of two clicks.
		v.wantProved(published, "POST /challenge/sensitive/publish", "text=once&code="+code)
	}
	if notes := v.wantProved("200", "GET /sensitive/archive", ""); notes != `["once"]`+"\n" || a.code() != code {
		t.Errorf("the notes are %s, after %s", notes, a.console.output())
	}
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

	for _, code := range []string{"", "one", "", "two"} {
		v.want(askedForCode, "POST /challenge/sensitive/publish", "code="+code)
	}
	v.want("403 Signed out", "POST /challenge/sensitive/publish", "code=three")
	v.want(signedOut, "GET /", "")
	if account, _ := a.Account(t.Context(), v.account); account.Keystrokes > 0 || len(a.liveSessions()) > 0 {
		t.Errorf("left %+v and %+v", account, a.liveSessions())
	}
}

func TestAppWorksByCodesWhileTactusIsDown(t *testing.T) {
	t.Parallel()
	a := newApp(t, tactus.Policy{TestMode: true})
	before := a.signIn("ann", "keys")
	before.force(client.Match)
	a.down.Store(true)
	during := a.signIn("bob", "keys")
	for _, v := range []*visitor{before, during} {
		v.wantPublishing(askedForCode)
		v.passChallenge()
	}
	a.down.Store(false)
	during.passChallenge()
	during.wantPublishing(published)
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
	other := a.signIn("ann", "keys", "pointer") // in a browser that allows more than the account
	wantCollected(v, "")
	if wantCollected(other, ""); len(a.liveSessions()) > 0 {
		t.Error("Tactus follows a visitor who said no")
	}

	v.want(saved, "POST /consent", "kind=keys&kind=browser&kind=other")
	v.passChallenge()
	other.passChallenge()
	wantCollected(v, "keys browser")
	wantCollected(other, "keys")
	must.Have(a.engine.Enroll(t.Context(), v.account, people.Session(0, 0, tactus.MinProfile)))(t)
	if export := v.wantWithCode("200", "/sensitive/export", ""); !strings.Contains(export, `"runs"`) {
		t.Errorf("the export is %s", export)
	}

	v.want(withdrawn, "POST /consent", "")
	if wantCollected(other, ""); len(a.liveSessions()) > 0 {
		t.Error("withdrawing left a session")
	}
	v.wantWithCode("303 /erased", "/sensitive/erase", "")
	if _, err := a.engine.Account(t.Context(), v.account); !errors.Is(err, tactus.ErrNotFound) {
		t.Errorf("erasing left the profile: %v", err)
	}

	// Neither the first account's yes nor its session passes to the next in that browser.
	shared := a.signIn("bob", "keys")
	shared.want("303 /consent", "POST /login", "email=cat@example.com&password=secret")
	if wantCollected(shared, ""); len(a.liveSessions()) > 0 {
		t.Errorf("a new account's sign-in left %+v", a.liveSessions())
	}
}
