// Package client calls a Tactus service from a site's backend. It depends only
// on the standard library.
//
// Call [Client.SignIn] at sign-in and give the token to the page. Before a
// sensitive action call [Client.Check] with the page's proof, and unless the
// action is [Allow], ask for a second factor and report how it went.
package client

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

// A Client is safe for concurrent use.
type Client struct {
	// HTTP makes the requests. New sets it to one with a timeout.
	HTTP *http.Client

	// Patience is how long a call may spend waiting to try again, as a busy
	// service asks with Retry-After. New sets it to 5 seconds.
	Patience time.Duration

	base, key string
}

// New returns a client of the service at a URL, such as http://127.0.0.1:8080.
func New(baseURL, apiKey string) *Client {
	return &Client{&http.Client{Timeout: 30 * time.Second}, 5 * time.Second, strings.TrimRight(baseURL, "/"), apiKey}
}

// StartSession starts a session. Trusted says that the visitor has just proved
// to be the owner, so that their input is learnt.
func (c *Client) StartSession(ctx context.Context, account string, trusted bool) (NewSession, error) {
	return c.SignIn(ctx, account, trusted, "")
}

// SignIn is [Client.StartSession] with the proof that the sign-in page made, which
// has its entries and its browser. One that is no good gives no evidence.
func (c *Client) SignIn(ctx context.Context, account string, trusted bool, proof string) (NewSession, error) {
	return c.Start(ctx, Start{Account: account, Trusted: trusted, Proof: proof})
}

// Start is [Client.SignIn] with a context for the history.
func (c *Client) Start(ctx context.Context, start Start) (NewSession, error) {
	if err := checkUTF8("account", start.Account); err != nil {
		return NewSession{}, err
	}
	return call[NewSession](ctx, c, http.MethodPost, "/v1/sessions", start)
}

// Check returns what to do with one request, on the evidence of the browser that
// made it. It uses up the proof even if the answer is lost, so after an error
// challenge the visitor rather than call it again.
func (c *Client) Check(ctx context.Context, id string, check Check) (Session, error) {
	return call[Session](ctx, c, http.MethodPost, sessionPath(id)+"/checks", struct {
		Level   Level             `json:"level,omitempty"`
		Proof   string            `json:"proof"` // never omitted, or a visitor could avoid the need for one
		Fresh   float64           `json:"fresh,omitempty"`
		Label   string            `json:"label,omitempty"`
		Context map[string]string `json:"context,omitempty"`
	}{check.Level, check.Proof, max(check.Fresh, 0).Seconds(), check.Label, check.Context})
}

// CheckSession returns the verdict and action of a session as a whole. It cannot
// tell which browser is asking, or whether all input has arrived: [Client.Check]
// can. A positive fresh allows only on evidence that recent.
func (c *Client) CheckSession(ctx context.Context, id string, fresh time.Duration) (Session, error) {
	path := sessionPath(id)
	if fresh > 0 {
		path += "?fresh=" + strconv.FormatFloat(fresh.Seconds(), 'f', -1, 64)
	}
	return call[Session](ctx, c, http.MethodGet, path, nil)
}

// ConfirmSession reports that the visitor passed a second factor.
func (c *Client) ConfirmSession(ctx context.Context, id string) (Session, error) {
	return call[Session](ctx, c, http.MethodPost, sessionPath(id)+"/confirm", nil)
}

// ConfirmBrowser is [Client.ConfirmSession] for the browser that made a proof.
// A proof that is no good confirms nobody, and gets a challenge.
func (c *Client) ConfirmBrowser(ctx context.Context, id, proof string) (Session, error) {
	return call[Session](ctx, c, http.MethodPost, sessionPath(id)+"/confirm", map[string]any{"proof": proof})
}

// RejectSession reports that the visitor failed a second factor.
func (c *Client) RejectSession(ctx context.Context, id string) (Session, error) {
	return call[Session](ctx, c, http.MethodPost, sessionPath(id)+"/reject", nil)
}

// ForceVerdict sets a session's verdict, on a service in test mode.
func (c *Client) ForceVerdict(ctx context.Context, id string, verdict Verdict) (Session, error) {
	return call[Session](ctx, c, http.MethodPut, sessionPath(id)+"/verdict", map[string]any{"verdict": verdict})
}

