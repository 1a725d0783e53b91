package e2e

import (
	"io"
	"net"
	"net/url"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/tactus-auth/tactus/internal/lib/must"
)

// A relay stands between the service and its database, as the network does.
type relay struct {
	url string // of the database, by way of the relay

	flow  sync.RWMutex // while it is locked, bytes wait
	epoch atomic.Int32 // connections from earlier ones lose their bytes, and never close
}

func newRelay(t *testing.T, database string) *relay {
	listener, u := must.Have(net.Listen("tcp", "127.0.0.1:0"))(t), must.Have(url.Parse(database))(t)
	t.Cleanup(func() { must.Succeed(t, listener.Close()) })
	target := u.Host
	u.Host = listener.Addr().String()
	r := &relay{url: u.String()}
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			far, err := net.Dial("tcp", target)
			if err != nil {
				t.Error(err)
				return
			}
			epoch := r.epoch.Load()
			go r.forward(t, near, far, epoch)
			go r.forward(t, far, near, epoch)
		}
	}()
	return r
}

func (r *relay) forward(t *testing.T, to, from net.Conn, epoch int32) {
	var err error
	for buffer := make([]byte, 32<<10); err == nil; {
		var n int
		n, err = from.Read(buffer)
		r.flow.RLock()
		lost := r.epoch.Load() != epoch
		r.flow.RUnlock()
		if lost {
			<-t.Context().Done()
			err = io.EOF
		} else if _, writeErr := to.Write(buffer[:n]); writeErr != nil {
			err = writeErr
		}
	}
	_ = to.Close() // the other end has gone
}

// freeze holds everything up, until thaw lets it through late.
func (r *relay) freeze() { r.flow.Lock() }
func (r *relay) thaw()   { r.flow.Unlock() }

// failOver ends a freeze for new connections only. Neither end of the old ones is told.
func (r *relay) failOver() {
	r.epoch.Add(1)
	r.thaw()
}
