package server

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/client"
	"github.com/tactus-auth/tactus/internal/admin"
	"github.com/tactus-auth/tactus/internal/lib/must"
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

// jam takes a lane's slots and queue, as a flood would, until the result is called.
func jam(t *testing.T, l *lane) func() {
	must.Succeed(t, l.free.Acquire(t.Context(), l.slots))
	l.queued.Add(queueBytes)
	return func() {
		l.queued.Add(-queueBytes)
		l.free.Release(l.slots)
	}
}

func TestAFloodOfOneKindShedsOnlyThatKind(t *testing.T) {
	s := newService(t, tactus.Policy{})
	s.server.Handle("GET /mounted", http.RedirectHandler("/healthz", http.StatusFound))
	session := must.Have(s.StartSession(t.Context(), "ann", false))(t)
	_, stored, err := admin.Of(s.server.Engine).CreateAPIKey(t.Context(), "")
	must.Succeed(t, err)
	s.want(200, "GET /metrics", "", "Authorization", "Bearer "+stored)

	l, sample := s.server.lanes, `{"keys": [[1, 2]]}`
	calls := []struct {
		lane            *lane
		status          int
		call, body, key string
	}{
		{l.pages, 204, "POST /v1/events", fmt.Sprintf(`{"token": %q, "seq": 0, "keys": []}`, session.Token), ""},
		{l.checks, 200, "GET /v1/sessions/" + session.ID, "", testKey},
		{l.samples, 404, "POST /v1/accounts/bob/verify", sample, testKey},
		{l.heavy, 404, "POST /v1/accounts/bob/verify", sample + strings.Repeat(" ", largeSample), testKey},
		{l.heavy, 200, "POST /v1/identify", sample, testKey},
		{l.erasures, 404, "DELETE /v1/accounts/bob", "", testKey},
		{l.keys, 200, "GET /metrics", "", stored},
		{l.strangers, 401, "GET /metrics", "", "wrong"},
		{l.mounted, 200, "GET /mounted", "", ""},
		{nil, 200, "GET /healthz", "", ""},
		{nil, 200, "GET /readyz", "", ""},
	}
	for _, jammed := range []*lane{l.pages, l.checks, l.samples, l.heavy, l.erasures, l.keys, l.strangers, l.mounted} {
		unjam := jam(t, jammed)
		for _, c := range calls {
			if c.lane == jammed {
				c.status = 503
			}
			answer, header := s.want(c.status, c.call, c.body, "Authorization", "Bearer "+c.key, "Origin", "https://shop.example")
			if strings.Contains(answer, client.Overloaded) != (c.lane == jammed) {
				t.Errorf("%s got %s", c.call, answer)
			}
			if c.lane == l.pages && (header.Get("Access-Control-Allow-Origin") == "" || header.Get("Access-Control-Expose-Headers") != "Retry-After") {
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
	jam(t, s.server.lanes.pages)
	dial(t, s.url).exchange(503, unfinishedBatch)
}

func TestAQueuedRequestWaitsForItsTurnButNotForEver(t *testing.T) {
	s := newService(t, tactus.Policy{})
	l := s.server.lanes.checks
	must.Succeed(t, l.free.Acquire(t.Context(), l.slots))
	l.wait = time.Millisecond
	s.want(503, "GET /v1/sessions/x", "", withKey...)

	l.wait = time.Hour
	var wg sync.WaitGroup
	wg.Go(func() { s.want(404, "GET /v1/sessions/x", "", withKey...) })
	eventually(t, "queueing", func() bool { return l.queued.Load() > 0 })
	l.free.Release(l.slots)
	wg.Wait()
	if l.queued.Load() != 0 {
		t.Errorf("%d bytes are left in the queue", l.queued.Load())
	}
}

func TestSlowSendersStarveNobody(t *testing.T) {
	s := newService(t, tactus.Policy{})
	session, l := must.Have(s.StartSession(t.Context(), "ann", false))(t), s.server.lanes.pages
	const fit = 4
	l.reading.size = fit*requestBytes + requestBytes/2
	must.Succeed(t, l.free.Acquire(t.Context(), l.slots-1))
	var slow []*wire
	for i := range fit {
		slow = append(slow, dial(t, s.url))
		must.Have(io.WriteString(slow[i], unfinishedBatch))(t)
		eventually(t, "reading", func() bool {
			l.reading.mu.Lock()
			defer l.reading.mu.Unlock()
			return l.reading.seats.Len() > i
		})
	}
	must.Succeed(t, s.AddBatch(t.Context(), client.Batch{Token: session.Token}))
	slow[0].exchange(503, "")
}

func TestABurstIsNotShed(t *testing.T) {
	s := newService(t, tactus.Policy{})
	l := s.server.lanes
	l.checks.wait, l.pages.wait, l.samples.wait = time.Hour, time.Hour, time.Hour // however slow the machine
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
	s.server.lanes.mounted.deadline = time.Millisecond
	s.server.Handle("GET /hung", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		<-r.Context().Done()
		s.server.WriteError(w, context.Cause(r.Context()))
	}))
	s.want(503, "GET /hung", "")
}

func TestARoomKeepsItsSizeAndPutsOutTheOldest(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := &room{size: 100}
		var seats []*seat
		evicted := -1
		for i := range rapid.IntRange(1, 50).Draw(t, "clients") {
			cost := rapid.Int64Range(0, 120)
			seats = append(seats, r.enter(cost.Draw(t, "cost"), func() {
				if i <= evicted {
					t.Errorf("%d was put out after %d", i, evicted)
				}
				evicted = i
			}))
			if s := rapid.SampledFrom(seats).Draw(t, "seat"); rapid.Bool().Draw(t, "leaves") {
				s.leave()
			} else {
				s.resize(cost.Draw(t, "new cost"))
			}
			if r.used > r.size {
				t.Fatalf("holds %d", r.used)
			}
		}
		for _, s := range seats {
			s.leave()
		}
		if r.used != 0 || r.seats.Len() != 0 {
			t.Errorf("an empty room holds %d", r.used)
		}
	})
}
