package server

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/client"
	"github.com/tactus-auth/tactus/internal/admin"
	"github.com/tactus-auth/tactus/internal/lib/must"
	"github.com/tactus-auth/tactus/internal/testutil/fuzztest"
)

// A wire is a connection on which a test writes HTTP itself.
type wire struct {
	net.Conn
	t       *testing.T
	answers *bufio.Reader
}

func dial(t *testing.T, address string) *wire {
	conn := must.Have(net.Dial("tcp", strings.TrimPrefix(address, "http://")))(t)
	t.Cleanup(func() { _ = conn.Close() })
	return &wire{conn, t, bufio.NewReader(conn)}
}

func (w *wire) exchange(status int, request string) {
	w.t.Helper()
	must.Have(io.WriteString(w, request))(w.t)
	response := must.Have(http.ReadResponse(w.answers, nil))(w.t)
	answer, _ := io.ReadAll(response.Body) // the server may hang up on it
	if response.StatusCode != status || status == 503 && response.Header.Get("Retry-After") == "" {
		w.t.Errorf("got %d %v %s, want %d", response.StatusCode, response.Header, answer, status)
	}
}

const unfinishedBatch = "POST /v1/events HTTP/1.1\r\nHost: x\r\nContent-Length: 1000\r\n\r\n{"

// jam takes a queue's slots and space, as a flood would, until the result is called.
func jam(t *testing.T, q *queue) func() {
	must.Succeed(t, q.free.Acquire(t.Context(), q.slots))
	q.queued.Add(queueBytes)
	return func() {
		q.queued.Add(-queueBytes)
		q.free.Release(q.slots)
	}
}

func TestAFloodOfOneKindShedsOnlyThatKind(t *testing.T) {
	s := newService(t, tactus.Policy{})
	s.server.Handle("GET /mounted", http.RedirectHandler("/healthz", http.StatusFound))
	session := must.Have(s.StartSession(t.Context(), "ann", false))(t)
	_, stored, err := admin.Of(s.server.Engine).CreateAPIKey(t.Context(), "")
	must.Succeed(t, err)
	s.want(200, "GET /metrics", "", "Authorization", "Bearer "+stored)

	q, sample := s.server.queues, `{"keys": [[1, 2]]}`
	calls := []struct {
		queue           *queue
		status          int
		call, body, key string
	}{
		{q.pages, 204, "POST /v1/events", fmt.Sprintf(`{"token": %q, "seq": 0, "keys": []}`, session.Token), ""},
		{q.checks, 200, "GET /v1/sessions/" + session.ID, "", testKey},
		{q.samples, 404, "POST /v1/accounts/bob/verify", sample, testKey},
		{q.heavy, 404, "POST /v1/accounts/bob/verify", sample + strings.Repeat(" ", largeSample), testKey},
		{q.heavy, 200, "POST /v1/identify", sample, testKey},
		{q.erasures, 404, "DELETE /v1/accounts/bob", "", testKey},
		{q.knownKeys, 200, "GET /metrics", "", stored},
		{q.unknownKeys, 401, "GET /metrics", "", "wrong"},
		{q.mounted, 200, "GET /mounted", "", ""},
		{nil, 200, "GET /healthz", "", ""},
		{nil, 200, "GET /readyz", "", ""},
	}
	for _, jammed := range []*queue{q.pages, q.checks, q.samples, q.heavy, q.erasures, q.knownKeys, q.unknownKeys, q.mounted} {
		unjam := jam(t, jammed)
		for _, c := range calls {
			if c.queue == jammed {
				c.status = 503
			}
			answer, header := s.want(c.status, c.call, c.body, "Authorization", "Bearer "+c.key, "Origin", "https://shop.example")
			if strings.Contains(answer, client.Overloaded) != (c.queue == jammed) {
				t.Errorf("%s got %s", c.call, answer)
			}
			if c.queue == q.pages && (header.Get("Access-Control-Allow-Origin") == "" || header.Get("Access-Control-Expose-Headers") != "Retry-After") {
				t.Errorf("a page cannot read an answer with %v", header)
			}
		}
		unjam()
	}
	metrics, _ := s.want(200, "GET /metrics", "", withKey...)
	for _, want := range []string{`tactus_requests_shed_total{lane="heavy"} 2`, `tactus_requests_in_flight{lane="pages"} 0`, "tactus_store_ready 1"} {
		if !strings.Contains(metrics, want) {
			t.Errorf("the metrics lack %s", want)
		}
	}
	if lines := strings.Count(s.log.String(), "shedding load"); lines == 0 || lines > 3 {
		t.Errorf("logged the shedding %d times", lines)
	}
}

