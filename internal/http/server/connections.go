package server

import (
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"sync"

	"github.com/prometheus/client_golang/prometheus"
)

const (
	maxConnections = 8192 // for backends, and as many again for everyone else
	maxStreams     = 100  // of one HTTP/2 connection
)

// connections limits the open connections. A new one is always accepted, and
// past the limit the one that has been quiet longest is closed. Those that have
// shown a backend's key are counted apart, so that strangers cannot close them.
type connections struct {
	anyone, backends budget
	open             sync.Map // *connection by net.Conn
	count            prometheus.Gauge
	dropped          prometheus.Counter
}

type connection struct {
	all   *connections
	close func()

	mu    sync.Mutex
	lease *lease

	// Each HTTP/2 stream costs as much as a connection. An unread answer stays in
	// memory after its handler returns, so the count falls only when the connection is idle.
	streams int64
}

type connectionKey struct{}

// accept is an [http.Server]'s ConnContext.
func (cs *connections) accept(ctx context.Context, conn net.Conn) context.Context {
	raw := conn
	if secured, ok := conn.(*tls.Conn); ok {
		raw = secured.NetConn() // closing TLS would wait to write to the client
	}
	c := &connection{all: cs, close: func() {
		cs.dropped.Inc()
		_ = raw.Close() // it may have closed already
	}}
	c.lease = cs.anyone.acquire(1, c.close)
	cs.open.Store(conn, c)
	cs.count.Inc()
	return context.WithValue(ctx, connectionKey{}, c)
}

// changed is an [http.Server]'s ConnState.
func (cs *connections) changed(conn net.Conn, state http.ConnState) {
	found, ok := cs.open.Load(conn)
	if !ok || state == http.StateNew || state == http.StateActive {
		return
	}
	c := found.(*connection)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.streams = 0; state == http.StateIdle {
		c.lease.renew(1)
		return
	}
	c.lease.release()
	cs.open.Delete(conn)
	cs.count.Dec()
}

// noteRequest charges a request to its connection.
func noteRequest(r *http.Request) {
	c := r.Context().Value(connectionKey{}).(*connection)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.streams = min(c.streams+1, maxStreams)
	c.lease.renew(c.streams)
}

// noteBackend counts a request's connection among the backends'.
func noteBackend(r *http.Request) {
	c, ok := r.Context().Value(connectionKey{}).(*connection)
	if !ok {
		return // the request did not come through Serve
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.lease.budget != &c.all.backends && c.lease.release() {
		c.lease = c.all.backends.acquire(max(c.streams, 1), c.close)
	}
}
