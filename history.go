package tactus

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/tactus-auth/tactus/internal/account"
	"github.com/tactus-auth/tactus/internal/decide"
	"github.com/tactus-auth/tactus/internal/history"
	"github.com/tactus-auth/tactus/internal/store"
)

// An EventType says what happened in a session.
type EventType string

// The types.
const (
	EventStart   EventType = "start"
	EventVerdict EventType = "verdict" // it changed, or a replay, automation or too many attempts were first seen
	EventCheck   EventType = "check"
	EventConfirm EventType = "confirm"
	EventReject  EventType = "reject"
	EventEnd     EventType = "end"
	EventFraud   EventType = "fraud" // see [Engine.MarkFraud]
	EventPaste   EventType = "paste" // text arrived without typing
)

// A HistoryEvent is one thing that happened in a session, with the session's state just after
// it. A check's is the answer that it got. Scores are rounded to hundredths.
type HistoryEvent struct {
	Cursor  string    `json:"cursor,omitempty"` // continues after this event, and is no other's
	Time    time.Time `json:"time"`
	Type    EventType `json:"type"`
	Session string    `json:"session,omitempty"` // its ID
	Result

	// Recommended differs from Action only under Policy.Observe.
	Action      Action `json:"action"`
	Recommended Action `json:"recommended_action"`

	// Visitor numbers the session's browsers from zero, and says whose state this is.
	Visitor int `json:"visitor"`

	// LastEvidence is the time of the latest match, confirm or trusted start, if any.
	// Vouched says that it was not a match.
	LastEvidence *time.Time `json:"last_evidence_at"`
	Vouched      bool       `json:"vouched"`
	Trusted      bool       `json:"trusted"`
	Flagged      bool       `json:"flagged"` // whether only a confirm could allow the visitor

	Level   Level   `json:"level,omitempty"`                      // of a check
	Proof   string  `json:"proof,omitempty" enum:"good,bad,none"` // of a check
	Support float64 `json:"support,omitempty"`                    // of a check: the highest threshold at which it would have allowed
	Label   string  `json:"label,omitempty"`                      // of a check
	Context Context `json:"context,omitempty"`                    // of a start or a check

	Cause string `json:"cause,omitempty" enum:"site,admin,expired,displaced"` // of an end
	Actor string `json:"actor,omitempty"`                                     // who, as an admin, ended the session or marked it

	Characters int `json:"characters,omitempty"` // of a paste
}

func newEvent(e account.Event) HistoryEvent {
	event := HistoryEvent{
		Cursor: strconv.FormatInt(e.Number, 10), Time: e.Time, Type: EventType(e.Type), Session: e.Session, Result: newResult(e.Account, e.Result),
		Action: Action(e.Action), Recommended: Action(e.Action), Visitor: e.Visitor, Vouched: e.Vouched, Trusted: e.Trusted, Flagged: e.Flagged,
		Level: Level(e.Level), Proof: e.Proof, Support: e.Support, Label: e.Label, Context: e.Context, Cause: e.Cause, Actor: e.Actor,
		Characters: e.Characters,
	}
	if event.Browser = e.Browser; !e.Evidence.IsZero() {
		event.LastEvidence = &e.Evidence
	}
	if e.Observed {
		event.Action = Allow
	}
	return event
}

// A Context is a few short strings of the site's own, such as the visitor's address.
// Tactus keeps them in the history, and judges nothing by them.
type Context map[string]string

// The limits of a [Context] and of a check's label. Lengths are in bytes.
const (
	MaxContext      = 16 // strings
	MaxContextName  = 64
	MaxContextValue = 512
	MaxLabel        = 256
)

func (c Context) check() error {
	if len(c) > MaxContext {
		return invalid("the context has %d strings, and may have %d", len(c), MaxContext)
	}
	for name, value := range c {
		if err := cmp.Or(checkText("a name in the context", name, MaxContextName), checkText("a value in the context", value, MaxContextValue)); err != nil {
			return err
		}
	}
	return nil
}

func checkText(what, text string, limit int) error {
	switch {
	case len(text) > limit:
		return invalid("%s has %d bytes, and may have %d", what, len(text), limit)
	case !utf8.ValidString(text):
		return invalid("%s is not UTF-8", what)
	}
	return nil
}

