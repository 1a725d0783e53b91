package server

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/client"
	"github.com/tactus-auth/tactus/internal/admin"
	"github.com/tactus-auth/tactus/internal/lib/must"
	"github.com/tactus-auth/tactus/internal/simulate"
	"github.com/tactus-auth/tactus/timeline"
)

const testKey = "the-test-key"

// A service is a server on loopback, and a client of it.
type service struct {
	*client.Client
	t      *testing.T
	server *Server
	url    string
	log    logBuffer
}

// A logBuffer may be read while the server writes to it.
type logBuffer struct {
	mu   sync.Mutex
	text strings.Builder
}

func (l *logBuffer) Write(line []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(line)
}

func (l *logBuffer) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}

func newService(t *testing.T, policy tactus.Policy) *service {
	return serviceOf(t, tactus.Config{Dir: t.TempDir(), Policy: policy})
}

func serviceOf(t *testing.T, cfg tactus.Config) *service {
	engine := must.Have(tactus.Open(t.Context(), cfg))(t)
	s := &service{t: t}
	s.server = must.Have(New(Config{
		Engine: engine, APIKey: testKey, Origins: []string{"https://Shop.example:443/"},
		Log: slog.New(slog.NewTextHandler(&s.log, &slog.HandlerOptions{Level: slog.LevelDebug})),
	}))(t)
	listening := httptest.NewServer(s.server)
	t.Cleanup(func() {
		listening.Close()
		must.Succeed(t, engine.Close())
	})
	s.url, s.Client = listening.URL, client.New(listening.URL, testKey)
	s.Patience = 0
	return s
}

func statusOf(err error) int {
	if refusal, refused := errors.AsType[*client.Error](err); refused {
		return refusal.Status
	}
	return 0
}

