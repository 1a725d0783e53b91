// Package e2e tests the service, the collector, the example app and the proxy
// recipes together, with a real browser and real proxies. It also runs the real
// binary through crashes and failures of its store.
package e2e

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/client"
	"github.com/tactus-auth/tactus/internal/http/server"
	"github.com/tactus-auth/tactus/internal/lib/must"
	"github.com/tactus-auth/tactus/internal/testutil/browsertest"
)

const apiKey = "the-key-of-the-tests-backend"

// scratch is a directory that all the tests share.
var scratch string

func TestMain(m *testing.M) {
	var err error
	if scratch, err = os.MkdirTemp("", "tactus-e2e"); err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	browsertest.Main(m)
}

// A service is Tactus on loopback, and a client of it.
type service struct {
	*client.Client
	t         *testing.T
	engine    *tactus.Engine
	listening *httptest.Server
	url       string

	collectPresses bool
	down           atomic.Bool  // makes it drop every connection
	later          atomic.Int64 // a duration, which is added to its clock
}

// newService returns a service that has an address, but answers only once started.
func newService(t *testing.T, policy tactus.Policy) *service {
	s := &service{t: t, listening: httptest.NewUnstartedServer(nil)}
	now := func() time.Time { return time.Now().Add(time.Duration(s.later.Load())) }
	s.engine = must.Have(tactus.Open(t.Context(), tactus.Config{Dir: t.TempDir(), Policy: policy, Now: now}))(t)
	t.Cleanup(func() {
		s.listening.Close()
		must.Succeed(t, s.engine.Close())
	})
	s.url = "http://" + s.listening.Listener.Addr().String()
	s.Client = client.New(s.url, apiKey)
	return s
}

func (s *service) start(origin string) {
	cfg := server.Config{Engine: s.engine, APIKey: apiKey, Origins: []string{origin}, Log: slog.New(slog.NewTextHandler(s.t.Output(), nil))}
	cfg.CollectPresses = s.collectPresses
	handler := must.Have(server.New(cfg))(s.t)
	s.listening.Config.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if s.down.Load() {
			panic(http.ErrAbortHandler)
		}
		handler.ServeHTTP(w, r)
	})
	s.listening.Start()
}

func (s *service) check(id string) client.Session {
	s.t.Helper()
	return must.Have(s.CheckSession(s.t.Context(), id, 0))(s.t)
}

func (s *service) liveSessions() []tactus.SessionState {
	s.t.Helper()
	return must.Have(s.engine.Sessions(s.t.Context(), "", 100))(s.t).Sessions
}
