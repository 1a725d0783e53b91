package console

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/admin"
	"github.com/tactus-auth/tactus/internal/http/server"
	"github.com/tactus-auth/tactus/internal/lib/must"
	"github.com/tactus-auth/tactus/internal/simulate"
	"github.com/tactus-auth/tactus/internal/store"
)

// hostile is an account's name that is markup, a query and a path all at once.
const hostile = `../<img src=x onerror="alert(1)">&name=b #é+%2F`

var (
	passwords = map[Role]string{Admin: "the admin's password", Viewer: "the viewer's password"}
	people    = simulate.Population{Seed: 1}
	named     = "?name=" + url.QueryEscape(hostile)
)

// A site is a console mounted on a service with one account and one session.
type site struct {
	*server.Server
	tb      testing.TB
	key     string
	session tactus.NewSession
	device  int
	ahead   atomic.Int64 // of the engine's clock
	paused  atomic.Bool  // makes the server hang, for a browser
}

func newSite(tb testing.TB) *site {
	s, ctx, noon := &site{tb: tb}, tb.Context(), time.Date(2030, 1, 15, 12, 0, 0, 0, time.UTC)
	engine := must.Get(tactus.Open(ctx, tactus.Config{Dir: tb.TempDir(), Now: func() time.Time { return noon.Add(time.Duration(s.ahead.Load())) }}))
	tb.Cleanup(func() { _ = engine.Close() })
	s.Server = must.Get(server.New(server.Config{Engine: engine}))
	s.Handle(Path, must.Get(New(Config{Engine: engine, AdminPassword: passwords[Admin], ViewerPassword: passwords[Viewer], Log: slog.New(slog.DiscardHandler)})))
	var err error
	if _, s.key, err = admin.Of(engine).CreateAPIKey(ctx, "test"); err != nil {
		tb.Fatal(err)
	}
	s.device = must.Get(engine.Enroll(ctx, hostile, people.Session(0, 0, 600))).Device
	s.session = must.Get(engine.StartSession(ctx, hostile, false))
	return s
}

// types adds a subject's typing to the session.
func (s *site) types(subject, keystrokes int) {
	batch := tactus.Batch{Stream: fmt.Sprint(subject), Keys: people.Session(subject, 1, keystrokes).Segments[0]}
	if err := s.Engine.AddBatch(s.tb.Context(), s.session.Token, batch); err != nil {
		s.tb.Fatal(err)
	}
}

// send makes a call such as "GET /console/", with a form and pairs of headers.
func (s *site) send(call, form string, headers ...string) *httptest.ResponseRecorder {
	method, target, _ := strings.Cut(call, " ")
	r, w := httptest.NewRequest(method, target, strings.NewReader(form)), httptest.NewRecorder()
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	s.ServeHTTP(w, r)
	return w
}

func (s *site) try(role Role, password string, headers ...string) *httptest.ResponseRecorder {
	return s.send("POST /console/sign-in", url.Values{"name": {string(role)}, "password": {password}}.Encode(), headers...)
}

// as returns the header of a new sign-in.
func (s *site) as(role Role) []string {
	cookie := must.Get(http.ParseSetCookie(s.try(role, passwords[role]).Header().Get("Set-Cookie")))
	return []string{"Cookie", cookieName + "=" + cookie.Value}
}

func (s *site) page(path string, texts ...string) string {
	s.tb.Helper()
	w := s.send("GET "+path, "", s.as(Viewer)...)
	for _, text := range texts {
		if !strings.Contains(html.UnescapeString(w.Body.String()), text) {
			s.tb.Errorf("%s lacks %q: %d %s", path, text, w.Code, w.Body)
		}
	}
	return w.Body.String()
}

const nextLink = `rel="next" href="`

func links(page, prefix string) (found []string) {
	for _, match := range regexp.MustCompile(regexp.QuoteMeta(prefix)+`[^"]*`).FindAllString(page, -1) {
		found = append(found, html.UnescapeString(strings.TrimPrefix(match, nextLink)))
	}
	return found
}

