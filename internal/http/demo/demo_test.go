package demo

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"os"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/admin"
	"github.com/tactus-auth/tactus/internal/http/server"
	"github.com/tactus-auth/tactus/internal/lib/must"
	"github.com/tactus-auth/tactus/internal/testutil/browsertest"
)

func TestMain(m *testing.M) { browsertest.Main(m) }

// A site is a demo mounted on a service that has real accounts.
type site struct {
	*Demo
	t     *testing.T
	real  *tactus.Engine
	url   string
	ahead atomic.Int64 // of the demo's clock
	posts atomic.Int64
}

func newSite(t *testing.T) *site {
	s := &site{t: t, real: must.Get(tactus.Open(t.Context(), tactus.Config{Dir: t.TempDir()}))}
	s.Demo = must.Get(Open(t.Context(), Config{Now: func() time.Time { return time.Now().Add(time.Duration(s.ahead.Load())) }}))
	service := must.Get(server.New(server.Config{Engine: s.real, APIKey: "key"}))
	service.Handle(Path, s.Demo)
	listener := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			s.posts.Add(1)
		}
		service.ServeHTTP(w, r)
	}))
	s.url = listener.URL
	t.Cleanup(func() {
		listener.Close()
		if err := errors.Join(s.Close(), s.real.Close()); err != nil {
			t.Error(err)
		}
		if _, err := os.Stat(s.dir); !errors.Is(err, os.ErrNotExist) {
			t.Errorf("the store is still there: %v", err)
		}
	})
	return s
}

// holds returns how many accounts and sessions an engine has.
func (s *site) holds(engine *tactus.Engine) int {
	return must.Get(admin.Of(engine).Accounts.Search.Find(s.t.Context(), "", "", 1)).Total + len(must.Get(engine.Sessions(s.t.Context(), "", 100)).Sessions)
}

// A guest uses the demo without a browser.
type guest struct {
	*site
	client http.Client
	page   string
}

func (s *site) guest() *guest {
	return &guest{site: s, client: http.Client{Jar: must.Get(cookiejar.New(nil))}}
}

func (g *guest) send(method, path, body string, header http.Header) (int, string) {
	request := must.Get(http.NewRequestWithContext(g.t.Context(), method, g.url+path, strings.NewReader(body)))
	if header != nil {
		request.Header = header
	}
	answer, err := g.client.Do(request)
	if err != nil {
		g.t.Fatal(err)
	}
	defer func() { _ = answer.Body.Close() }()
	return answer.StatusCode, string(must.Get(io.ReadAll(answer.Body)))
}

func (g *guest) call(name string) *guest {
	g.t.Helper()
	var status int
	if status, g.page = g.send(http.MethodPost, Path+name, "", nil); status != http.StatusOK {
		g.t.Fatalf("%s: %d %s", name, status, g.page)
	}
	return g
}

func (g *guest) data(name string) string {
	return regexp.MustCompile(`id="visit".*data-` + name + `="([^"]*)"`).FindStringSubmatch(g.page)[1]
}

func (g *guest) post(path, token string, batch tactus.Batch) int {
	keys := make([][2]float64, len(batch.Keys))
	for i, k := range batch.Keys {
		keys[i] = [2]float64{k.Press, k.Release}
	}
	body := must.Get(json.Marshal(map[string]any{"token": token, "stream": batch.Stream, "seq": batch.Seq, "keys": keys, "automated": batch.Automated}))
	status, _ := g.send(http.MethodPost, path, string(body), nil)
	return status
}

// types sends each batch twice, as a collector may.
func (g *guest) types(batches script) {
	g.t.Helper()
	for _, c := range batches {
		for range 2 {
			if status := g.post("/demo/v1/events", g.data("token"), c.Batch); status != http.StatusNoContent {
				g.t.Fatalf("a batch got %d", status)
			}
		}
		g.call("advance")
	}
}

func (g *guest) expect(stage, text string) {
	g.t.Helper()
	if g.data("stage") != stage || !strings.Contains(g.page, text) {
		g.t.Fatalf("want %q at the stage %s, got %s", text, stage, g.page)
	}
}

const enrollBatches, ownerBatches = enrollKeys / batchKeys, (enrollKeys + ownerKeys) / batchKeys