// want makes a request, with headers as pairs of name and value, and checks its
// status. An error must be a problem document.
func (s *service) want(status int, call, body string, headers ...string) (string, http.Header) {
	s.t.Helper()
	method, path, _ := strings.Cut(call, " ")
	request := must.Have(http.NewRequestWithContext(s.t.Context(), method, s.url+path, strings.NewReader(body)))(s.t)
	for pair := range slices.Chunk(headers, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	response := must.Have(s.HTTP.Do(request))(s.t)
	answer := must.Have(io.ReadAll(response.Body))(s.t)
	must.Succeed(s.t, response.Body.Close())
	var problem client.Error
	if response.StatusCode != status || status >= 400 &&
		(response.Header.Get("Content-Type") != "application/problem+json" || json.Unmarshal(answer, &problem) != nil || problem.Status != status) {
		s.t.Errorf("%s %.80s: got %d %s, want %d", call, body, response.StatusCode, answer, status)
	}
	if (status == 429 || status == 503) && response.Header.Get("Retry-After") == "" {
		s.t.Errorf("%s: got no Retry-After", call)
	}
	return string(answer), response.Header
}

var withKey = []string{"Authorization", "Bearer " + testKey}

func pairs(keys []timeline.Keystroke) (all []client.Keystroke) {
	for _, k := range keys {
		all = append(all, client.Keystroke{k.Press, k.Release})
	}
	return all
}

func simulated(day, keystrokes int) []client.Keystroke {
	return pairs(simulate.Population{Seed: 3}.Session(0, day, keystrokes).Segments[0])
}

func TestSessionCalls(t *testing.T) {
	s, ctx := newService(t, tactus.Policy{}), t.Context()
	session := must.Have(s.StartSession(ctx, "ann", false))(t)
	batch := client.Batch{Token: session.Token, Keys: simulated(0, 250)}
	must.Succeed(t, errors.Join(s.AddBatch(ctx, batch), s.AddBatch(ctx, batch)))
	for _, step := range []struct {
		call   func(context.Context, string) (client.Session, error)
		fresh  time.Duration
		action client.Action
	}{{nil, 0, client.Challenge}, {s.ConfirmSession, time.Minute, client.Allow}, {nil, time.Nanosecond, client.Challenge}, {s.RejectSession, 0, client.Challenge}} {
		if step.call != nil {
			must.Have(step.call(ctx, session.ID))(t)
		}
		if got := must.Have(s.CheckSession(ctx, session.ID, step.fresh))(t); got.Action != step.action || got.Keystrokes != 250 || got.Account != "ann" {
			t.Errorf("got %+v, want %s", got, step.action)
		}
	}
	if list, _ := s.want(200, "GET /v1/sessions", "", withKey...); !strings.Contains(list, session.ID) {
		t.Errorf("listed %s", list)
	}
	if history, _ := s.want(200, "GET /v1/sessions/"+session.ID+"/history", "", withKey...); strings.Count(history, `"time"`) != 10 {
		t.Errorf("got history %s", history)
	}
	s.want(422, "GET /v1/sessions/"+session.ID+"?fresh=soon", "", withKey...)
	s.want(404, "PUT /v1/sessions/"+session.ID+"/verdict", `{"verdict": "match"}`, withKey...)
	s.want(401, "GET /v1/sessions/"+session.ID, "", "Authorization", "Bearer "+session.Token)
	must.Succeed(t, s.EndSession(ctx, session.ID))
	if _, err := s.CheckSession(ctx, session.ID, 0); statusOf(err) != 404 || statusOf(s.AddBatch(ctx, batch)) != 401 {
		t.Errorf("an ended session gives %v", err)
	}
}

func TestBadBatchesGetClearAnswersAndHarmNothing(t *testing.T) {
	s := newService(t, tactus.Policy{})
	session := must.Have(s.StartSession(t.Context(), "ann", false))(t)
	body := func(fields string) string { return fmt.Sprintf(`{"token": %q, %s}`, session.Token, fields) }
	s.want(204, "POST /v1/events", body(`"seq": 5, "keys": [[1, 50], [90, 80], [100, 150.5]]`), "Content-Type", "text/plain")
	for _, c := range []struct {
		status      int
		body, cause string
	}{
		{409, body(`"seq": 5, "keys": [[7777, 7788]]`), "already used"},
		{400, body(`"seq": 0, "keys": [[7777, NaN]]`), "not JSON"},
		{400, "", "not JSON"},
		{422, "[7777]", "object"},
		{422, body(`"keys": [[7777, 7788]]`), "seq is missing"},
		{422, body(`"seq": -1, "keys": []`), "seq must be"},
		{422, body(`"seq": 7777.5, "keys": []`), "seq must be"},
		{422, body(`"seq": 0`), "keys is missing"},
		{422, body(`"seq": 0, "keys": "7777"`), "keys must be"},
		{422, body(`"seq": 0, "keys": [[1, 2], [7777]]`), "keys[1]"},
		{422, body(`"seq": 0, "keys": [[7777, null]]`), "keys[0]"},
		{422, body(`"seq": 0, "keys": [[7777, 7788, 65]]`), "keys[0]"},
		{422, body(`"seq": 0, "keys": [[7777e999, 1]]`), "keys[0]"},
		{422, body(`"seq": 0, "keys": [], "timer_step": -1`), "timer_step"},
		{422, body(`"seq": 0, "keys": [], "stream": "` + strings.Repeat("7", 200) + `"`), "stream"},
		{413, body(`"seq": 0, "keys": [` + strings.Repeat("[1,2],", 5000) + `[1,2]]`), "smaller"},
		{413, body(`"seq": 0, "keys": []` + strings.Repeat(" ", maxPageBytes)), "smaller"},
		{401, `{"seq": 0, "keys": []}`, "token"},
	} {
		answer, _ := s.want(c.status, "POST /v1/events", c.body)
		if !strings.Contains(answer, c.cause) || strings.Contains(answer, "7777") || strings.Contains(answer, session.Token) {
			t.Errorf("%.80s: got %s, want %q and nothing of the request", c.body, answer, c.cause)
		}
	}
	for _, sample := range []string{`{"keys": [[7777]]}`, `{"keys": [[7777, 7788]], "extra": 1}`, `{"keys": [[7777, null]]}`, `{"keys": null}`} {
		if answer, _ := s.want(422, "POST /v1/accounts/ann/enroll", sample, withKey...); strings.Contains(answer, "7777") {
			t.Errorf("got %s", answer)
		}
	}
	s.want(204, "POST /v1/events", body(`"seq": 0, "keys": [[-90, -40]]`))
	if got := must.Have(s.CheckSession(t.Context(), session.ID, 0))(t); got.Keystrokes != 3 {
		t.Errorf("the session has %d keystrokes, want 3", got.Keystrokes)
	}
}

func FuzzKeys(f *testing.F) {
	for _, seed := range []string{`[]`, "[ [1 ,\n2.5e1] , [-0,3]]", `[[1,2],[3]]`, `[[[1,2]]]`, `[["1,2]"]]`, `[1,2]`, `[[1,2],null]`, `[[]]`, `[{"a":[1,2]}]`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var got Keys
		var want [][]*float64
		gotErr, wantErr := json.Unmarshal(data, &got), json.Unmarshal(data, &want)
		valid := wantErr == nil && want != nil && !slices.ContainsFunc(want, func(p []*float64) bool { return len(p) != 2 || slices.Contains(p, nil) })
		same := func(k timeline.Keystroke, p []*float64) bool { return k.Press == *p[0] && k.Release == *p[1] }
		if valid != (gotErr == nil) || valid && !slices.EqualFunc(got, want, same) {
			t.Errorf("got %v, %v", got, gotErr)
		}
	})
}

