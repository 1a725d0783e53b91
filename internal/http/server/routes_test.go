package server_test

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/admin"
	"github.com/tactus-auth/tactus/internal/http/console"
	"github.com/tactus-auth/tactus/internal/http/demo"
	"github.com/tactus-auth/tactus/internal/http/server"
	"github.com/tactus-auth/tactus/internal/lib/must"
	"github.com/tactus-auth/tactus/internal/simulate"
)

// The access to a route, and the statuses that it gives.
type access struct {
	needs    string // a key's scope or a console's role
	stranger int    // with no credential, or with a page's token or a session's ID as one
	mixedUp  int    // with a key and a sign-in, but the wrong name for the session; zero if it takes none
	outage   int    // with everything right, while the store is down
}

var (
	open            = access{"", 200, 0, 200}
	sessions        = access{"sessions", 401, 0, 503}
	oneSession      = access{"sessions", 401, 404, 503}
	accounts        = access{"accounts", 401, 0, 503}
	viewer          = access{"viewer", 303, 0, 503}
	adminOnASession = access{"admin", 303, 404, 503}
	adminOnly       = access{"admin", 303, 0, 503}
)

// routes is written out, so that none can be added or opened up unnoticed.
var routes = map[string]access{
	"POST /v1/sessions":              sessions,
	"GET /v1/sessions":               sessions,
	"GET /v1/sessions/{id}":          oneSession,
	"GET /v1/sessions/{id}/history":  oneSession,
	"DELETE /v1/sessions/{id}":       oneSession,
	"POST /v1/sessions/{id}/checks":  oneSession,
	"POST /v1/sessions/{id}/confirm": oneSession,
	"POST /v1/sessions/{id}/reject":  oneSession,
	"PUT /v1/sessions/{id}/verdict":  oneSession,
	"GET /v1/auth":                   {"sessions", 401, 401, 503},
	"GET /v1/auth/{level}":           {"sessions", 401, 401, 503},
	"/v1/auth/{level}/":              {"sessions", 401, 401, 503},
	"GET /v1/history":                {"history", 401, 0, 503},

	"POST /v1/accounts/{name}/enroll":          accounts,
	"POST /v1/accounts/{name}/verify":          accounts,
	"GET /v1/accounts/{name}":                  accounts,
	"GET /v1/accounts/{name}/export":           {"export", 401, 0, 503},
	"DELETE /v1/accounts/{name}":               accounts,
	"DELETE /v1/accounts/{name}/devices/{id}":  accounts,
	"DELETE /v1/accounts/{name}/browsers/{id}": accounts,
	"POST /v1/accounts/{name}/authorship":      accounts,
	"GET /v1/sessions/{id}/authorship":         {"history", 401, 404, 503},
	"GET /v1/duplicates":                       {"export", 401, 0, 503},
	"POST /v1/identify":                        accounts,

	"POST /v1/events":     {"", 401, 401, 503},
	"POST /v1/presses":    {"", 401, 401, 503},
	"OPTIONS /v1/events":  {"", 204, 0, 204},
	"OPTIONS /v1/presses": {"", 204, 0, 204},

	"GET /metrics": {"metrics", 401, 0, 200},
	"GET /healthz": open,
	"GET /readyz":  {"", 200, 0, 503},

	"GET /openapi.json": open, "GET /openapi.yaml": open, "GET /openapi-3.0.json": open, "GET /openapi-3.0.yaml": open,
	"GET /tactus.js": open, "GET /tactus.mjs": open, "GET /tactus.d.ts": open, "GET /tactus-debug.js": open,
	"GET /tactus-keyboard.mjs": open, "GET /tactus-keyboard.wasm": open,

	"GET /console/console.js": open, "GET /console/console.css": open, "GET /console/icon.svg": open,
	"GET /console/sign-in":                     {"", 200, 0, 503},
	"POST /console/sign-in":                    {"", 403, 0, 503},
	"POST /console/sign-out":                   viewer,
	"GET /console/{$}":                         viewer,
	"GET /console/sessions":                    viewer,
	"GET /console/sessions/{alias}":            {"viewer", 303, 404, 503},
	"GET /console/sessions/{alias}/authorship": {"viewer", 303, 404, 503},
	"GET /console/sessions/{alias}/end":        adminOnASession,
	"POST /console/sessions/{alias}/end":       adminOnASession,
	"GET /console/sessions/{alias}/fraud":      adminOnASession,
	"POST /console/sessions/{alias}/fraud":     adminOnASession,
	"GET /console/audit":                       viewer,
	"GET /console/tuning":                      viewer,
	"GET /console/accuracy":                    viewer,
	"GET /console/oidc/start":                  {"", 404, 0, 503},
	"GET /console/oidc/callback":               {"", 404, 0, 503},
	"GET /console/accounts":                    viewer,
	"GET /console/duplicates":                  adminOnly,
	"GET /console/account":                     viewer,
	"POST /console/account/export":             adminOnly,
	"GET /console/account/erase":               adminOnly,
	"POST /console/account/erase":              adminOnly,
	"GET /console/account/remove-device":       adminOnly,
	"POST /console/account/remove-device":      adminOnly,

	// The demo has a store of its own.
	"GET /demo/{$}": open, "GET /demo/simulation": open, "GET /demo/keyboard": open, "GET /demo/keyboard/simulation": open,
	"GET /demo/demo.js": open, "GET /demo/demo.css": open, "GET /demo/icon.svg": open, "GET /demo/keyboard.js": open,
	"POST /demo/start": open, "POST /demo/sign-in": open, "POST /demo/sign-out": open, "POST /demo/invite-friend": open,
	"POST /demo/write": open, "POST /demo/refresh": open, "POST /demo/hand-over": open, "POST /demo/confirm": open,
	"POST /demo/finish": open, "POST /demo/go-back": open, "POST /demo/erase": open,
	"POST /demo/v1/events": {"", 401, 401, 401},
}

