package main

import (
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/http/server"
)

func TestAnnouncement(t *testing.T) {
	engine, err := tactus.Open(t.Context(), tactus.Config{Dir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = engine.Close() })
	var printed strings.Builder
	if err := (&serveCmd{Demo: true}).announce(t.Context(), newOutput(&printed, os.Stderr, false), server.Config{Engine: engine}, announcement{Data: "some-dir"}); err != nil {
		t.Fatal(err)
	}
	if !strings.Contains(printed.String(), "accounts in some-dir\n") {
		t.Errorf("printed %q, which does not say where the real store is", &printed)
	}
}

func TestHealth(t *testing.T) {
	for name, start := range map[string]func(http.Handler) *httptest.Server{"plain": httptest.NewServer, "TLS": httptest.NewTLSServer} {
		for _, status := range []int{http.StatusOK, http.StatusServiceUnavailable} {
			service := start(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if r.URL.Path != "/healthz" {
					w.WriteHeader(status)
				}
			}))
			_, port, _ := net.SplitHostPort(service.Listener.Addr().String())
			expect := func(c healthCmd, well bool) {
				err := c.Run(t.Context(), &app{out: newOutput(new(strings.Builder), os.Stderr, false)})
				if well && err != nil || !well && !errors.Is(err, errNoMatch) {
					t.Errorf("%s, answering %d: %+v gives %v", name, status, c, err)
				}
			}
			for _, c := range []healthCmd{{Listen: ":" + port}, {Listen: "0.0.0.0:" + port}, {Listen: "[::]:" + port}, {URL: service.URL}, {URL: service.URL + "/readyz"}} {
				expect(c, status == http.StatusOK)
			}
			expect(healthCmd{URL: service.URL, Live: true}, true)
			service.Close()
		}
	}
}

func TestDays(t *testing.T) {
	const wrong = -1
	for text, want := range map[string]time.Duration{
		"400d": 400 * 24 * time.Hour, "2.5d": 60 * time.Hour, "72h": 72 * time.Hour, "0": 0,
		"400": wrong, "d": wrong, "-3d": wrong, "-3h": wrong, "1h2d": wrong, "1y": wrong, "999999d": wrong, "106752d": wrong,
	} {
		got := days(wrong)
		if err := got.UnmarshalText([]byte(text)); time.Duration(got) != want || (err != nil) != (want == wrong) {
			t.Errorf("%s gives %v, %v", text, time.Duration(got), err)
		}
	}
}