func TestEveryRouteChecksItsCaller(t *testing.T) {
	// Written out, so that a route cannot be added or opened up unnoticed.
	statuses := map[string]struct{ viewer, admin int }{
		"POST /console/sign-out":                   {303, 303},
		"GET /console/{$}":                         {200, 200},
		"GET /console/sessions":                    {200, 200},
		"GET /console/sessions/{alias}":            {200, 200},
		"GET /console/tuning":                      {200, 200},
		"GET /console/accuracy":                    {200, 200},
		"GET /console/sessions/{alias}/authorship": {200, 200},
		"GET /console/sessions/{alias}/end":        {403, 200},
		"POST /console/sessions/{alias}/end":       {403, 303},
		"GET /console/sessions/{alias}/fraud":      {403, 200},
		"POST /console/sessions/{alias}/fraud":     {403, 303},
		"GET /console/audit":                       {200, 200},
		"GET /console/accounts":                    {200, 200},
		"GET /console/duplicates":                  {403, 200},
		"GET /console/account":                     {200, 200},
		"POST /console/account/export":             {403, 200},
		"GET /console/account/erase":               {403, 200},
		"POST /console/account/erase":              {403, 200},
		"GET /console/account/remove-device":       {403, 200},
		"POST /console/account/remove-device":      {403, 303},
	}
	for _, route := range new(console).routes() {
		if route.needs == anyone {
			continue
		}
		t.Run(route.pattern, func(t *testing.T) {
			s := newSite(t)
			session := links(s.page(allSessions), "/console/sessions/")[0]
			call := strings.NewReplacer("{$}", "", "/console/sessions/{alias}", session).Replace(route.pattern) + fmt.Sprint(named, "&device=", s.device)
			expect := func(who string, status int, headers ...string) *httptest.ResponseRecorder {
				w := s.send(call, "confirm=erase", headers...)
				page, h := w.Body.String(), w.Header()
				if w.Code != status || strings.Contains(page, s.session.ID) || strings.Contains(page, "<img") {
					t.Errorf("%s got %d, want %d: %s", who, w.Code, status, page)
				}
				if h.Get("Cache-Control") != "no-store" || !strings.Contains(h.Get("Content-Security-Policy"), "frame-ancestors 'none'") {
					t.Errorf("%s got the headers %v", who, h)
				}
				return w
			}
			for who, secret := range map[string]string{"nobody": "", "a backend": s.key, "a page": s.session.Token, "a session": s.session.ID} {
				w := expect(who, http.StatusSeeOther, "Authorization", "Bearer "+secret, "Cookie", cookieName+"="+secret)
				if !strings.HasPrefix(w.Header().Get("Location"), "/console/sign-in?") {
					t.Errorf("%s was sent to %s", who, w.Header().Get("Location"))
				}
			}
			expect("the viewer", statuses[route.pattern].viewer, s.as(Viewer)...)
			if strings.HasPrefix(call, http.MethodPost) {
				expect("another origin's form", http.StatusForbidden, append(s.as(Admin), "Sec-Fetch-Site", "same-site")...)
				expect("an old browser's form", http.StatusForbidden, append(s.as(Admin), "Origin", "https://other.example")...)
			}
			if account, err := s.Engine.Account(t.Context(), hostile); err != nil || len(account.Devices) != 1 {
				t.Fatalf("the account was harmed: %+v, %v", account, err)
			}
			expect("the admin", statuses[route.pattern].admin, s.as(Admin)...)
		})
	}
}

func TestSigningIn(t *testing.T) {
	s := newSite(t)
	cookie := must.Get(http.ParseSetCookie(s.try(Admin, passwords[Admin], "Origin", "https://example.com").Header().Get("Set-Cookie")))
	if !cookie.HttpOnly || !cookie.Secure || cookie.SameSite != http.SameSiteLaxMode || cookie.Path != Path || cookie.MaxAge != 8*60*60 {
		t.Errorf("got the cookie %v", cookie)
	}
	expect := func(what string, w *httptest.ResponseRecorder, status int) {
		t.Helper()
		if w.Code != status {
			t.Errorf("%s got %d, want %d", what, w.Code, status)
		}
	}
	leaver, stayer := s.as(Admin), s.as(Admin)
	s.send("POST /console/sign-out", "", leaver...)
	expect("a cookie that signed out", s.send("GET /console/", "", leaver...), 303)
	expect("the API, with the console's cookie", s.send("GET /v1/sessions", "", stayer...), 401)
	expect("the API, with the console's password", s.send("GET /v1/sessions", "", "Authorization", "Bearer "+passwords[Admin]), 401)

	for _, wrong := range []string{"", s.key, s.session.Token, passwords[Viewer], strings.Repeat("x", 2*maxFormBytes)} {
		expect("a wrong password", s.try(Admin, wrong), 403)
		expect("no name", s.try(anyone, wrong), 403)
	}
	expect("the right password, after many wrong", s.try(Admin, passwords[Admin]), 429)
	expect("an earlier sign-in", s.send("GET /console/", "", stayer...), 200)
	s.ahead.Add(int64(guessInterval))
	expect("the right password, later", s.try(Admin, passwords[Admin]), 303)
	s.ahead.Add(int64(signInLifetime))
	expect("an expired sign-in", s.send("GET /console/", "", stayer...), 303)
}