// EndSession ends a session, at logout or when consent is withdrawn.
func (c *Client) EndSession(ctx context.Context, id string) error {
	return c.do(ctx, http.MethodDelete, sessionPath(id), nil, nil)
}

// AddBatch sends input as the page's collector does.
func (c *Client) AddBatch(ctx context.Context, batch Batch) error {
	if err := checkUTF8("stream", batch.Stream); err != nil {
		return err
	}
	batch.Keys = orEmpty(batch.Keys)
	return c.do(ctx, http.MethodPost, eventsPath, batch, nil)
}

// Enroll adds the owner's typing to an account. Give touches for each keystroke or for none.
func (c *Client) Enroll(ctx context.Context, account string, keys []Keystroke, touches ...Touch) (Enrollment, error) {
	return c.EnrollSample(ctx, account, Sample{Keys: keys, Touches: touches})
}

// EnrollSample is [Client.Enroll] for input of any kind.
func (c *Client) EnrollSample(ctx context.Context, account string, sample Sample) (Enrollment, error) {
	sample.Keys = orEmpty(sample.Keys)
	return call[Enrollment](ctx, c, http.MethodPost, accountPath(account)+"/enroll", sample)
}

// Verify judges typing against an account. The same typing matches only once.
func (c *Client) Verify(ctx context.Context, account string, keys []Keystroke, touches ...Touch) (Result, error) {
	return c.VerifySample(ctx, account, Sample{Keys: keys, Touches: touches})
}

// VerifySample is [Client.Verify] for input of any kind.
func (c *Client) VerifySample(ctx context.Context, account string, sample Sample) (Result, error) {
	sample.Keys = orEmpty(sample.Keys)
	return call[Result](ctx, c, http.MethodPost, accountPath(account)+"/verify", sample)
}

// Identify returns the top accounts that typing may belong to.
func (c *Client) Identify(ctx context.Context, keys []Keystroke, top int) (Identification, error) {
	return call[Identification](ctx, c, http.MethodPost, "/v1/identify", map[string]any{"keys": orEmpty(keys), "top": top})
}

// Account returns an account, with its devices and known browsers.
func (c *Client) Account(ctx context.Context, account string) (Account, error) {
	return call[Account](ctx, c, http.MethodGet, accountPath(account), nil)
}

// Export returns an account with its stored timings, as JSON to hand to its owner.
func (c *Client) Export(ctx context.Context, account string) (json.RawMessage, error) {
	return call[json.RawMessage](ctx, c, http.MethodGet, accountPath(account)+"/export", nil)
}

// RemoveDevice forgets one of an account's devices.
func (c *Client) RemoveDevice(ctx context.Context, account string, id int) error {
	return c.do(ctx, http.MethodDelete, accountPath(account)+"/devices/"+strconv.Itoa(id), nil, nil)
}

// RemoveBrowser forgets one of an account's known browsers.
func (c *Client) RemoveBrowser(ctx context.Context, account string, id int) error {
	return c.do(ctx, http.MethodDelete, accountPath(account)+"/browsers/"+strconv.Itoa(id), nil, nil)
}

// Erase removes an account and its sessions.
func (c *Client) Erase(ctx context.Context, account string) error {
	return c.do(ctx, http.MethodDelete, accountPath(account), nil, nil)
}

func orEmpty(keys []Keystroke) []Keystroke {
	if keys == nil {
		return []Keystroke{}
	}
	return keys
}

// checkUTF8 is for names sent in JSON. json.Marshal would replace their bad bytes
// with U+FFFD, and the service would then take two different names for one.
func checkUTF8(kind, name string) error {
	if !utf8.ValidString(name) {
		return fmt.Errorf("tactus: the %s's name is not UTF-8", kind)
	}
	return nil
}

const eventsPath = "/v1/events"

func sessionPath(id string) string   { return "/v1/sessions/" + escape(id) }
func accountPath(name string) string { return "/v1/accounts/" + escape(name) }

// escape also hides dots, or the names . and .. would be read as directories.
func escape(segment string) string { return strings.ReplaceAll(url.PathEscape(segment), ".", "%2E") }
