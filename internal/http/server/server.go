// Package server serves an engine over HTTP: the backend's API, the page's
// calls, the collector script, and the work that goes on between requests.
package server

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/admin"
	"github.com/tactus-auth/tactus/internal/http/webhook"
)

// DefaultCookie names the cookie in which /v1/auth looks for a session's ID.
const DefaultCookie = "tactus_session"

// Config sets up a [Server].
type Config struct {
	Engine *tactus.Engine

	// APIKey, unless empty, is accepted as well as the engine's stored keys.
	APIKey string

	// Origins lists the other origins whose pages may send batches.
	Origins []string

	// CollectPresses opens /v1/presses, where pages upload presses with their keys.
	CollectPresses bool

	Cookie  string          // defaults to DefaultCookie
	Webhook *webhook.Sender // delivers the messages in the engine's outbox, unless nil
	Log     *slog.Logger    // defaults to slog.Default

	// Certificate, unless nil, makes Serve speak TLS.
	Certificate *Certificate

	// Drain is how long Serve goes on, with /readyz failing, once it is told to stop.
	Drain time.Duration

	// Accepted, unless nil, is shown each batch before it is acknowledged, repeats included.
	Accepted func(token string, batch tactus.Batch)
}

// A Server serves one engine. Servers share no state, so one can be mounted
// inside another.
type Server struct {
	Config
	mux     *http.ServeMux
	origins map[string]bool
	metrics *metrics

	inputNames []string // the engine's

	failures    failureLimiter
	rightKeys   sync.Map // digests of the stored keys that were right when last seen
	queues      queues
	connections connections

	draining atomic.Bool
	down     atomic.Bool // whether an outage has been logged, and its end has not

	outageLog, shedLog, webhookLog throttle
}

// New returns a server, or what is wrong with cfg.
func New(cfg Config) (*Server, error) {
	cfg.Cookie, cfg.Log = cmp.Or(cfg.Cookie, DefaultCookie), cmp.Or(cfg.Log, slog.Default())
	origins, err := parseOrigins(cfg.Origins)
	if (&http.Cookie{Name: cfg.Cookie}).Valid() != nil {
		err = errors.Join(err, fmt.Errorf("%q cannot be the name of a cookie", cfg.Cookie))
	}
	if err != nil {
		return nil, err
	}
	s := &Server{Config: cfg, mux: http.NewServeMux(), origins: origins, metrics: newMetrics(), inputNames: cfg.Engine.InputNames()}
	s.queues = newQueues(s.metrics)
	s.connections = connections{
		anyone: budget{size: maxConnections}, backends: budget{size: maxConnections},
		count: s.metrics.connections, dropped: s.metrics.dropped,
	}
	s.routeAPI()
	s.routePage()
	s.routeKeyboard()
	s.mux.HandleFunc("GET /metrics", func(w http.ResponseWriter, r *http.Request) {
		if _, ok := s.authenticate(w, r, admin.Metrics); ok {
			s.metrics.handler.ServeHTTP(w, r)
		}
	})
	return s, nil
}

// Handle mounts another handler, which must do its own authentication. The
// pattern is an [http.ServeMux]'s, and labels the handler's metrics. Its requests
// have a deadline, and are not cancelled when their client leaves.
func (s *Server) Handle(pattern string, handler http.Handler) {
	s.mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		s.admit(s.queues.mounted, maxPageBytes, w, r, handler.ServeHTTP)
	})
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	start := time.Now()
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	answer := &response{ResponseWriter: w, request: r}
	s.mux.ServeHTTP(answer, r)

	// Paths hold names and IDs, so only patterns are recorded.
	route, status := cmp.Or(r.Pattern, "unmatched"), cmp.Or(answer.status, http.StatusOK)
	s.metrics.observe(route, status, time.Since(start))
	s.Log.LogAttrs(r.Context(), slog.LevelDebug, "request", slog.String("route", route), slog.Int("status", status))
}

// A response notes its status, adds what every answer of its kind must have,
// and turns the mux's own errors into problems.
type response struct {
	http.ResponseWriter
	request  *http.Request
	status   int
	replaced bool
}

func (r *response) WriteHeader(status int) {
	r.status = status
	if later := status == http.StatusTooManyRequests || status == http.StatusServiceUnavailable; later && r.Header().Get("Retry-After") == "" {
		r.Header().Set("Retry-After", "1")
	}
	switch r.replaced = r.request.Pattern == "" && status >= http.StatusBadRequest; {
	case !r.replaced:
		r.ResponseWriter.WriteHeader(status)
	case status == http.StatusMethodNotAllowed:
		WriteProblem(r.ResponseWriter, status, "this path takes only "+r.Header().Get("Allow"))
	default:
		WriteProblem(r.ResponseWriter, status, "there is no such path; /openapi.json lists them, and a slash in a name must be written %2F")
	}
}

func (r *response) Write(b []byte) (int, error) {
	if r.replaced {
		return len(b), nil
	}
	return r.ResponseWriter.Write(b)
}

// Unwrap is for [http.ResponseController].
func (r *response) Unwrap() http.ResponseWriter { return r.ResponseWriter }
