package e2e

import (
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

func startApp(s *service, collector string) *app {
	cmd := exec.Command(must.Have(buildApp())(s.t), "-listen", "127.0.0.1:0", "-tactus", s.url, "-collector", collector)
	cmd.Env = append(os.Environ(), "TACTUS_API_KEY="+apiKey)
	a := &app{service: s, console: run(s.t, cmd)}
	a.address = a.console.await(`listening on (\S+)\n`)
	s.start(a.address)
	return a
}

func (a *app) code(account string) string {
	return a.console.await(`code for ` + account + `: (\w+)\n`)
}

// A visitor makes requests with no browser, and follows no redirect.
type visitor struct {
	app     *app
	name    string
	cookies map[string]string
}

// signIn returns a visitor who has answered the question of consent and seen their note.
func (a *app) signIn(name, agree string) *visitor {
	a.t.Helper()
	v := &visitor{a, name, map[string]string{}}
	v.want("303 /", "POST /login", "account="+name+"&password=secret")
	v.want("303 /", "POST /consent", "agree="+agree)
	v.want("200", "GET /", "")
	return v
}

// want makes a request, with headers as pairs of name and value, checks the
// answer's status and location, and returns its body.
func (v *visitor) want(answer, call, form string, headers ...string) string {
	t := v.app.t
	t.Helper()
	method, path, _ := strings.Cut(call, " ")
	request := must.Have(http.NewRequestWithContext(t.Context(), method, v.app.address+path, strings.NewReader(form)))(t)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for pair := range slices.Chunk(headers, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	for name, value := range v.cookies {
		request.AddCookie(&http.Cookie{Name: name, Value: value})
	}
	response := must.Have(http.DefaultTransport.RoundTrip(request))(t)
	body := must.Have(io.ReadAll(response.Body))(t)
	must.Succeed(t, response.Body.Close())
	for _, c := range response.Cookies() {
		if v.cookies[c.Name] = c.Value; !c.Secure || !c.HttpOnly || c.SameSite != http.SameSiteLaxMode {
			t.Errorf("%s set an unsafe cookie: %s", call, c)
		}
	}
	if got := strings.TrimSpace(fmt.Sprint(response.StatusCode, " ", response.Header.Get("Location"))); got != answer {
		t.Errorf("%s: got %s, want %s", call, got, answer)
	}
	return string(body)
}

func (v *visitor) wantPublishing(answer string, headers ...string) {
	v.app.t.Helper()
	v.want(answer, "POST /sensitive/publish", "note=text", headers...)
}

func (v *visitor) passChallenge() {
	v.app.t.Helper()
	v.want("200", "GET /challenge", "")
	v.want("200", "POST /challenge", "code="+v.app.code(v.name))
}

func (v *visitor) force(verdict client.Verdict) {
	v.app.t.Helper()
	must.Have(v.app.ForceVerdict(v.app.t.Context(), v.cookies[sessionCookie], verdict))(v.app.t)
}

func TestAppFollowsTheAction(t *testing.T) {
	t.Parallel()
	v := newApp(t, tactus.Policy{TestMode: true, DenyMismatch: true}).signIn("ann", "yes")
	for verdict, answer := range map[client.Verdict]string{client.Match: "303 /", client.Uncertain: "303 /challenge", client.Mismatch: "403"} {
		v.force(verdict)
		v.wantPublishing(answer)
	}
	v.force(client.Uncertain)
	v.want("303 /challenge", "GET /sensitive/export", "")
}

func TestAppRefusesForgedRequests(t *testing.T) {
	t.Parallel()
	a := newApp(t, tactus.Policy{})
	v := a.signIn("ann", "yes")
	v.want("303 /challenge", "POST /challenge", "code=") // none has been sent
	v.passChallenge()
	v.want("303 /challenge", "POST /challenge", "code="+a.code("ann")) // it has been used
	v.wantPublishing("403", "Sec-Fetch-Site", "cross-site")
	v.wantPublishing("403", "Origin", "https://other.example")
	v.want("403", "POST /login", "account=ann&password=guess")
	v.want("400", "POST /login", "account=ann+&password=guess")

	const markup = "</textarea><b>"
	v.want("307 /sensitive/publish", "POST /note", "note="+url.QueryEscape(markup))
	v.want("400", "POST /note", "note=%")
	v.wantPublishing("303 /")
	if page := v.want("200", "GET /", ""); strings.Contains(page, markup) || strings.Count(page, "&lt;b&gt;") != 2 {
		t.Errorf("the draft and the note are not both shown as text:\n%s", page)
	}

	stolen := maps.Clone(v.cookies)
	v.want("303 /login", "POST /logout", "")
	v.cookies = stolen
	v.wantPublishing("303 /login")
}

func TestAppRejectsAfterThreeWrongCodes(t *testing.T) {
	t.Parallel()
	a := newApp(t, tactus.Policy{})
	v := a.signIn("ann", "yes")
	// Were the session only ended, what was learnt from it would stay.
	id := v.cookies[sessionCookie]
	must.Have(a.ConfirmSession(t.Context(), id))(t)
	token := regexp.MustCompile(`data-token="(.+?)"`).FindStringSubmatch(v.want("200", "GET /", ""))[1]
	must.Succeed(t, a.engine.AddBatch(t.Context(), token, tactus.Batch{Keys: people.Session(0, 0, tactus.MinProfile).Segments[0]}))
	if !must.Have(a.Account(t.Context(), "ann"))(t).Ready {
		t.Fatal("nothing was learnt from the session")
	}

	for _, answer := range []string{"403", "403", "303 /login"} {
		v.want("200", "GET /challenge", "")
		v.want(answer, "POST /challenge", "code=wrong")
	}
	if account, _ := a.Account(t.Context(), "ann"); account.Keystrokes > 0 || len(a.liveSessions()) > 0 {
		t.Errorf("left %+v and %+v", account, a.liveSessions())
	}
}

func TestAppChallengesWhenTactusIsDown(t *testing.T) {
	t.Parallel()
	a := newApp(t, tactus.Policy{TestMode: true})
	before := a.signIn("ann", "yes")
	before.force(client.Match)
	a.listening.Close()
	for _, v := range []*visitor{before, a.signIn("bob", "yes")} {
		v.wantPublishing("303 /challenge")
		v.passChallenge()
		v.wantPublishing("303 /")
		v.want("503", "POST /withdraw", "")
	}
	if strings.Contains(a.console.output(), before.cookies[sessionCookie]) {
		t.Error("the app logged a session's ID")
	}
}

func TestAppHonoursConsent(t *testing.T) {
	t.Parallel()
	a := newApp(t, tactus.Policy{})
	timed := func(v *visitor) bool { return strings.Contains(v.want("200", "GET /", ""), "tactus.js") }
	v := a.signIn("ann", "")
	if timed(v) || len(a.liveSessions()) > 0 {
		t.Error("Tactus follows a visitor who said no")
	}
	v.wantPublishing("303 /challenge")
	v.passChallenge()
	if v.wantPublishing("303 /"); timed(v) {
		t.Error("a passed challenge was taken for consent")
	}

	v.want("303 /", "POST /consent", "agree=yes")
	must.Have(a.engine.Enroll(t.Context(), "ann", people.Session(0, 0, tactus.MinProfile)))(t)
	if export := v.want("200", "GET /sensitive/export", ""); !timed(v) || !strings.Contains(export, `"runs"`) {
		t.Errorf("after consent the page is not timed, or the export is %s", export)
	}
	v.want("303 /", "POST /withdraw", "")
	if _, err := a.engine.Account(t.Context(), "ann"); !errors.Is(err, tactus.ErrNotFound) || timed(v) || len(a.liveSessions()) > 0 {
		t.Errorf("withdrawing left the profile (%v), the collector or a session", err)
	}
}