func TestAVisit(t *testing.T) {
	s := newSite(t)
	batches, g, bystander := must.Get(s.script()), s.guest().call("start"), s.guest().call("start")
	g.types(batches[:2])
	g.expect("teaching", "50 of 400 keystrokes")
	if kept := s.typists[g.data("token")].typing.Len(); kept != 50 {
		t.Errorf("the charts have %d keystrokes", kept)
	}
	g.types(batches[2:enrollBatches])
	g.expect("checking", "Hz</strong> is probably")
	g.types(batches[enrollBatches:ownerBatches])
	g.expect("handing-over", "Allow")
	g.call("hand-over").types(batches[ownerBatches:])
	g.expect("mismatched", "The rhythm is unlike the owner")
	if counts := must.Get(admin.Of(s.engine).CountSessions(t.Context(), s.engine.Now())); counts["challenged"] != 1 {
		t.Errorf("got %+v, want one challenge", counts)
	}
	g.call("confirm").expect("handing-over", "passed a second factor")
	bystander.call("advance").expect("teaching", ">0 of 400 keystrokes")

	token := g.data("token")
	g.call("erase").expect("welcome", "Erased")
	bystander.call("start").call("erase")
	if status := g.post("/demo/v1/events", token, batches[0].Batch); status != http.StatusUnauthorized {
		t.Errorf("an erased visitor's token got %d", status)
	}
	if left := s.holds(s.engine) + s.holds(s.real) + len(s.visitors) + len(s.typists); left != 0 {
		t.Errorf("%d things are left", left)
	}
}

func TestAMismatchBeforeAnyMatchAsksForAConfirm(t *testing.T) {
	s := newSite(t)
	batches, g := must.Get(s.script()), s.guest().call("start")
	g.types(batches[:enrollBatches])
	g.types(batches[ownerBatches:])
	g.types(batches[enrollBatches:ownerBatches])
	g.expect("mismatched", "no more typing can clear that")
	g.call("confirm").expect("checking", "Allow")
}

func TestTheSimulationEndsInAMismatchEveryTime(t *testing.T) {
	g := newSite(t).guest()
	for range 3 {
		var stages []string
		for g.call("simulate"); g.data("playing") == "true"; {
			if stage := g.call("advance").data("stage"); len(stages) == 0 || stage != stages[len(stages)-1] {
				stages = append(stages, stage)
			}
		}
		if got := strings.Join(stages, " "); got != "teaching checking handing-over mismatched" || g.data("token") != "" {
			t.Errorf("went through %s, with the token %q", got, g.data("token"))
		}
	}
}

func TestAutomationIsExplainedAndNotLearnt(t *testing.T) {
	batches := newScript(0)[:enrollBatches+1]
	for i := range batches {
		batches[i].Automated = true
	}
	g := newSite(t).guest().call("start")
	g.types(batches)
	g.expect("teaching", "A program is typing")
}

func TestAPhoneHasNoHolds(t *testing.T) {
	batches := newScript(0)[:enrollBatches+4]
	for _, c := range batches {
		for i, k := range c.Keys {
			c.Keys[i].Release = k.Press
		}
	}
	g := newSite(t).guest().call("start")
	g.types(batches)
	if g.data("stage") == "teaching" || !strings.Contains(g.page, "goes by the gaps alone") || strings.Contains(g.page, "NaN") {
		t.Errorf("got %s", g.page)
	}
}

func TestDemoAndRealAccountsAreApart(t *testing.T) {
	s := newSite(t)
	g, batch := s.guest().call("start"), newScript(0)[0].Batch
	session := must.Get(s.real.StartSession(t.Context(), "ann", true))
	for path, token := range map[string]string{"/demo/v1/events": session.Token, "/v1/events": g.data("token")} {
		if status := g.post(path, token, batch); status != http.StatusUnauthorized {
			t.Errorf("%s gave the other side's token %d", path, status)
		}
	}
	for _, path := range []string{"/demo/v1/sessions", "/demo/v1/accounts/ann", "/demo/metrics"} {
		if status, _ := g.send(http.MethodGet, path, "", http.Header{"Authorization": {"Bearer key"}}); status != http.StatusNotFound {
			t.Errorf("%s gave %d", path, status)
		}
	}
	if status, _ := g.send(http.MethodPost, "/demo/erase", "", http.Header{"Sec-Fetch-Site": {"same-site"}}); status != http.StatusForbidden {
		t.Errorf("another origin's call got %d", status)
	}
}

func TestVisitorsAreBoundedAndExpire(t *testing.T) {
	s := newSite(t)
	typist, batches := s.guest().call("start"), newScript(0)
	for range maxVisitors - 1 {
		s.guest().call("start")
	}
	if status, text := s.guest().send(http.MethodPost, "/demo/start", "", nil); status != http.StatusServiceUnavailable {
		t.Errorf("one too many got %d %s", status, text)
	}
	for i, want := range []int{maxVisitors, 1, 1, 1, 1, 0} {
		typist.types(batches[i : i+1])
		s.ahead.Add(int64(lifetime / 6))
		if err := s.sweep(t.Context()); err != nil {
			t.Fatal(err)
		}
		if len(s.visitors) != want {
			t.Fatalf("after %d minutes there are %d visitors, want %d", 10*(i+1), len(s.visitors), want)
		}
	}
	typist.call("advance").expect("welcome", "has ended")
	if left := s.holds(s.engine); left != 0 {
		t.Errorf("%d things are left", left)
	}
}
