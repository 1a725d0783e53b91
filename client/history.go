package client

import (
	"context"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
)

// A HistoryEvent is one thing that happened in a session, with the session's state just after it.
type HistoryEvent struct {
	Cursor  string    `json:"cursor"` // continues after this event
	Time    time.Time `json:"time"`
	Type    string    `json:"type"` // "start", "verdict", "check", "confirm", "reject", "end", "fraud" or "paste"
	Session string    `json:"session"`
	Result

	Action      Action `json:"action"`
	Recommended Action `json:"recommended_action"`

	Visitor      int       `json:"visitor"`          // numbers the session's browsers from zero
	LastEvidence time.Time `json:"last_evidence_at"` // zero if there had been none
	Vouched      bool      `json:"vouched"`          // whether that was a trusted start or a confirm
	Trusted      bool      `json:"trusted"`
	Flagged      bool      `json:"flagged"`

	Level   Level             `json:"level"`
	Proof   string            `json:"proof"`   // "good", "bad" or "none", for a check
	Support float64           `json:"support"` // the highest threshold at which a check would have allowed
	Label   string            `json:"label"`
	Context map[string]string `json:"context"`
	Cause   string            `json:"cause"` // of an end: "site", "admin", "expired" or "displaced"
	Actor   string            `json:"actor"`

	Characters int `json:"characters"` // of a paste
}

// A HistoryQuery picks events. Each field that is set narrows it.
type HistoryQuery struct {
	Account, Session string
	Since, Until     time.Time
	Types            []string
	Verdicts         []Verdict
	Actions          []Action
	Cursor           string // a page's Next
	Limit            int    // up to 1,000; the default is 100
}

// A HistoryPage is part of the history. The last page has a Next too, which gives the
// events that come later.
type HistoryPage struct {
	Events []HistoryEvent `json:"events"`
	Next   string         `json:"next"`
	More   bool           `json:"more"`
}

// History returns a page of events, oldest first.
func (c *Client) History(ctx context.Context, q HistoryQuery) (HistoryPage, error) {
	query := url.Values{}
	for name, value := range map[string]string{
		"account": q.Account, "session": q.Session, "cursor": q.Cursor,
		"type": joined(q.Types), "verdict": joined(q.Verdicts), "action": joined(q.Actions),
	} {
		if value != "" {
			query.Set(name, value)
		}
	}
	for name, t := range map[string]time.Time{"since": q.Since, "until": q.Until} {
		if !t.IsZero() {
			query.Set(name, t.Format(time.RFC3339Nano))
		}
	}
	if q.Limit != 0 {
		query.Set("limit", strconv.Itoa(q.Limit))
	}
	return call[HistoryPage](ctx, c, http.MethodGet, "/v1/history?"+query.Encode(), nil)
}

func joined[T ~string](values []T) string {
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = string(value)
	}
	return strings.Join(texts, ",")
}