func TestOrigins(t *testing.T) {
	s := newService(t, tactus.Policy{})
	body := fmt.Sprintf(`{"token": %q, "seq": 0, "keys": []}`, must.Have(s.StartSession(t.Context(), "ann", false))(t).Token)
	for origin, status := range map[string]int{"https://shop.example": 204, s.url: 204, "http://shop.example": 403, "https://shop.example.evil.test": 403, "null": 403} {
		for _, method := range []string{"POST", "OPTIONS"} {
			_, headers := s.want(status, method+" /v1/events", body, "Origin", origin)
			if allowed := headers.Get("Access-Control-Allow-Origin") == origin && headers.Get("Access-Control-Expose-Headers") == "Retry-After"; allowed != (status == 204) {
				t.Errorf("%s from %s got %v", method, origin, headers)
			}
		}
	}
	s.want(204, "POST /v1/events", body, "Origin", "https://behind.proxy.example", "Sec-Fetch-Site", "same-origin")
	for _, origin := range []string{"*", "null", "shop.example", "https://shop.example/cart", "https://*.example"} {
		if _, err := parseOrigins([]string{origin}); err == nil {
			t.Errorf("%s passes for an origin", origin)
		}
	}
}

func TestAuthForProxies(t *testing.T) {
	s := newService(t, tactus.Policy{TestMode: true, DenyMismatch: true})
	session := must.Have(s.StartSession(t.Context(), "zoë", true))(t)
	auth := func(status int, query, key, account, id string) {
		t.Helper()
		s.want(status, "GET /v1/auth"+query, "", "Authorization", "Bearer "+key, "X-Tactus-Account", account, "Cookie", `odd"; a=b; tactus_session=`+id)
	}
	auth(204, "", testKey, "zoë", session.ID)
	auth(401, "?fresh=0", testKey, "zoë", session.ID)
	auth(401, "", "wrong", "zoë", session.ID)
	auth(401, "", testKey, "ann", session.ID)
	auth(401, "", testKey, "", session.ID)
	auth(401, "", testKey, "zoë", session.Token)
	for verdict, status := range map[client.Verdict]int{client.Match: 204, client.Uncertain: 401, client.Mismatch: 403} {
		must.Have(s.ForceVerdict(t.Context(), session.ID, verdict))(t)
		auth(status, "", testKey, "zoë", session.ID)
	}

	s = newService(t, tactus.Policy{Observe: true})
	auth(204, "", testKey, "ann", "")
	auth(401, "", "wrong", "ann", "")
}