const viewerPassword = "the viewer's password"

const key, password, owner, other = "the backend's key", "the admin's password", "ann-the-owner", "bob-the-other"

// A site is a service with everything turned on, and two accounts with an allowed session each.
type site struct {
	*server.Server
	t              *testing.T
	mounted        []http.Handler
	owners, others tactus.NewSession
	signIn         string
	calls          int
	later          time.Duration
}

func newSite(t *testing.T) *site {
	s, ctx, log, start := &site{t: t}, t.Context(), slog.New(slog.DiscardHandler), time.Now()
	now := func() time.Time { return start.Add(s.later) }
	engine := must.Get(tactus.Open(ctx, tactus.Config{Dir: t.TempDir(), Policy: tactus.Policy{TestMode: true}, Now: now}))
	demonstration := must.Get(demo.Open(ctx, demo.Config{Log: log}))
	t.Cleanup(func() { _, _ = engine.Close(), demonstration.Close() })
	s.Server = must.Get(server.New(server.Config{Engine: engine, APIKey: key, CollectPresses: true, Log: log}))
	s.mounted = []http.Handler{must.Get(console.New(console.Config{Engine: engine, AdminPassword: password, ViewerPassword: viewerPassword, Log: log})), demonstration}
	s.Handle(console.Path, s.mounted[0])
	s.Handle(demo.Path, s.mounted[1])
	for i, name := range []string{owner, other} {
		must.Get(engine.Enroll(ctx, name, simulate.Population{Seed: 1}.Session(i, 0, 300)))
	}
	s.owners, s.others = must.Get(engine.StartSession(ctx, owner, true)), must.Get(engine.StartSession(ctx, other, true))
	s.signIn = s.signInWith(password)
	return s
}

func (s *site) signInWith(password string) string {
	return must.Get(http.ParseSetCookie(s.call("POST /console/sign-in", caller{password: password}).Header().Get("Set-Cookie"))).Value
}

// patterns reads a handler's mux, which has no method that lists them.
func patterns(handler http.Handler) (all []string) {
	index := reflect.ValueOf(handler).Elem().FieldByName("mux").Elem().FieldByName("index")
	lists := []reflect.Value{index.FieldByName("multis")}
	for _, list := range index.FieldByName("segments").Seq2() {
		lists = append(lists, list)
	}
	for _, list := range lists {
		for _, pattern := range list.Seq2() {
			all = append(all, pattern.Elem().FieldByName("str").String())
		}
	}
	return all
}

// A caller is what a request has in each place where a secret belongs.
type caller struct{ key, signIn, password, id, token string }

