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

func TestDeliveryIsSignedRetriedAndDurable(t *testing.T) {
	var ids []string
	var last Event
	status := http.StatusTemporaryRedirect
	verifier, err := standardwebhooks.NewWebhook(secret)
	must.Succeed(t, err)
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err = errors.Join(err, verifier.VerifyIgnoringTimestamp(body, r.Header), json.Unmarshal(body, &last)); err != nil || r.URL.Path != "/hook" {
			t.Errorf("at %s: %v", r.URL, err)
		}
		ids = append(ids, r.Header.Get("webhook-id"))
		w.Header().Set("Location", "/elsewhere")
		w.WriteHeader(status)
	}))
	defer receiver.Close()
	sender, err := New(receiver.URL+"/hook", secret)
	must.Succeed(t, err)

	now := time.Now()
	cfg := tactus.Config{Dir: t.TempDir(), Policy: tactus.Policy{Notify: true, TestMode: true}, Now: func() time.Time { return now }}
	engine, err := tactus.Open(t.Context(), cfg)
	must.Succeed(t, err)
	session, err := engine.StartSession(t.Context(), "ann", false)
	must.Succeed(t, err)
	force := func(verdict tactus.Verdict) {
		_, err := engine.ForceVerdict(t.Context(), session.ID, verdict)
		must.Succeed(t, err)
	}
	after := func(wait time.Duration, want ...Outcome) {
		t.Helper()
		now = now.Add(wait)
		var got []Outcome
		must.Succeed(t, sender.Deliver(t.Context(), engine, func(o Outcome, _ error) { got = append(got, o) }))
		if !slices.Equal(got, want) {
			t.Fatalf("after %v: got %v, want %v", wait, got, want)
		}
	}
	force(tactus.Mismatch)
	force(tactus.Mismatch) // no change, so no news
	after(0, Postponed)
	after(time.Second)
	after(time.Minute, Postponed)
	after(30 * time.Second)

	must.Succeed(t, engine.Close())
	engine, err = tactus.Open(t.Context(), cfg)
	must.Succeed(t, err)
	defer func() { must.Succeed(t, engine.Close()) }()
	status = http.StatusNoContent
	after(time.Minute, Delivered)
	after(time.Hour)
	if data := last.Data; len(slices.Compact(ids)) != 1 || last.Type != VerdictChanged ||
		data.ID != session.ID || data.Account != "ann" || data.Previous != tactus.Learning || data.Verdict != tactus.Mismatch {
		t.Errorf("got %+v under %v", last, ids)
	}

	status = http.StatusInternalServerError
	force(tactus.Match)
	after(giveUpAfter, Abandoned)
	after(giveUpAfter)
}

func TestBadSettingsAreRefusedUnquoted(t *testing.T) {
	for _, c := range [][2]string{{"hunter2", secret}, {"https://hooks.example", "hunter2"}, {"https://hooks.example", ""}} {
		if _, err := New(c[0], c[1]); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q gives %v", c, err)
		}
	}
}