func TestAccountCallsTakeAnyName(t *testing.T) {
	s, ctx := newService(t, tactus.Policy{}), t.Context()
	for _, name := range []string{"a/b", "a/export", ".", "..", "../x", "//", "a//b/", "zoë 李+%2F?#@x.example"} {
		if got := must.Have(s.Enroll(ctx, name, simulated(0, 300)))(t); got.Account != name || !got.Ready {
			t.Errorf("enrolled %+v", got)
		}
		if got := must.Have(s.Verify(ctx, name, simulated(0, 300)))(t); got.Verdict == client.Match || !slices.Contains(got.Reasons, "replay") {
			t.Errorf("a replay gives %+v", got)
		}
		_, err := s.Enroll(ctx, name, simulated(0, 300))
		if refusal, _ := errors.AsType[*client.Error](err); refusal == nil || !slices.Equal(refusal.Reasons, []string{"replay"}) {
			t.Errorf("enrolling a replay gives %v", err)
		}
		if got := must.Have(s.Identify(ctx, simulated(1, 300), 3))(t); len(got.Candidates) != 1 || got.Candidates[0].Account != name {
			t.Errorf("identified %+v", got)
		}
		if !bytes.Contains(must.Have(s.Export(ctx, name))(t), []byte(`"runs":[[[`)) {
			t.Error("the export has no timings")
		}
		must.Succeed(t, s.RemoveDevice(ctx, name, 1))
		if got := must.Have(s.Account(ctx, name))(t); got.Name != name || got.Keystrokes != 0 {
			t.Errorf("got %+v", got)
		}
		must.Succeed(t, s.Erase(ctx, name))
		if _, err := s.Account(ctx, name); statusOf(err) != 404 {
			t.Errorf("an erased account gives %v", err)
		}
	}
}

func TestUnknownPathsAndRevokedKeys(t *testing.T) {
	s := newService(t, tactus.Policy{})
	s.want(404, "GET /docs", "")
	s.want(405, "PUT /v1/events", "")

	key, secret, err := admin.Of(s.server.Engine).CreateAPIKey(t.Context(), "")
	must.Succeed(t, err)
	s.want(200, "GET /metrics", "", "Authorization", "Bearer "+secret)
	must.Succeed(t, admin.Of(s.server.Engine).RevokeAPIKey(t.Context(), key.ID))
	s.want(401, "GET /metrics", "", "Authorization", "Bearer "+secret)
}

func TestFailuresAreLimitedButLockNobodyOut(t *testing.T) {
	s := newService(t, tactus.Policy{})
	wrong, failures := client.New(s.url, "wrong"), 0
	for statusOf(wrong.EndSession(t.Context(), "x")) == 401 && failures < 100*failureBurst {
		failures++
	}
	if failures < failureBurst || failures == 100*failureBurst {
		t.Errorf("the limit came after %d failures", failures)
	}
	must.Have(s.StartSession(t.Context(), "ann", false))(t)
}

func TestLogsAndMetricsHoldNothingPersonal(t *testing.T) {
	s := newService(t, tactus.Policy{})
	session := must.Have(s.StartSession(t.Context(), "secret-name", true))(t)
	must.Succeed(t, s.AddBatch(t.Context(), client.Batch{Token: session.Token, Keys: []client.Keystroke{{777777.125, 777888}}}))
	must.Have(s.CheckSession(t.Context(), session.ID, 0))(t)
	s.want(404, "GET /secret-name", "")
	metrics, _ := s.want(200, "GET /metrics", "", withKey...)
	s.server.WriteError(httptest.NewRecorder(), &tactus.AccountError{Account: "secret-name", Err: errors.New("disk trouble")})

	all := metrics + s.log.String()
	for text, want := range map[string]bool{
		`tactus_session_checks_total{action="allow",verdict="learning"} 1`: true, "disk trouble": true,
		"secret-name": false, session.ID: false, session.Token: false, testKey: false, "777777.125": false,
	} {
		if strings.Contains(all, text) != want {
			t.Errorf("%s: present is not %v", text, want)
		}
	}
}