// call makes a request about the owner that is right in all else.
func (s *site) call(pattern string, c caller) *httptest.ResponseRecorder {
	method, path, hasMethod := strings.Cut(pattern, " ")
	if !hasMethod {
		method, path = http.MethodPost, pattern
	}
	var body string
	switch last := path[strings.LastIndex(path, "/")+1:]; {
	case strings.HasPrefix(path, console.Path):
		body = "name=" + map[bool]string{false: "admin", true: "viewer"}[c.password == viewerPassword] + "&password=" + c.password
		if last != "sign-in" {
			path, body = path+"?device=1&name="+owner, "confirm=erase"
		}
	case last == "events":
		body = fmt.Sprintf(`{"token": %q, "seq": 0, "keys": [[0, 80]]}`, c.token)
	case last == "presses":
		press := `{"key": "e", "x": 0, "y": 0, "hold_ms": 80}`
		body = fmt.Sprintf(`{"token": %q, "presses": [%s]}`, c.token, strings.Repeat(press+",", 199)+press)
	case last == "sessions":
		body = fmt.Sprintf(`{"account": %q}`, owner)
	case last == "checks":
		body = `{"level": "low"}`
	case last == "verdict":
		body = `{"verdict": "mismatch"}`
	default:
		var keys [][2]float64
		for _, k := range (simulate.Population{Seed: 1}).Session(0, 1, 100).Segments[0] {
			keys = append(keys, [2]float64{k.Press, k.Release})
		}
		body = fmt.Sprintf(`{"keys": %s}`, must.Get(json.Marshal(keys)))
	}
	path = strings.NewReplacer("{$}", "", "{level}", "low", "{name}", owner, "devices/{id}", "devices/1", "browsers/{id}", "browsers/1", "{id}", c.id, "{alias}", c.id).Replace(path)
	r, w := httptest.NewRequest(method, path, strings.NewReader(body)), httptest.NewRecorder()
	s.calls++
	r.RemoteAddr = fmt.Sprintf("192.0.2.%d:1", s.calls%256) // failures are limited by address
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	r.Header.Set("X-Tactus-Account", owner)
	r.Header.Set("Cookie", fmt.Sprintf("tactus_session=%s; tactus_console=%s; tactus_demo=%s", c.id, c.signIn, c.signIn))
	if c.key != "" {
		r.Header.Set("Authorization", "Bearer "+c.key)
	}
	s.ServeHTTP(w, r)
	return w
}

// state is all that the engine knows of some accounts.
func (s *site) state(accounts ...string) string {
	ctx, e := s.t.Context(), s.Engine
	all := []any{must.Get(admin.Of(e).Store.Keys(ctx)), must.Get(admin.Of(e).Accounts.Search.Find(ctx, "", "", 10)), must.Get(admin.Of(e).CountSessions(ctx, e.Now())), must.Get(admin.Of(e).ConsoleIdentity(ctx, s.signIn))}
	for _, session := range must.Get(e.Sessions(ctx, "", 10)).Sessions {
		if slices.Contains(accounts, session.Account) {
			all = append(all, session, must.Get(e.Export(ctx, session.Account)))
		}
	}
	return string(must.Get(json.Marshal(all)))
}

func (s *site) expect(pattern, who string, c caller, status int) {
	s.t.Helper()
	w := s.call(pattern, c)
	answer := fmt.Sprint(w.Header(), w.Body)
	if w.Code != status || status == http.StatusServiceUnavailable && w.Header().Get("Retry-After") == "" {
		s.t.Errorf("%s, %s: got %d, want %d: %.400s", pattern, who, w.Code, status, answer)
	}
	if strings.HasPrefix(w.Header().Get("Location"), console.Path+"sign-in?") {
		return // It repeats the address that was asked for.
	}
	for _, secret := range []string{owner, other, s.owners.ID, s.owners.Token, s.others.ID, s.others.Token, key, password, s.signIn} {
		if strings.Contains(answer, secret) {
			s.t.Errorf("%s, %s: the answer holds %q", pattern, who, secret)
		}
	}
}