func TestSigningInLeadsToThePageThatWasAskedFor(t *testing.T) {
	s := newSite(t)
	asked := must.Get(s.send("GET /console/account"+named, "").Result().Location()).Query().Get("next")
	for next, want := range map[string]string{
		asked: Path + "account" + named, "": Path,
		"https://other.example": Path, "../../\\other.example": Path, "//other.example": Path, "..": Path,
	} {
		form := url.Values{"name": {"admin"}, "password": {passwords[Admin]}, "next": {next}}
		if got := s.send("POST /console/sign-in", form.Encode()).Header().Get("Location"); got != want {
			t.Errorf("%q leads to %q, want %q", next, got, want)
		}
	}
}

func TestAGuesserHoldsUpNobodyElse(t *testing.T) {
	s := newSite(t)
	tokenOf := func(role Role) string { return s.try(role, passwords[role]).Result().Cookies()[1].Value }
	admins, viewers := tokenOf(Admin), tokenOf(Viewer)
	guess := func(headers ...string) {
		for range guessBurst {
			s.try(Admin, "wrong", headers...)
		}
	}
	expect := func(who, token string, status int) {
		t.Helper()
		if got := s.try(Admin, passwords[Admin], "Cookie", browserTokenCookie(Admin)+"="+token).Code; got != status {
			t.Errorf("%s got %d, want %d", who, got, status)
		}
	}
	guess()
	expect("a new browser at the guesser's address", "", 429)
	expect("the viewer's browser", viewers, 429)
	expect("the admin's browser", admins, 303)
	guess("Cookie", browserTokenCookie(Admin)+"="+admins)
	expect("a guesser at the admin's browser", admins, 429)

	limits, used := newGuessLimits(), map[any]bool{}
	for i := range 10_000 {
		used[limits.of(&http.Request{RemoteAddr: fmt.Sprintf("10.0.%d.%d:1", i/256, i%256)}, Admin, "token")] = true
	}
	if len(used) != len(limits.byAddress) {
		t.Errorf("many addresses used %d limiters, want %d", len(used), len(limits.byAddress))
	}
}

func TestNamesThatAreNotUTF8AreRefused(t *testing.T) {
	s := newSite(t)
	for call, form := range map[string]string{
		"GET /console/account?name=m%FCller":       "",
		"GET /console/account/erase?name=m%FCller": "",
		"GET /console/accounts?search=%FC":         "",
		"POST /console/account/erase":              "name=m%FCller&confirm=erase",
	} {
		if w := s.send(call, form, s.as(Admin)...); w.Code != http.StatusUnprocessableEntity {
			t.Errorf("%s got %d", call, w.Code)
		}
	}
}

func TestPasswords(t *testing.T) {
	engine := newSite(t).Engine
	for _, cfg := range []Config{{AdminPassword: "short"}, {ViewerPassword: "short"}, {AdminPassword: passwords[Admin], ViewerPassword: passwords[Admin]}} {
		cfg.Engine = engine
		if _, err := New(cfg); err == nil {
			t.Errorf("accepted %+v", cfg)
		}
	}
	with := func(cfg Config) *site {
		s := &site{Server: must.Get(server.New(server.Config{Engine: engine}))}
		cfg.Engine, cfg.Log = engine, slog.New(slog.DiscardHandler)
		s.Handle(Path, must.Get(New(cfg)))
		return s
	}
	for _, route := range new(console).routes() {
		w := with(Config{}).send(strings.TrimSuffix(route.pattern, "{$}"), "")
		if w.Code != http.StatusNotFound || !strings.Contains(w.Body.String(), "TACTUS_CONSOLE_ADMIN_PASSWORD") {
			t.Errorf("without passwords, %s got %d", route.pattern, w.Code)
		}
	}
	if w := with(Config{ViewerPassword: passwords[Viewer], Demo: true}).try(Admin, ""); w.Code != http.StatusForbidden || !strings.Contains(w.Body.String(), "Demo data") {
		t.Errorf("an admin without a password got %d %s", w.Code, w.Body)
	}
}

