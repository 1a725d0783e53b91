package server

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/http/ui"
	"github.com/tactus-auth/tactus/internal/lib/must"
)

// serve moves the service to a listener of Serve's, and returns its address and
// what tells it to stop. The test ends only once it has.
func (s *service) serve() (address string, stop func()) {
	ctx, stop := context.WithCancel(s.t.Context())
	listener, done := must.Have(net.Listen("tcp", "127.0.0.1:0"))(s.t), make(chan error)
	go func() { done <- s.server.Serve(ctx, listener) }()
	s.HTTP.Transport = new(http.Transport)
	s.t.Cleanup(func() {
		s.HTTP.CloseIdleConnections()
		must.Succeed(s.t, <-done)
	})
	s.url = "http://" + listener.Addr().String()
	return listener.Addr().String(), stop
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for giveUp := time.Now().Add(time.Minute); !holds(); time.Sleep(time.Millisecond) {
		if time.Now().After(giveUp) {
			t.Fatal("never happened:", what)
		}
	}
}

func TestShutdownFinishesRequests(t *testing.T) {
	s := newService(t, tactus.Policy{})
	var stop func()
	s.server.Handle("GET /slow", http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		stop()
		for !s.server.draining.Load() {
			time.Sleep(time.Millisecond)
		}
		time.Sleep(50 * time.Millisecond)
		w.WriteHeader(http.StatusAccepted)
	}))
	_, stop = s.serve()
	s.want(200, "GET /readyz", "")
	s.want(202, "GET /slow", "")
}

func TestRequestsAreServedDuringTheDrain(t *testing.T) {
	s := newService(t, tactus.Policy{})
	s.server.Drain = time.Hour
	ctx, stop := context.WithCancel(t.Context())
	listener, done := must.Have(net.Listen("tcp", "127.0.0.1:0"))(t), make(chan error)
	go func() { done <- s.server.Serve(ctx, listener) }()
	s.url = "http://" + listener.Addr().String()
	stop()
	eventually(t, "the drain", s.server.draining.Load)
	s.want(503, "GET /readyz", "")
	s.want(200, "GET /healthz", "")
	s.want(201, "POST /v1/sessions", `{"account": "ann"}`, withKey...)
	must.Succeed(t, listener.Close())
	if err := <-done; !errors.Is(err, net.ErrClosed) {
		t.Errorf("losing its listener, Serve gives %v", err)
	}
}

func selfSigned(t *testing.T, name string) (cert, key []byte) {
	public, private, err := ed25519.GenerateKey(nil)
	must.Succeed(t, err)
	template := &x509.Certificate{DNSNames: []string{name}, NotAfter: time.Now().Add(time.Hour)}
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: must.Have(x509.CreateCertificate(rand.Reader, template, template, public, private))(t)}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must.Have(x509.MarshalPKCS8PrivateKey(private))(t)})
}

// A pemPair is the names of a certificate's two files.
type pemPair struct{ cert, key string }

func newPEMPair(t *testing.T) pemPair {
	dir := t.TempDir()
	return pemPair{filepath.Join(dir, "cert.pem"), filepath.Join(dir, "key.pem")}
}

func (p pemPair) write(t *testing.T, cert, key []byte) {
	must.Succeed(t, errors.Join(os.WriteFile(p.cert, cert, 0o600), os.WriteFile(p.key, key, 0o600)))
}

func TestOnlyAWholePairReplacesTheCertificate(t *testing.T) {
	s, files := newService(t, tactus.Policy{}), newPEMPair(t)
	oldCert, oldKey := selfSigned(t, "old.example")
	newCert, newKey := selfSigned(t, "new.example")
	files.write(t, oldCert, oldKey)
	c := must.Have(LoadCertificate(files.cert, files.key))(t)
	for _, step := range []struct {
		cert, key []byte
		want      string
	}{
		{newCert, oldKey, "old.example"},
		{nil, newKey, "old.example"},
		{newCert[:200], newKey, "old.example"},
		{slices.Concat(newCert, oldCert[:200]), newKey, "old.example"},
		{newCert, newKey[:50], "old.example"},
		{newCert, newKey, "new.example"},
	} {
		files.write(t, step.cert, step.key)
		c.renew(s.server.Log)
		logged := s.log.String()
		c.renew(s.server.Log)
		if got := c.current.Load().Leaf.DNSNames[0]; got != step.want || s.log.String() != logged {
			t.Errorf("has %s, want %s, and logged %s", got, step.want, &s.log)
		}
	}
}

