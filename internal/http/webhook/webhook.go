// Package webhook delivers the messages in an engine's outbox as Standard Webhooks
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
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"golang.org/x/sync/errgroup"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/admin"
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

// A delivery is a message from the outbox, and the event that is posted for it.
type delivery struct {
	admin.Message
	event Event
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

	// The lease on claimed messages is long enough for every one of their posts to time out.
	perClaim = 16
	lease    = perClaim*timeout + 20*time.Second

	// The wait before another attempt is the message's age, within these bounds, so it doubles each time.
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
// several goroutines. A session's messages go in order unless one fails.
func (s *Sender) Deliver(ctx context.Context, engine *tactus.Engine, report func(Outcome, error)) error {
	for {
		claiming, cancel := context.WithTimeout(ctx, timeout)
		due, err := admin.Of(engine).ClaimMessages(claiming, perClaim, lease)
		if cancel(); len(due) == 0 {
			return err
		}
		bySession := map[string][]delivery{}
		for _, m := range due {
			d := delivery{m, Event{Type: VerdictChanged, Timestamp: m.Time}}
			if err := json.Unmarshal(m.Session, &d.event.Data); err != nil {
				return err
			}
			d.event.Data.Previous = tactus.Verdict(m.PreviousVerdict)
			bySession[d.event.Data.ID] = append(bySession[d.event.Data.ID], d)
		}
		var sessions errgroup.Group
		for _, queue := range bySession {
			sessions.Go(func() error {
				for _, d := range queue {
					// If the store cannot record outcomes, sending more would only make repeats.
					if err := s.attempt(ctx, engine, d, report); err != nil {
						return err
					}
				}
				return nil
			})
		}
		if err := sessions.Wait(); err != nil {
			return err
		}
	}
}

func (s *Sender) attempt(ctx context.Context, engine *tactus.Engine, d delivery, report func(Outcome, error)) error {
	err := s.send(ctx, d, engine.Now())
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), timeout) // the outcome is worth storing even at shutdown
	defer cancel()
	switch age := engine.Now().Sub(d.Time); {
	case err == nil:
		report(Delivered, nil)
	case age >= giveUpAfter:
		report(Abandoned, err)
	default:
		report(Postponed, err)
		return admin.Of(engine).PostponeMessage(ctx, d.Message, min(max(age, shortestWait), longestWait))
	}
	return admin.Of(engine).DismissMessage(ctx, d.Message)
}

func (s *Sender) send(ctx context.Context, d delivery, now time.Time) error {
	body, err := json.Marshal(d.event)
	if err != nil {
		return err
	}
	signature, err := s.signer.Sign(d.ID, now, body)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.url, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set(standardwebhooks.HeaderWebhookID, d.ID)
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
