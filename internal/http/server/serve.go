package server

import (
	"context"
	"errors"
	"log"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"
)

const (
	readTimeout   = 30 * time.Second
	shutdownGrace = 15 * time.Second

	// maxHeaderBytes is as much as nginx takes, and so can pass on to /v1/auth.
	maxHeaderBytes = 32 << 10
)

// Serve answers requests and does the work between them until ctx ends. Then
// it fails /readyz, goes on for Config.Drain, and lets the requests in progress finish.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	httpServer := s.httpServer()
	running, stop := context.WithCancel(context.WithoutCancel(ctx))
	var wg sync.WaitGroup
	var serveErr error
	wg.Go(func() { s.maintain(running) })
	wg.Go(func() {
		defer stop()
		if s.Certificate == nil {
			serveErr = httpServer.Serve(listener)
		} else {
			httpServer.TLSConfig = s.Certificate.config()
			serveErr = httpServer.ServeTLS(listener, "", "")
		}
	})

	select {
	case <-running.Done():
	case <-ctx.Done():
		s.draining.Store(true)
		s.Log.Info("shutting down", "drain", s.Drain)
		pause(running, s.Drain)
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownGrace)
	defer cancel()
	if httpServer.Shutdown(grace) != nil {
		s.Log.Warn("closing connections that did not finish in time")
		_ = httpServer.Close() // the listener, whose error this would be, is closed already
	}
	if wg.Wait(); errors.Is(serveErr, http.ErrServerClosed) {
		return nil
	}
	return serveErr
}

func (s *Server) httpServer() *http.Server {
	return &http.Server{
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			noteRequest(r)
			if s.draining.Load() {
				w.Header().Set("Connection", "close") // so that the client's next request can go elsewhere
			}
			s.ServeHTTP(w, r)
		}),
		ConnContext:       s.connections.accept,
		ConnState:         s.connections.changed,
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       readTimeout,
		WriteTimeout:      readTimeout + longWait + longDeadline,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    maxHeaderBytes,
		HTTP2: &http.HTTP2Config{
			MaxConcurrentStreams: maxStreams, MaxReadFrameSize: 16 << 10,
			MaxReceiveBufferPerConnection: 128 << 10, MaxReceiveBufferPerStream: 128 << 10,
		},
		ErrorLog: log.New(httpLog{s.Log}, "", 0),
	}
}

// httpLog logs most of net/http's messages at debug level, since any client can
// cause them, and they name its address.
type httpLog struct{ *slog.Logger }

func (l httpLog) Write(line []byte) (int, error) {
	level, text := slog.LevelDebug, strings.TrimSpace(string(line))
	for _, ours := range []string{"http: panic", "http2: panic", "http: Accept error"} {
		if strings.HasPrefix(text, ours) {
			level = slog.LevelError
		}
	}
	l.Log(context.Background(), level, text)
	return len(line), nil
}