func TestEveryRoute(t *testing.T) {
	s := newSite(t)
	served := slices.Concat(patterns(s.Server), patterns(s.mounted[0]), patterns(s.mounted[1]))
	served = slices.DeleteFunc(served, func(p string) bool { return p == console.Path || p == demo.Path })
	var api struct {
		Paths map[string]map[string]struct{ Responses map[string]any }
	}
	if err := json.Unmarshal(s.call("GET /openapi.json", caller{}).Body.Bytes(), &api); err != nil || len(api.Paths) == 0 {
		t.Fatalf("described nothing: %v", err)
	}
	for path, operations := range api.Paths {
		for method, operation := range operations {
			pattern := strings.ToUpper(method) + " " + path
			if !slices.Contains(served, pattern) || (operation.Responses["503"] != nil) != (routes[pattern].outage == 503) {
				t.Errorf("%s is described, but not as it is served", pattern)
			}
		}
	}
	for _, pattern := range served {
		if _, listed := routes[pattern]; !listed {
			t.Errorf("%s is missing from the table", pattern)
		}
	}

	listed, before := slices.Sorted(maps.Keys(routes)), s.state(owner, other)
	for _, pattern := range listed {
		if !slices.Contains(served, pattern) {
			t.Errorf("%s is not served", pattern)
		}
		want := routes[pattern]
		for who, secret := range map[string]string{
			"with nothing": "", "with the page's token": s.owners.Token, "with another page's token": s.others.Token,
			"with the session's ID": s.owners.ID, "with another session's ID": s.others.ID,
		} {
			s.expect(pattern, who, caller{key: secret, signIn: secret, password: secret, id: s.owners.ID}, want.stranger)
		}
		if want.mixedUp != 0 {
			for _, session := range []tactus.NewSession{s.owners, s.others} {
				s.expect(pattern, "with a token and an ID swapped", caller{key: key, signIn: s.signIn, id: session.Token, token: session.ID}, want.mixedUp)
			}
		}
		if s.state(owner, other) != before {
			t.Fatalf("%s changed something", pattern)
		}
	}

	// Another session's real names lead to that session alone.
	before, others := s.state(owner), caller{key: key, id: s.others.ID, token: s.others.Token}
	for pattern, status := range map[string]int{"GET /v1/auth": 401, "POST /v1/events": 204, "POST /v1/presses": 204, "POST /demo/v1/events": 401} {
		s.expect(pattern, "as another session", others, status)
	}
	if s.state(owner) != before {
		t.Error("another session changed the owner's")
	}

	right := caller{key, s.signIn, password, s.owners.ID, s.owners.Token}
	s.expect("GET /v1/auth", "as the owner", right, 204)
	if err := s.Engine.Close(); err != nil {
		t.Fatal(err)
	}
	s.later = 5 * time.Second
	for s.call("GET /readyz", right).Code == http.StatusOK && s.calls < 5000 {
		time.Sleep(10 * time.Millisecond) // a recent write still vouches for the store
	}
	for _, pattern := range listed {
		s.expect(pattern, "in an outage", right, routes[pattern].outage)
	}
}

func TestEveryRouteAgainstEveryScopeAndRole(t *testing.T) {
	s := newSite(t)
	for _, pattern := range slices.Sorted(maps.Keys(routes)) {
		want := routes[pattern]
		if want.needs == "" {
			continue
		}
		// No such session exists, so a call that is let in has little to spoil for the next.
		try := func(holds string, c caller) {
			w, sameKind := s.call(pattern, c), strings.Contains(pattern, console.Path) == (c.signIn != "")
			refused := w.Code == http.StatusForbidden || strings.HasPrefix(w.Header().Get("Location"), console.Path+"sign-in?")
			switch mayEnter := holds == want.needs || holds == "admin" && want.needs == "viewer"; {
			case !sameKind && w.Code != want.stranger, sameKind && !mayEnter && w.Code != http.StatusForbidden:
				t.Errorf("%s is not refused to %s: %d %.200s", pattern, holds, w.Code, w.Body)
			case mayEnter && (refused || w.Code >= 500 || w.Header().Get("WWW-Authenticate") != ""):
				t.Errorf("%s is refused to %s: %d %.200s", pattern, holds, w.Code, w.Body)
			}
		}
		for _, scope := range admin.AllScopes {
			_, secret, err := admin.Of(s.Engine).CreateAPIKey(t.Context(), "", scope)
			must.Succeed(t, err)
			try(string(scope), caller{key: secret, id: "none"})
		}
		try("viewer", caller{signIn: s.signInWith(viewerPassword), id: "none"})
		try("admin", caller{signIn: s.signInWith(password), id: "none"})
	}
}
