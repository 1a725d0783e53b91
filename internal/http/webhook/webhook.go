// Package webhook delivers an engine's notifications as Standard Webhooks
// (https://www.standardwebhooks.com): signed, and at least once.
package webhook

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/tactus-auth/tactus"
)

// VerdictChanged is the type of the one event.
const VerdictChanged = "session.verdict_changed"

// An Event is the body of a webhook.
type Event struct {
	Type      string    `json:"type"`
	Timestamp time.Time `json:"timestamp"`
	Data      struct {
		tactus.SessionState
		Previous tactus.Verdict `json:"previous_verdict"`
	} `json:"data"`
}

// An Outcome is what became of one attempt.
type Outcome string

// The outcomes.
const (
	Delivered Outcome = "delivered"
	Postponed Outcome = "postponed"
	Abandoned Outcome = "abandoned"
)

const (
	timeout = 10 * time.Second // of a post, and of each use of the store

	// A claim is small enough to be sent within its lease even if each takes its time.
	perClaim = 16
	lease    = perClaim*timeout + 20*time.Second

	// Each wait is as long as all before it, within these bounds.
	shortestWait, longestWait = 2 * time.Second, time.Hour
	giveUpAfter               = 3 * 24 * time.Hour

	shortestSecret = 24 // bytes, as the standard has it
)

// A Sender posts to one URL.
type Sender struct {
	url    string
	signer *standardwebhooks.Webhook
	client *http.Client
}

// New returns a sender. Its errors quote neither argument, as both may be secret.
func New(address, secret string) (*Sender, error) {
	if u, err := url.Parse(address); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return nil, errors.New("the webhook's URL must start with http:// or https://")
	}
	key, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(secret, "whsec_"))
	if err != nil || len(key) < shortestSecret {
		return nil, fmt.Errorf("the webhook's secret must be at least %d bytes in base64 (make one with: echo whsec_$(openssl rand -base64 32))", shortestSecret)
	}
	signer, err := standardwebhooks.NewWebhookRaw(key)
	noRedirects := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &Sender{address, signer, &http.Client{Timeout: timeout, CheckRedirect: noRedirects}}, err
}

// Deliver sends all that is due, and tells report of each attempt, perhaps from
// several goroutines. A session's notifications go in order unless one fails.
func (s *Sender) Deliver(ctx context.Context, engine *tactus.Engine, report func(Outcome, error)) error {
	for {
		claiming, cancel := context.WithTimeout(ctx, timeout)
		due, err := engine.ClaimNotifications(claiming, perClaim, lease)
		if cancel(); len(due) == 0 {
			return err
		}
		bySession := map[string][]tactus.Notification{}
		for _, n := range due {
			bySession[n.Session.ID] = append(bySession[n.Session.ID], n)
		}
		var wg sync.WaitGroup
		errs := make(chan error, len(due))
		for _, queue := range bySession {
			wg.Go(func() {
				for _, n := range queue {
					// If the store cannot record outcomes, sending more would only make repeats.
					if err := s.attempt(ctx, engine, n, report); err != nil {
						errs <- err
						return
					}
				}
			})
		}
		wg.Wait()
		if close(errs); len(errs) > 0 {
			return <-errs
		}
	}
}

func (s *Sender) attempt(ctx context.Context, engine *tactus.Engine, n tactus.Notification, report func(Outcome, error)) error {
	err := s.send(ctx, n, engine.Now())
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), timeout) // the outcome is worth storing even at shutdown
	defer cancel()
	switch age := engine.Now().Sub(n.Time); {
	case err == nil:
		report(Delivered, nil)
	case age >= giveUpAfter:
		report(Abandoned, err)
	default:
		report(Postponed, err)
		return engine.PostponeNotification(ctx, n, engine.Now().Add(min(max(age, shortestWait), longestWait)))
	}
	return engine.DismissNotification(ctx, n)
}

func (s *Sender) send(ctx context.Context, n tactus.Notification, now time.Time) error {
	event := Event{Type: VerdictChanged, Timestamp: n.Time}
	event.Data.SessionState, event.Data.Previous = n.Session, n.Previous
	body, err := json.Marshal(event)
	if err != nil {
		return err
	}
	signature, err := s.signer.Sign(n.ID, now, body)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.url, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set(standardwebhooks.HeaderWebhookID, n.ID)
	request.Header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	request.Header.Set(standardwebhooks.HeaderWebhookSignature, signature)

	response, err := s.client.Do(request)
	if err != nil {
		return errors.Unwrap(err) // without the URL
	}
	defer func() { _ = response.Body.Close() }()
	_, _ = io.CopyN(io.Discard, response.Body, 64<<10) // so that the connection can be used again
	if response.StatusCode/100 != 2 {
		return fmt.Errorf("the receiver answered %d", response.StatusCode)
	}
	return nil
}
