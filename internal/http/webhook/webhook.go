// Package webhook delivers the messages in an engine's outbox as Standard Webhooks
// (https://www.standardwebhooks.com): signed, and at least once.
package webhook

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"golang.org/x/sync/errgroup"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/admin"
	"github.com/tactus-auth/tactus/internal/history"
)

// The types of events. A receiver gets the last two only if it asks for them.
const (
	VerdictChanged = "session.verdict_changed"
	Checked        = "session.checked"
	Rejected       = "session.rejected"
)

var types = map[history.Type]string{history.Check: Checked, history.Reject: Rejected}

// An Event is the body of a webhook.
type Event struct {
	Type      string    `json:"type" enum:"session.verdict_changed,session.checked,session.rejected"`
	Timestamp time.Time `json:"timestamp"`
	Data      Change    `json:"data"`
}

// A Change is a session whose verdict has just changed, or that was just checked or rejected.
type Change struct {
	tactus.SessionState
	Previous tactus.Verdict `json:"previous_verdict"`

	// These are of a check.
	Level   tactus.Level   `json:"level,omitempty"`
	Label   string         `json:"label,omitempty"`
	Context tactus.Context `json:"context,omitempty"`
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
	timeout = 15 * time.Second // of a post, and of each use of the store

	// The lease on claimed messages is long enough for every one of their posts to time out.
	perClaim = 16
	lease    = perClaim*timeout + 20*time.Second

	// The wait before another attempt is the message's age, within these bounds, so it doubles each
	// time. Each wait is then lengthened by up to a quarter, at random.
	shortestWait, longestWait = 2 * time.Second, time.Hour
	giveUpAfter               = 3 * 24 * time.Hour
	longestRetryAfter         = 24 * time.Hour

	shortestSecret = 24 // bytes, as the standard has it
)

// A Sender posts to one URL.
type Sender struct {
	url     string
	signers []*standardwebhooks.Webhook
	client  *http.Client
	pause   pause
}

// New returns a sender that signs with each of some secrets, which spaces or commas
// separate. Its errors quote neither argument, as both may be secret.
func New(address, secrets string) (*Sender, error) {
	if u, err := url.Parse(address); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return nil, errors.New("the webhook's URL must start with http:// or https://")
	}
	noRedirects := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	s := &Sender{url: address, client: &http.Client{Timeout: timeout, CheckRedirect: noRedirects}}
	for secret := range strings.FieldsSeq(strings.ReplaceAll(secrets, ",", " ")) {
		key, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(secret, "whsec_"))
		if err != nil || len(key) < shortestSecret {
			return nil, errBadSecret
		}
		signer, err := standardwebhooks.NewWebhookRaw(key)
		if err != nil {
			return nil, err
		}
		s.signers = append(s.signers, signer)
	}
	if s.signers == nil {
		return nil, errBadSecret
	}
	return s, nil
}

var errBadSecret = fmt.Errorf("each of the webhook's secrets must be at least %d bytes in base64, on one line (make one with: echo whsec_$(openssl rand -base64 32))", shortestSecret)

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
			d := delivery{m, Event{Type: cmp.Or(types[m.Type], VerdictChanged), Timestamp: m.Time}}
			if err := json.Unmarshal(m.Session, &d.event.Data); err != nil {
				return err
			}
			if d.event.Data.Previous = tactus.Verdict(m.PreviousVerdict); d.event.Data.Evidence == nil {
				d.event.Data.Evidence, d.event.Data.Browser = map[string]tactus.Evidence{}, "none" // The first release stored neither.
			}
			d.event.Data.Level, d.event.Data.Label, d.event.Data.Context = tactus.Level(m.Level), m.Label, m.Context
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
	_, err := s.pause.left(engine.Now())
	if err == nil {
		err = s.send(ctx, d, engine.Now)
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), timeout) // the outcome is worth storing even at shutdown
	defer cancel()
	switch age := engine.Now().Sub(d.Time); {
	case err == nil:
		report(Delivered, nil)
	case age >= giveUpAfter:
		report(Abandoned, err)
	default:
		report(Postponed, err)
		paused, _ := s.pause.left(engine.Now())
		wait := max(min(max(age, shortestWait), longestWait), paused)
		return admin.Of(engine).PostponeMessage(ctx, d.Message, wait+rand.N(wait/4))
	}
	return admin.Of(engine).DismissMessage(ctx, d.Message)
}

func (s *Sender) send(ctx context.Context, d delivery, now func() time.Time) error {
	body, err := json.Marshal(d.event)
	if err != nil {
		return err
	}
	sent, signatures := now(), make([]string, len(s.signers))
	for i, signer := range s.signers {
		if signatures[i], err = signer.Sign(d.ID, sent, body); err != nil {
			return err
		}
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.url, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set(standardwebhooks.HeaderWebhookID, d.ID)
	request.Header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(sent.Unix(), 10))
	request.Header.Set(standardwebhooks.HeaderWebhookSignature, strings.Join(signatures, " "))

	response, err := s.client.Do(request)
	if err != nil {
		return errors.Unwrap(err) // without the URL
	}
	defer func() { _ = response.Body.Close() }()
	_, _ = io.CopyN(io.Discard, response.Body, 64<<10) // so that the connection can be used again
	if response.StatusCode/100 != 2 {
		s.pause.follow(response, now())
		return fmt.Errorf("the receiver answered %d", response.StatusCode)
	}
	return nil
}