func TestTLS(t *testing.T) {
	s, files := newService(t, tactus.Policy{}), newPEMPair(t)
	cert, key := selfSigned(t, "old.example")
	files.write(t, cert, key)
	s.server.Certificate = must.Have(LoadCertificate(files.cert, files.key))(t)
	s.server.Handle("GET /cookie", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ui.SetCookie(w, r, "protocol", "", r.Proto, 0)
		w.WriteHeader(http.StatusNoContent)
	}))
	address, _ := s.serve()
	s.url, s.HTTP.Transport = "https://"+address, &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}, ForceAttemptHTTP2: true}
	if _, header := s.want(204, "GET /cookie", ""); header.Get("Set-Cookie") != "protocol=HTTP/2.0; HttpOnly; Secure; SameSite=Lax" {
		t.Errorf("got %v", header)
	}
	s.want(201, "POST /v1/sessions", `{"account": "ann"}`+strings.Repeat(" ", 1<<20), withKey...)
	if _, err := tls.Dial("tcp", address, &tls.Config{InsecureSkipVerify: true, MinVersion: tls.VersionTLS10, MaxVersion: tls.VersionTLS11}); err == nil {
		t.Error("TLS 1.1 is spoken")
	}

	cert, key = selfSigned(t, "new.example")
	files.write(t, cert, key)
	eventually(t, "the renewal", func() bool { return strings.Contains(s.log.String(), "took up a new") })
	conn := must.Have(tls.Dial("tcp", address, &tls.Config{InsecureSkipVerify: true}))(t)
	if got := conn.ConnectionState().PeerCertificates[0].DNSNames[0]; got != "new.example" {
		t.Errorf("serves %s", got)
	}
	must.Succeed(t, conn.Close())
}

func TestQuietConnectionsAreClosedForNewOnes(t *testing.T) {
	s := newService(t, tactus.Policy{})
	const limit = 4
	s.server.connections.anyone.size = limit
	address, _ := s.serve()
	backend := dial(t, address)
	check := "GET /v1/sessions HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer " + testKey + "\r\n\r\n"
	backend.exchange(200, check)

	var quiet []*wire
	for range 3 * limit {
		quiet = append(quiet, dial(t, address))
	}
	for _, w := range quiet[:2*limit] {
		if _, err := w.answers.ReadByte(); !errors.Is(err, io.EOF) {
			t.Errorf("a quiet connection gives %v", err)
		}
	}
	s.want(200, "GET /healthz", "")
	backend.exchange(200, check)
	backend.exchange(431, "GET /healthz HTTP/1.1\r\nHost: x\r\nCookie: "+strings.Repeat("x", 2*maxHeaderBytes)+"\r\n\r\n")
	for _, w := range append(quiet, backend) {
		must.Succeed(t, w.Close())
	}
}

func TestSlowStreamsAreEvicted(t *testing.T) {
	s, files := newService(t, tactus.Policy{}), newPEMPair(t)
	cert, key := selfSigned(t, "tactus.example")
	files.write(t, cert, key)
	s.server.Certificate = must.Have(LoadCertificate(files.cert, files.key))(t)
	const fit, senders = 2, 10
	s.server.queues.pages.reading.size = fit*requestBytes + requestBytes/2
	address, _ := s.serve()
	s.url, s.HTTP.Transport = "https://"+address, &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}, ForceAttemptHTTP2: true}
	s.want(200, "GET /healthz", "")

	answers := make(chan string, senders)
	for range senders {
		body, sender := io.Pipe()
		t.Cleanup(func() { _ = sender.Close() })
		go func() {
			response, err := s.HTTP.Post(s.url+"/v1/events", "text/plain", body)
			if err != nil {
				answers <- err.Error()
				return
			}
			answers <- response.Proto + " " + response.Status
			_ = response.Body.Close() // only the status matters
		}()
	}
	for range senders - fit {
		if got := <-answers; got != "HTTP/2.0 503 Service Unavailable" {
			t.Error(got)
		}
	}
	s.want(401, "POST /v1/events", `{"seq": 0, "keys": []}`)
}
