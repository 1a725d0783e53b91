package demo

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"io"
	"maps"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/admin"
	"github.com/tactus-auth/tactus/internal/http/server"
	"github.com/tactus-auth/tactus/internal/lib/must"
	"github.com/tactus-auth/tactus/internal/testutil/browsertest"
	"github.com/tactus-auth/tactus/timeline"
)

func TestMain(m *testing.M) { browsertest.Main(m) }

// sharedSimulation spares each test the time of making its own.
var sharedSimulation = sync.OnceValues(func() (_ simulation, err error) {
	dir := must.Get(os.MkdirTemp("", "tactus-demo-"))
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	return newSimulation(context.Background(), dir, nil)
})

const (
	owner, friend = 0, 1
	address       = "ann.martin@example.com"
)

// byHand slows the friend down. These tests are of the page, and need someone whom
// any model tells from the owner.
func byHand(subject int, keys timeline.Segment) timeline.Segment {
	for i, k := range keys {
		if subject == friend {
			keys[i] = timeline.Keystroke{Press: 2.5 * k.Press, Release: 2.5 * k.Release}
		}
	}
	return keys
}

// entryOf and writingOf return input at the owner's keyboard.
func entryOf(subject, sitting int, text string) timeline.Segment {
	return byHand(subject, people.EntriesOn(people.Device(owner), subject, sitting, "email", text, 1)[0].Keys)
}

func writingOf(subject, sitting, keys int) timeline.Segment {
	return byHand(subject, slices.Concat(people.SessionOn(people.Device(owner), subject, sitting, keys).Segments...))
}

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
	s.simulation = sharedSimulation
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
	sent   int            // proofs and batches
	claims map[string]any // that each of them makes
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

func (g *guest) encode(fields map[string]any) []byte {
	g.sent++
	maps.Copy(fields, g.claims)
	return must.Get(json.Marshal(fields))
}

// submit posts the sign-in form, with a proof that has some entries.
func (g *guest) submit(entries ...timeline.Entry) (status int) {
	proof := base64.RawURLEncoding.EncodeToString(g.encode(map[string]any{"time": g.engine.Now().UnixMilli(), "nonce": g.sent, "entries": entries}))
	form := http.Header{"Content-Type": {"application/x-www-form-urlencoded"}}
	status, g.page = g.send(http.MethodPost, Path+"sign-in", url.Values{"proof": {proof}}.Encode(), form)
	return status
}

func (g *guest) signIn(subject int) *guest {
	g.t.Helper()
	if status := g.submit(timeline.Entry{Field: "email", Keys: entryOf(subject, g.sent+1, address)}); status != http.StatusOK {
		g.t.Fatalf("signing in: %d %s", status, g.page)
	}
	return g
}

func (g *guest) batch(keys timeline.Segment) string {
	times := make([][2]float64, len(keys))
	for i, k := range keys {
		times[i] = [2]float64{k.Press, k.Release}
	}
	return string(g.encode(map[string]any{"token": g.data("token"), "stream": fmt.Sprint(g.sent), "seq": 0, "keys": times}))
}

// types sends a batch twice, as a collector may.
func (g *guest) types(keys timeline.Segment) *guest {
	g.t.Helper()
	for _, body := range slices.Repeat([]string{g.batch(keys)}, 2) {
		if status, text := g.send(http.MethodPost, "/demo/v1/events", body, nil); status != http.StatusNoContent {
			g.t.Fatalf("a batch got %d %s", status, text)
		}
	}
	return g.call("refresh")
}

func (g *guest) writes(subject, keys int) *guest {
	g.t.Helper()
	return g.types(writingOf(subject, g.sent, keys))
}

var markup = regexp.MustCompile(`(\s|<[^>]*>)+`)

// expect checks the phase, and phrases of the page's text.
func (g *guest) expect(p phase, phrases ...string) *guest {
	g.t.Helper()
	text := html.UnescapeString(markup.ReplaceAllString(g.page, " "))
	for _, phrase := range phrases {
		if g.data("phase") != string(p) || !strings.Contains(text, phrase) {
			g.t.Fatalf("want %q in the phase %s, got %s: %s", phrase, p, g.data("phase"), text)
		}
	}
	return g
}

func (g *guest) account() string {
	return g.visitors[g.client.Jar.Cookies(must.Get(url.Parse(g.url + Path)))[0].Value].account
}