func TestSheddingDoesNotWaitForTheBody(t *testing.T) {
	t.Parallel()
	s := newService(t, tactus.Policy{})
	jam(t, s.server.queues.pages)
	dial(t, s.url).exchange(503, unfinishedBatch)
}

func TestAQueuedRequestWaitsButNotForEver(t *testing.T) {
	s := newService(t, tactus.Policy{})
	q := s.server.queues.checks
	must.Succeed(t, q.free.Acquire(t.Context(), q.slots))
	q.wait = time.Millisecond
	s.want(503, "GET /v1/sessions/x", "", withKey...)

	q.wait = time.Hour
	var wg sync.WaitGroup
	wg.Go(func() { s.want(404, "GET /v1/sessions/x", "", withKey...) })
	eventually(t, "queueing", func() bool { return q.queued.Load() > 0 })
	q.free.Release(q.slots)
	wg.Wait()
	if q.queued.Load() != 0 {
		t.Errorf("%d bytes are left in the queue", q.queued.Load())
	}
}

func TestSlowSendersStarveNobody(t *testing.T) {
	s := newService(t, tactus.Policy{})
	session, q := must.Have(s.StartSession(t.Context(), "ann", false))(t), s.server.queues.pages
	const fit = 4
	q.reading.size = fit*requestBytes + requestBytes/2
	must.Succeed(t, q.free.Acquire(t.Context(), q.slots-1))
	var slow []*wire
	for i := range fit {
		slow = append(slow, dial(t, s.url))
		must.Have(io.WriteString(slow[i], unfinishedBatch))(t)
		eventually(t, "reading", func() bool {
			q.reading.mu.Lock()
			defer q.reading.mu.Unlock()
			return q.reading.leases.Len() > i
		})
	}
	must.Succeed(t, s.AddBatch(t.Context(), client.Batch{Token: session.Token}))
	slow[0].exchange(503, "")
}

func TestAStatedLengthTakesNoMemory(t *testing.T) {
	s := newService(t, tactus.Policy{})
	r := httptest.NewRequest(http.MethodPost, "/v1/sessions", strings.NewReader("{"))
	r.ContentLength = maxBodyBytes
	fuzztest.Allowance{Fixed: maxBodyBytes / 4}.Run(t, 0, func() {
		s.server.admit(s.server.queues.checks, maxBodyBytes, httptest.NewRecorder(), r, func(http.ResponseWriter, *http.Request) {})
	})
}

func TestABurstIsNotShed(t *testing.T) {
	s := newService(t, tactus.Policy{})
	q := s.server.queues
	q.checks.wait, q.pages.wait, q.samples.wait = time.Hour, time.Hour, time.Hour // however slow the machine
	var wg sync.WaitGroup
	typing := simulated(0, 60)
	for i := range 400 {
		wg.Go(func() {
			session, err := s.StartSession(t.Context(), fmt.Sprint(i), false)
			if err == nil {
				err = s.AddBatch(t.Context(), client.Batch{Token: session.Token, Keys: typing[:20]})
			}
			if err == nil {
				_, err = s.Enroll(t.Context(), fmt.Sprint("other ", i), typing)
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
}

func TestWorkHasADeadline(t *testing.T) {
	s := newService(t, tactus.Policy{})
	s.server.queues.mounted.deadline = time.Millisecond
	s.server.Handle("GET /hung", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		<-r.Context().Done()
		s.server.WriteError(w, context.Cause(r.Context()))
	}))
	s.want(503, "GET /hung", "")
}

func TestABudgetKeepsItsSizeAndEvictsTheOldest(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := &budget{size: 100}
		var leases []*lease
		evicted := -1
		for i := range rapid.IntRange(1, 50).Draw(t, "clients") {
			cost := rapid.Int64Range(0, 120)
			leases = append(leases, r.acquire(cost.Draw(t, "cost"), func() {
				if i <= evicted {
					t.Errorf("%d was evicted after %d", i, evicted)
				}
				evicted = i
			}))
			if s := rapid.SampledFrom(leases).Draw(t, "lease"); rapid.Bool().Draw(t, "released") {
				s.release()
			} else {
				s.resize(cost.Draw(t, "new cost"))
			}
			if r.used > r.size {
				t.Fatalf("holds %d", r.used)
			}
		}
		for _, s := range leases {
			s.release()
		}
		if r.used != 0 || r.leases.Len() != 0 {
			t.Errorf("an empty budget holds %d", r.used)
		}
	})
}