// A HistoryQuery picks events. Each field that is set narrows it.
type HistoryQuery struct {
	Account      string
	Session      string    // its ID
	Since, Until time.Time // from the first, and before the second
	Types        []EventType
	Verdicts     []Verdict
	Actions      []Action // as recommended

	Latest bool   // gives the newest first
	Cursor string // a page's Next or an event's Cursor, from a query in the same order
	Limit  int    // up to MaxHistoryPage, which is also the default
}

// MaxHistoryPage is the most events that [Engine.History] returns at once.
const MaxHistoryPage = 1000

// A HistoryPage is part of the history.
type HistoryPage struct {
	Events []HistoryEvent `json:"events"`

	// Next is the cursor of the next page. The last page has one too, which gives the
	// events that come later. More says that there may be some already.
	Next string `json:"next"`
	More bool   `json:"more"`
}

// History returns events in the order in which they were stored. Following Next gives
// each exactly once, however many processes write. A call's events are stored before it
// returns, and kept for Policy.HistoryRetention.
func (e *Engine) History(ctx context.Context, q HistoryQuery) (HistoryPage, error) {
	query, err := q.forStore()
	if err != nil {
		return HistoryPage{}, err
	}
	if q.Session != "" {
		summary, err := e.accounts.Summary(ctx, q.Session)
		if err != nil {
			return HistoryPage{}, err
		}
		only := summary.Filter()
		if q.Account != "" && q.Account != only.Account {
			return HistoryPage{}, ErrNoSession
		}
		query.Account, query.Session = only.Account, only.Session
		query.Since, query.Until = cmp.Or(q.Since, only.Since), cmp.Or(q.Until, only.Until)
		if query.Cursor != 0 { // A follower must also see what comes long after the end.
			query.Until = q.Until
		}
	}
	events, page, err := e.accounts.Events(ctx, query)
	return HistoryPage{convert(events, newEvent), strconv.FormatInt(page.Next, 10), page.More}, err
}

func (q HistoryQuery) forStore() (store.EventQuery, error) {
	query := store.EventQuery{
		HistoryFilter: store.HistoryFilter{Account: q.Account, Since: q.Since, Until: q.Until},
		Backwards:     q.Latest, Limit: cmp.Or(q.Limit, MaxHistoryPage),
	}
	if err := checkName(q.Account); err != nil && q.Account != "" {
		return query, err
	}
	var err error
	if query.Cursor, err = strconv.ParseInt(cmp.Or(q.Cursor, "0"), 10, 64); err != nil || query.Cursor < 0 {
		return query, invalid("the cursor is not one that the history gave")
	}
	if query.Limit < 1 || query.Limit > MaxHistoryPage {
		return query, invalid("the limit must be from 1 to %d, not %d", MaxHistoryPage, q.Limit)
	}
	return query, cmp.Or(
		narrow(&query, "type", q.Types, history.Types, history.TypeTags),
		narrow[Verdict, decide.Verdict](&query, "verdict", q.Verdicts, decide.Verdicts, history.VerdictTags),
		narrow(&query, "action", q.Actions, history.Actions, history.ActionTags),
	)
}

// narrow makes a query pick the events that have any of the wanted values, if some are wanted.
func narrow[Public, T ~string](q *store.EventQuery, what string, wanted []Public, all []T, tags func(...T) int64) error {
	values := convert(wanted, func(value Public) T { return T(value) })
	for _, value := range values {
		if !slices.Contains(all, value) {
			return invalid("the %s must be one of %v, not %q", what, all, value)
		}
	}
	if len(values) > 0 {
		q.Tags = append(q.Tags, store.Tags(tags(values...)))
	}
	return nil
}

// SessionWindows returns the windows of a whole session, live or ended, oldest first.
// The first 10,000 are kept, and the last 200. Scores may be rounded to hundredths.
func (e *Engine) SessionWindows(ctx context.Context, id string) ([]Window, error) {
	windows, err := e.accounts.Windows(ctx, id)
	return convert(windows, newWindow), err
}

// MarkFraud records that a session in the history was not the owner's, and ends it if it
// is live. The profile forgets all the input that it learnt from the session, and any
// device or browser that the session added. What that input displaced does not come back.
func (e *Engine) MarkFraud(ctx context.Context, id string) error {
	return e.accounts.MarkFraud(ctx, id)
}
