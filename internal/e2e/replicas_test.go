package e2e

import (
	"fmt"
	"net/http"
	"reflect"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tactus-auth/tactus/client"
	"github.com/tactus-auth/tactus/internal/lib/must"
	"github.com/tactus-auth/tactus/internal/testutil/browsertest"
	"github.com/tactus-auth/tactus/internal/testutil/porttest"
)

// An observation is a session at one point of a scenario, less what differs from run to run.
type observation struct {
	Point   string
	Session client.Session
	Learnt  int
}

// A scenario is one account's visits. It runs through a client that tries again
// whenever the service asks it to, and notes all that it sees.
type scenario struct {
	t       *testing.T
	client  *client.Client
	traffic *traffic
	owner   int

	session client.NewSession
	pages   int
	seen    []observation

	answeredBy string
}

// traffic counts over all the scenarios.
type traffic struct{ calls, retries, batches, hops atomic.Int64 }

// RoundTrip notes the replica that nginx chose.
func (s *scenario) RoundTrip(r *http.Request) (*http.Response, error) {
	response, err := http.DefaultTransport.RoundTrip(r)
	if err == nil && r.URL.Path == "/v1/events" {
		before := s.answeredBy
		if s.answeredBy = response.Header.Get("X-Replica"); s.answeredBy != before {
			s.traffic.hops.Add(1)
		}
		s.traffic.batches.Add(1)
	}
	return response, err
}

func (s *scenario) name() string { return fmt.Sprint("owner/", s.owner) }

// retry repeats a call until it is carried out. A repeat may be refused because
// the first try worked after all, and already recognises that refusal.
func (s *scenario) retry(call func() error, already func(error) bool) {
	s.t.Helper()
	var err error
	tries := 0
	browsertest.Wait(s.t, "the service", func() bool {
		if tries++; tries > 1 {
			s.traffic.retries.Add(1)
			time.Sleep(100 * time.Millisecond)
		}
		err = call()
		return !isUnavailable(err)
	})
	if s.traffic.calls.Add(1); tries == 1 || !already(err) {
		must.Succeed(s.t, err)
	}
}

func (s *scenario) observe(point string) {
	o := observation{Point: point}
	s.retry(func() (err error) {
		o.Session, err = s.client.CheckSession(s.t.Context(), s.session.ID, 0)
		return err
	}, noneExpected)
	o.Session.ID, o.Session.LastEvidence, o.Session.Started, o.Session.Expires = "", time.Time{}, time.Time{}, time.Time{}
	s.seen = append(s.seen, o)
}

func (s *scenario) start(trusted bool) *scenario {
	s.retry(func() (err error) {
		s.session, err = s.client.StartSession(s.t.Context(), s.name(), trusted)
		return err
	}, noneExpected)
	return s
}

func (s *scenario) sends(keys []client.Keystroke) *scenario {
	s.pages++
	for _, batch := range batches(s.session.Token, fmt.Sprint(s.pages), keys) {
		s.retry(func() error { return s.client.AddBatch(s.t.Context(), batch) }, noneExpected)
		if batch.Seq%5 == 4 {
			s.observe(fmt.Sprintf("batch %d of page %d", batch.Seq, s.pages))
		}
	}
	return s
}

func (s *scenario) types(person, keystrokes int) *scenario {
	return s.sends(typed(person, s.pages+1, keystrokes))
}

func (s *scenario) challenge(passed bool) *scenario {
	report := s.client.RejectSession
	if passed {
		report = s.client.ConfirmSession
	}
	s.retry(func() error {
		_, err := report(s.t.Context(), s.session.ID)
		return err
	}, noneExpected)
	s.observe(fmt.Sprint("the challenge after page ", s.pages))
	return s
}

func (s *scenario) end() {
	s.retry(func() error { return s.client.EndSession(s.t.Context(), s.session.ID) }, func(err error) bool { return status(err) == http.StatusNotFound })
	s.retry(func() error {
		account, err := s.client.Account(s.t.Context(), s.name())
		s.seen[len(s.seen)-1].Learnt = account.Keystrokes
		return err
	}, noneExpected)
}