func TestWatching(t *testing.T) {
	s, ctx := newSite(t), t.Context()
	s.types(0, 200)
	s.types(1, 300)
	session := links(s.page("/console/sessions", hostile, "Mismatch"), "/console/sessions/")[0]
	page := s.page(session, "Mismatch", "The rhythm is unlike the owner's.", "500 keystrokes")
	s.page(links(page, "/console/account?")[0], hostile, "Physical keyboard", "600")
	s.page("/console/", "0.0%", "0 of 1 started") // looking is not a challenge
	s.page("/console/sessions/"+s.session.ID, "No such session")
	s.page("/console/sessions?cursor=x", "the cursor is not one")

	must.Get(s.Engine.CheckSession(ctx, s.session.ID, 0))
	s.ahead.Add(int64(48 * time.Hour))
	for range 3 {
		must.Get(s.Engine.StartSession(ctx, "bob", true))
	}
	s.page("/console/", "0 of 3 started", "25.0%", ">15 Jan</th>", "100.0%")
	s.page(session, "Expired", "Mismatch", "500 keystrokes")
}

func TestPaging(t *testing.T) {
	s := newSite(t)
	const more = 2*pageSize + 5
	for i := range more {
		must.Get(s.Engine.Enroll(t.Context(), fmt.Sprint("A&B ", i), people.Session(0, 0, 20)))
		must.Get(s.Engine.StartSession(t.Context(), fmt.Sprint("A&B ", i), false))
	}
	for _, list := range []struct {
		path, item string
		want       int
	}{
		{allSessions, "/console/sessions/", more + 1},
		{"/console/accounts", "/console/account?", more + 1},
		{"/console/accounts?search=a%26b", "/console/account?", more},
		{"/console/accounts?search=b+10", "/console/account?", 6},
	} {
		seen := map[string]bool{}
		for path := list.path; path != ""; {
			page := s.page(path)
			for _, item := range links(page, list.item) {
				seen[item] = true
			}
			path = cmp.Or(links(page, nextLink)...)
		}
		if len(seen) != list.want {
			t.Errorf("%s led to %d, want %d", list.path, len(seen), list.want)
		}
	}
}

func TestTheAdminsActions(t *testing.T) {
	s, ctx := newSite(t), t.Context()
	asAdmin := s.as(Admin)
	var export tactus.Export
	w := s.send("POST /console/account/export"+named, "", asAdmin...)
	if err := json.Unmarshal(w.Body.Bytes(), &export); err != nil || export.Name != hostile || len(export.Devices[0].Runs) == 0 {
		t.Errorf("exported %s, %v", w.Body, err)
	}
	for range 2 { // a double click
		w := s.send(fmt.Sprint("POST /console/account/remove-device", named, "&device=", s.device), "", asAdmin...)
		if w.Code != http.StatusSeeOther || len(must.Get(s.Engine.Account(ctx, hostile)).Devices) != 0 {
			t.Errorf("removing the device got %d", w.Code)
		}
	}
	if w := s.send("POST /console/account/erase"+named, "confirm=no", asAdmin...); w.Code != http.StatusUnprocessableEntity {
		t.Errorf("an unconfirmed erasure got %d", w.Code)
	}
	s.page("/console/accounts", hostile)

	must.Get(s.Engine.StartSession(ctx, "never enrolled", false))
	s.page("/console/account?name=never+enrolled", "has no profile")
	for _, query := range []string{named, named, "?name=never+enrolled"} {
		if w := s.send("POST /console/account/erase"+query, "confirm=erase", asAdmin...); w.Code != http.StatusOK {
			t.Errorf("erasing %s got %d", query, w.Code)
		}
	}
	if _, err := s.Engine.Account(ctx, hostile); !errors.Is(err, tactus.ErrNotFound) {
		t.Errorf("the account gives %v", err)
	}
	logged := map[store.Action]bool{}
	for entry, err := range admin.Of(s.Engine).Store.Log(ctx, store.LogQuery{}) {
		if err == nil && entry.Actor == "console admin" {
			logged[entry.Action] = true
		}
	}
	if !logged["export"] || !logged["remove_device"] || !logged["erase"] {
		t.Errorf("the audit log has only %v", logged)
	}
	s.page("/console/accounts", "No account has a profile")
	s.page(allSessions, "no such sessions")
}

func BenchmarkAccountsPageOf100000(b *testing.B) {
	s, typing := newSite(b), people.Session(0, 0, 20)
	samples := make([]tactus.Sample, 100_000)
	for i := range samples {
		samples[i] = tactus.Sample{Account: fmt.Sprintf("user%d@shop.example", i), Typing: typing}
	}
	must.Get(s.Engine.EnrollAll(b.Context(), samples))
	start := time.Now()
	s.page("/console/accounts", "100,001")
	first, viewer := time.Since(start), s.as(Viewer)
	for b.Loop() {
		s.send("GET /console/accounts?search=99", "", viewer...)
	}
	b.ReportMetric(first.Seconds(), "s/first-page")
}
