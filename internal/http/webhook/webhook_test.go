package webhook

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/lib/must"
)

const secret = "whsec_MDEyMzQ1Njc4OTAxMjM0NTY3ODkwMTIzNDU2Nzg5MDE="

const oldSecret = "whsec_b2xkZXIgc2VjcmV0LCBhbHNvIGZvciB0ZXN0cyBvbmx5"

// A rig is an engine with one session, a sender, and a receiver that answers as told.
type rig struct {
	t       *testing.T
	now     time.Time
	cfg     tactus.Config
	engine  *tactus.Engine
	session tactus.NewSession
	url     string
	sender  *Sender

	status     int
	retryAfter string
	ids        []string
	last       Event
}

func newRig(t *testing.T, status int) *rig {
	r := &rig{t: t, now: time.Now(), status: status}
	receiver := httptest.NewServer(r)
	t.Cleanup(receiver.Close)
	r.url = receiver.URL + "/hook"
	r.cfg = tactus.Config{Dir: t.TempDir(), Policy: tactus.Policy{Notify: true, TestMode: true}, Now: func() time.Time { return r.now }}
	r.restart()
	r.session = must.Have(r.engine.StartSession(t.Context(), "ann", false))(t)
	return r
}

func (r *rig) restart() {
	engine := must.Have(tactus.Open(r.t.Context(), r.cfg))(r.t)
	r.t.Cleanup(func() { must.Succeed(r.t, engine.Close()) })
	r.engine, r.sender = engine, must.Have(New(r.url, secret+", "+oldSecret))(r.t)
}

func (r *rig) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	body, err := io.ReadAll(request.Body)
	for _, either := range []string{secret, oldSecret} {
		err = errors.Join(err, must.Get(standardwebhooks.NewWebhook(either)).VerifyIgnoringTimestamp(body, request.Header))
	}
	if err = errors.Join(err, json.Unmarshal(body, &r.last)); err != nil || request.URL.Path != "/hook" {
		r.t.Errorf("at %s: %v", request.URL, err)
	}
	r.ids = append(r.ids, request.Header.Get("webhook-id"))
	w.Header().Set("Location", "/elsewhere")
	w.Header().Set("Retry-After", r.retryAfter)
	w.WriteHeader(r.status)
}

func (r *rig) force(verdict tactus.Verdict) {
	must.Have(r.engine.ForceVerdict(r.t.Context(), r.session.ID, verdict))(r.t)
}

func (r *rig) deliver(after time.Duration) (outcomes []Outcome) {
	r.now = r.now.Add(after)
	must.Succeed(r.t, r.sender.Deliver(r.t.Context(), r.engine, func(o Outcome, _ error) { outcomes = append(outcomes, o) }))
	return outcomes
}

// after checks the outcomes after a wait, and how many posts there have been in all.
func (r *rig) after(wait time.Duration, posts int, want ...Outcome) {
	r.t.Helper()
	if got := r.deliver(wait); !slices.Equal(got, want) || len(r.ids) != posts {
		r.t.Fatalf("after %v: got %v and %d posts, want %v and %d", wait, got, len(r.ids), want, posts)
	}
}

func TestDeliveryIsSignedRetriedAndDurable(t *testing.T) {
	r := newRig(t, http.StatusTemporaryRedirect)
	r.force(tactus.Mismatch)
	r.force(tactus.Mismatch) // no change, so no news
	r.after(0, 1, Postponed)
	r.after(time.Second, 1)
	r.after(time.Minute, 2, Postponed)
	r.after(30*time.Second, 2)

	r.restart()
	r.status = http.StatusNoContent
	r.after(time.Minute, 3, Delivered)
	r.after(time.Hour, 3)
	if data := r.last.Data; len(slices.Compact(slices.Clone(r.ids))) != 1 || r.last.Type != VerdictChanged ||
		data.ID != r.session.ID || data.Account != "ann" || data.Previous != tactus.Learning || data.Verdict != tactus.Mismatch {
		t.Errorf("got %+v under %v", r.last, r.ids)
	}

	r.status = http.StatusInternalServerError
	r.force(tactus.Match)
	r.after(giveUpAfter, 4, Abandoned)
	r.after(giveUpAfter, 4)
}

func TestRetryAfterHoldsBackEveryMessage(t *testing.T) {
	for _, asDate := range []bool{false, true} {
		r := newRig(t, http.StatusServiceUnavailable)
		if r.retryAfter = "600"; asDate {
			r.retryAfter = r.now.Add(10 * time.Minute).UTC().Format(http.TimeFormat)
		}
		r.force(tactus.Mismatch)
		r.force(tactus.Match)
		r.after(0, 1, Postponed, Postponed)
		r.restart() // The wait is stored.
		r.status = http.StatusOK
		r.after(598*time.Second, 1)
		r.after(153*time.Second, 3, Delivered, Delivered)
	}
}

func TestNothingIsSentAfterGoneUntilARestart(t *testing.T) {
	r := newRig(t, http.StatusGone)
	r.force(tactus.Mismatch)
	r.after(0, 1, Postponed)
	r.status = http.StatusOK
	r.after(time.Minute, 1, Postponed)
	r.restart()
	r.after(2*time.Minute, 2, Delivered)
}

func TestRetriesAreSpreadOut(t *testing.T) {
	const messages = 40
	r := newRig(t, http.StatusInternalServerError)
	for range messages / 2 {
		r.force(tactus.Mismatch)
		r.force(tactus.Match)
	}
	r.deliver(longestWait)
	early, half, rest := r.deliver(longestWait-time.Second), r.deliver(longestWait/8), r.deliver(longestWait/8+time.Second)
	if len(early) > 0 || len(half) == 0 || len(rest) == 0 || len(half)+len(rest) != messages {
		t.Errorf("%d came early, %d in the first half of the spread and %d in the second", len(early), len(half), len(rest))
	}
}

func TestBadSettingsAreRefusedUnquoted(t *testing.T) {
	for _, c := range [][2]string{{"hunter2", secret}, {"https://hooks.example", "hunter2"}, {"https://hooks.example", ""}, {"https://hooks.example", secret + " hunter2"}} {
		if _, err := New(c[0], c[1]); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q gives %v", c, err)
		}
	}
}

func TestChecksAndRejectsArePostedOnlyOnRequest(t *testing.T) {
	r := newRig(t, http.StatusNoContent)
	check := tactus.Check{Level: tactus.Low, Label: "transfer", Context: tactus.Context{"ip": "192.0.2.1"}}
	must.Have(r.engine.Check(t.Context(), r.session.ID, check))(t)
	r.after(0, 0)

	r.cfg.Policy = tactus.Policy{NotifyOf: []tactus.EventType{tactus.EventCheck, tactus.EventReject}}
	r.restart()
	must.Have(r.engine.Check(t.Context(), r.session.ID, check))(t)
	r.after(0, 1, Delivered)
	if data := r.last.Data; r.last.Type != Checked || data.Level != tactus.Low || data.Label != "transfer" || data.Context["ip"] != "192.0.2.1" || data.Action != tactus.Challenge {
		t.Errorf("got %+v", r.last)
	}
	must.Have(r.engine.RejectSession(t.Context(), r.session.ID))(t)
	if r.after(0, 2, Delivered); r.last.Type != Rejected || r.last.Data.ID != r.session.ID {
		t.Errorf("got %+v", r.last)
	}
}