func (s *scenario) run() {
	owner, stranger := s.owner, s.owner+100
	first := typed(owner, 0, 500)
	switch owner % 3 {
	case 0:
		s.start(true).sends(first).end()
	case 1:
		s.start(false).sends(first[:300]).challenge(true).sends(first[300:]).end()
	case 2:
		s.retry(func() error {
			_, err := s.client.Enroll(s.t.Context(), s.name(), first)
			return err
		}, isReplay)
	}
	s.start(false).types(owner, 200).end()
	s.start(false).types(stranger, 200).challenge(false).end()
	s.start(true).types(owner, 200).types(stranger, 300).challenge(false).end()
	s.start(false).sends(first[:100]).challenge(true).types(owner, 100).end()
	s.start(false).types(owner, 200).types(stranger, 200).challenge(true).types(stranger, 300)
}

// runScenarios starts them all, and returns a function that waits for what they saw.
func runScenarios(t *testing.T, address string, counts *traffic) (wait func() [][]observation) {
	const owners = 9
	seen := make([][]observation, owners)
	var wg sync.WaitGroup
	for owner := range owners {
		wg.Go(func() {
			t.Run(fmt.Sprint("owner ", owner), func(t *testing.T) {
				s := &scenario{t: t, client: newClient(t, address), traffic: counts, owner: owner}
				s.client.HTTP.Transport = s
				s.run()
				seen[owner] = s.seen
			})
		})
	}
	return func() [][]observation {
		wg.Wait()
		return seen
	}
}

func TestDisturbedReplicasAgreeWithOneCalmServer(t *testing.T) {
	nginx, database := findProgram(t, "nginx"), startPostgres(t)
	var calm, disturbed traffic
	want := runScenarios(t, deploy(t, "").serve().address, &calm)()

	d, front := deploy(t, database.url), porttest.Free(t).String()
	replicas := []replica{d.serve(), d.serve(), d.serve()}
	startNginx(t, nginx, map[string]string{"tactus.conf": "add_header X-Replica $upstream_addr;\n" + recipe(t, "nginx/replicas.conf", map[string]string{
		"127.0.0.1:8080": front, "127.0.0.1:8081": replicas[0].address, "127.0.0.1:8082": replicas[1].address, "127.0.0.1:8083": replicas[2].address,
	})})
	wait := runScenarios(t, front, &disturbed)
	defer wait()
	until := func(count *atomic.Int64, goal int64) {
		browsertest.Wait(t, "the scenarios", func() bool { return count.Load() >= goal || t.Failed() })
	}
	until(&disturbed.calls, calm.calls.Load()/4)
	replicas[0].kill()
	until(&disturbed.calls, calm.calls.Load()/2)
	before := disturbed.retries.Load()
	database.do("crash")
	until(&disturbed.retries, before+20)
	database.do("start")

	outcomes := map[string]int{}
	for owner, got := range wait() {
		if len(got) != len(want[owner]) {
			t.Fatalf("owner %d made %d observations, want %d", owner, len(got), len(want[owner]))
		}
		for i, o := range got {
			if outcomes[fmt.Sprint(o.Session.Verdict, " ", o.Session.Action)]++; !reflect.DeepEqual(o, want[owner][i]) {
				t.Errorf("owner %d:\n got %+v\nwant %+v", owner, o, want[owner][i])
				break
			}
		}
	}
	replicas[1].awaitReady()
	replicas[2].awaitReady()

	hops, sent := disturbed.hops.Load(), disturbed.batches.Load()
	t.Logf("%d calls and %d retries; %d of %d batches went to another replica than the last; observed %v", disturbed.calls.Load(), disturbed.retries.Load(), hops, sent, outcomes)
	if hops < sent/4 {
		t.Error("too few batches changed replica")
	}
	for _, outcome := range []string{"learning allow", "learning challenge", "match allow", "mismatch challenge", "uncertain challenge"} {
		if outcomes[outcome] == 0 {
			t.Errorf("no scenario came to %q", outcome)
		}
	}
}
