package server

import (
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/tactus-auth/tactus"
)

// metrics have labels from fixed sets, so that none can hold a name or a secret.
type metrics struct {
	handler  http.Handler
	requests *prometheus.CounterVec
	latency  *prometheus.HistogramVec
	checks   *prometheus.CounterVec
	webhooks *prometheus.CounterVec
	expired  prometheus.Counter
	erased   prometheus.Counter

	shed             *prometheus.CounterVec
	working, waiting *prometheus.GaugeVec
	connections      prometheus.Gauge
	dropped          prometheus.Counter
	ready            prometheus.Gauge
}

func newMetrics() *metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	in := promauto.With(registry)
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return in.NewCounterVec(prometheus.CounterOpts{Namespace: "tactus", Name: name, Help: help}, labels)
	}
	gauge := func(name, help string, labels ...string) *prometheus.GaugeVec {
		return in.NewGaugeVec(prometheus.GaugeOpts{Namespace: "tactus", Name: name, Help: help}, labels)
	}
	return &metrics{
		handler:  promhttp.HandlerFor(registry, promhttp.HandlerOpts{}),
		requests: counter("http_requests_total", "Requests answered.", "route", "status"),
		checks:   counter("session_checks_total", "Checks of sessions, by verdict and by the action recommended.", "verdict", "action"),
		webhooks: counter("webhooks_total", "Attempts to deliver a webhook.", "outcome"),
		expired:  counter("sessions_expired_total", "Sessions ended for being idle or old.").WithLabelValues(),
		erased:   counter("accounts_expired_total", "Accounts erased for going unused.").WithLabelValues(),

		shed:        counter("requests_shed_total", "Requests refused for lack of capacity.", "lane"),
		working:     gauge("requests_in_flight", "Requests that are running.", "lane"),
		waiting:     gauge("requests_queued", "Requests waiting to run.", "lane"),
		connections: gauge("connections", "Open connections.").WithLabelValues(),
		dropped:     counter("connections_dropped_total", "Connections closed because too many were open.").WithLabelValues(),
		ready:       gauge("store_ready", "Whether the store could be written when last tried.").WithLabelValues(),

		latency: in.NewHistogramVec(prometheus.HistogramOpts{
			Namespace: "tactus", Name: "http_request_duration_seconds", Help: "Time taken to answer.",
			Buckets: []float64{.001, .0025, .005, .01, .025, .05, .1, .25, 1, 5},
		}, []string{"route"}),
	}
}

func (m *metrics) observe(route string, status int, took time.Duration) {
	m.requests.WithLabelValues(route, strconv.Itoa(status)).Inc()
	m.latency.WithLabelValues(route).Observe(took.Seconds())
}

// checked counts the outcome of a check, and passes it on.
func (m *metrics) checked(state tactus.SessionState, err error) (tactus.SessionState, error) {
	if err == nil {
		m.checks.WithLabelValues(string(state.Verdict), string(state.Recommended)).Inc()
	}
	return state, err
}
