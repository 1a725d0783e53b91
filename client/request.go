package client

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"
	"strconv"
	"time"
)

// An Error is the service's refusal of a call.
type Error struct {
	Status  int      `json:"status"`
	Type    string   `json:"type"`
	Detail  string   `json:"detail"`
	Reasons []string `json:"reasons"` // for typing refused as a replay or a machine's

	// RetryAfter, unless zero, is how soon the call may succeed.
	RetryAfter time.Duration `json:"-"`
}

// Overloaded is the Type of an [Error] for a call that the service did not
// begin. After any other 503, a change may or may not have been made.
const Overloaded = "urn:tactus:overloaded"

// ErrNotFound matches the [Error] for a session that is over, or for an account,
// device or browser that the service does not have.
var ErrNotFound = errors.New("tactus: not found")

// Is is for [errors.Is].
func (e *Error) Is(target error) bool {
	return target == ErrNotFound && e.Status == http.StatusNotFound
}

func (e *Error) Error() string {
	return fmt.Sprintf("tactus: %d: %s", e.Status, cmp.Or(e.Detail, http.StatusText(e.Status)))
}

// retryable reports whether a repeat of the call may succeed, and is safe. It is not
// safe for a sample that may have been stored, which would be taken for a replay,
// or for a check whose proof may have been used up.
func (e *Error) retryable(method, path string) bool {
	return e.RetryAfter > 0 &&
		(e.Type == Overloaded || path == eventsPath || method == http.MethodGet && e.Status == http.StatusServiceUnavailable)
}

func call[T any](ctx context.Context, c *Client, method, path string, body any) (answer T, err error) {
	err = c.do(ctx, method, path, body, &answer)
	return answer, err
}

func (c *Client) do(ctx context.Context, method, path string, body, answer any) (err error) {
	var data []byte
	if body != nil {
		if data, err = json.Marshal(body); err != nil {
			return err
		}
	}
	for patience := c.Patience; ; {
		err := c.try(ctx, method, path, data, answer)
		refusal, refused := errors.AsType[*Error](err)
		if !refused || !refusal.retryable(method, path) {
			return err
		}
		// The jitter keeps clients that were refused together from retrying together.
		wait := refusal.RetryAfter + rand.N(refusal.RetryAfter/2)
		deadline, bounded := ctx.Deadline()
		if patience -= wait; patience < 0 || bounded && wait > time.Until(deadline) {
			return err
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return errors.Join(ctx.Err(), err)
		}
	}
}

func (c *Client) try(ctx context.Context, method, path string, body []byte, answer any) error {
	request, err := http.NewRequestWithContext(ctx, method, c.base+path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+c.key)
	request.Header.Set("Content-Type", "application/json")
	response, err := c.HTTP.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		failure.URL = c.base // The path would put a session's ID or a name in the caller's log.
	}
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	data, err := io.ReadAll(response.Body)
	if err != nil {
		return err
	}
	if response.StatusCode/100 != 2 {
		refusal := &Error{Status: response.StatusCode}
		_ = json.Unmarshal(data, refusal) // a proxy's answer may be no problem document
		if seconds, err := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 31); err == nil {
			refusal.RetryAfter = time.Duration(seconds) * time.Second
		}
		return refusal
	}
	if answer == nil {
		return nil
	}
	return json.Unmarshal(data, answer)
}
