package client

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

type roundTripper func(*http.Request) *http.Response

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r), nil }

func TestRetries(t *testing.T) {
	ctx, keys := context.Background(), []Keystroke{{1, 2}}
	batch := func(c *Client) error { return c.AddBatch(ctx, Batch{Token: "t", Keys: keys}) }
	verify := func(c *Client) error { _, err := c.Verify(ctx, "ann", keys); return err }
	check := func(c *Client) error { _, err := c.CheckSession(ctx, "id", 0); return err }
	proved := func(c *Client) error { _, err := c.Check(ctx, "id", Check{Proof: "p"}); return err }
	for name, c := range map[string]struct {
		call             func(*Client) error
		status           int
		kind, retryAfter string
		refusals, tries  int
	}{
		"a shed sample":           {verify, 503, Overloaded, "1", 2, 3},
		"a sample in an outage":   {verify, 503, "", "1", 1, 1},
		"a batch in an outage":    {batch, 503, "", "1", 2, 3},
		"a batch sent too fast":   {batch, 429, "", "2", 1, 2},
		"a check in an outage":    {check, 503, "", "1", 1, 2},
		"a shed proof":            {proved, 503, Overloaded, "1", 1, 2},
		"a proof in an outage":    {proved, 503, "", "1", 1, 1},
		"a wrong key":             {check, 429, "", "1", 1, 1},
		"a refusal that lasts":    {check, 503, Overloaded, "3", 9, 2},
		"a wait beyond patience":  {batch, 503, Overloaded, "60", 1, 1},
		"a refusal with no delay": {check, 503, "", "", 1, 1},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				asked, _ := time.ParseDuration(c.retryAfter + "s")
				var tries int
				var last time.Time
				var first []byte
				service := New("http://tactus.example", "key")
				service.HTTP.Transport = roundTripper(func(r *http.Request) *http.Response {
					body, _ := io.ReadAll(r.Body)
					if tries++; tries == 1 {
						first = body
					} else if !bytes.Equal(body, first) || time.Since(last) < asked {
						t.Errorf("sent %s after %v", body, time.Since(last))
					}
					time.Sleep(5 * time.Second) // in the service's queue
					if last = time.Now(); tries > c.refusals {
						return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader("{}"))}
					}
					return &http.Response{
						StatusCode: c.status, Header: http.Header{"Retry-After": {c.retryAfter}},
						Body: io.NopCloser(strings.NewReader(`{"type": "` + c.kind + `"}`)),
					}
				})
				err := c.call(service)
				refusal, _ := errors.AsType[*Error](err)
				if tries != c.tries || (err == nil) != (c.tries > c.refusals) || err != nil && refusal.RetryAfter != asked {
					t.Errorf("got %v after %d tries, want %d", err, tries, c.tries)
				}
			})
		})
	}
}

func TestErrors(t *testing.T) {
	listening := httptest.NewServer(http.NotFoundHandler())
	service := New(listening.URL, "key")
	if err := service.EndSession(t.Context(), "secret"); !errors.Is(err, ErrNotFound) {
		t.Errorf("a 404 gave %v", err)
	}
	listening.Close()
	if err := service.EndSession(t.Context(), "secret"); err == nil || errors.Is(err, ErrNotFound) || strings.Contains(err.Error(), "secret") {
		t.Errorf("an outage gave %v", err)
	}
}
