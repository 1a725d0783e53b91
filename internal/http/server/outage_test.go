package server

import (
	"fmt"
	"io"
	"net"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/client"
	"github.com/tactus-auth/tactus/internal/admin"
	"github.com/tactus-auth/tactus/internal/lib/must"
	"github.com/tactus-auth/tactus/internal/store"
	"github.com/tactus-auth/tactus/internal/testutil/pgtest"
)

// A relay stands between a service and its database, and can be cut.
type relay struct{ cut atomic.Bool }

// start returns the URL that leads to the database through the relay.
func (r *relay) start(t *testing.T, database string) string {
	u, listener := must.Have(url.Parse(database))(t), must.Have(net.Listen("tcp", "127.0.0.1:0"))(t)
	t.Cleanup(func() { _ = listener.Close() })
	go func(address string) {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			far, err := net.Dial("tcp", address)
			if err != nil {
				t.Error(err)
				return
			}
			go r.forward(near, far)
			go r.forward(far, near)
		}
	}(u.Host)
	u.Host = listener.Addr().String()
	return u.String()
}

func (r *relay) forward(to io.WriteCloser, from io.Reader) {
	defer func() { _ = to.Close() }()
	for buffer := make([]byte, 32<<10); ; {
		n, err := from.Read(buffer)
		if err != nil || r.cut.Load() {
			return
		}
		_, _ = to.Write(buffer[:n]) // the other direction finds out
	}
}

func TestAnOutageAllowsNothingAndPasses(t *testing.T) {
	t.Parallel()
	var line relay
	s := serviceOf(t, tactus.Config{Database: line.start(t, pgtest.URL(t)), EncryptionKey: pgtest.Key})
	s.serve()
	session := must.Have(s.StartSession(t.Context(), "ann", true))(t)
	batch := fmt.Sprintf(`{"token": %q, "seq": 0, "keys": [[0, 80]]}`, session.Token)
	auth := slices.Concat(withKey, []string{"X-Tactus-Account", "ann", "Cookie", DefaultCookie + "=" + session.ID})
	s.want(204, "GET /v1/auth", "", auth...)

	line.cut.Store(true)
	var wg sync.WaitGroup
	for range 20 {
		wg.Go(func() {
			s.want(503, "POST /v1/events", batch)
			s.want(503, "GET /v1/auth", "", auth...)
		})
	}
	wg.Wait()
	eventually(t, "unreadiness", func() bool { return s.server.ready(t.Context()) != nil })
	if answer, _ := s.want(503, "GET /readyz", ""); strings.Contains(answer, "127.0.0.1") {
		t.Errorf("got %s", answer)
	}
	s.want(200, "GET /healthz", "")

	line.cut.Store(false)
	eventually(t, "the recovery", func() bool { return strings.Contains(s.log.String(), "available again") })
	s.want(204, "POST /v1/events", batch)
	if got := must.Have(s.CheckSession(t.Context(), session.ID, 0))(t); got.Action != client.Allow || got.Keystrokes != 1 {
		t.Errorf("got %+v", got)
	}
	if lines := strings.Count(s.log.String(), "level=ERROR"); lines == 0 || lines > 10 {
		t.Errorf("logged %d errors for 40 failures", lines)
	}
}

func TestTheAuditLogNamesWhoActed(t *testing.T) {
	var ahead atomic.Int64
	s, ctx := serviceOf(t, tactus.Config{
		Dir: t.TempDir(), Policy: tactus.Policy{Retention: 48 * time.Hour},
		Now: func() time.Time { return time.Now().Add(time.Duration(ahead.Load())) },
	}), t.Context()
	key, secret, err := admin.Of(s.server.Engine).CreateAPIKey(store.WithActor(ctx, "test"), "")
	must.Succeed(t, err)
	must.Have(s.Enroll(ctx, "ann", simulated(0, 300)))(t)
	must.Have(client.New(s.url, secret).Export(ctx, "ann"))(t)
	ahead.Store(int64(5 * 24 * time.Hour))
	s.serve()
	eventually(t, "the erasure", func() bool { return strings.Contains(s.log.String(), "had gone unused") })

	var got []string
	for entry, err := range admin.Of(s.server.Engine).Store.Log(ctx, store.LogQuery{}) {
		must.Succeed(t, err)
		got = append(got, fmt.Sprint(entry.Action, " by ", entry.Actor))
	}
	want := []string{"create_key by test", "enroll by TACTUS_API_KEY", "erase by retention", "export by key " + key.ID}
	if slices.Sort(got); !slices.Equal(got, want) {
		t.Errorf("logged %q, want %q", got, want)
	}
}
