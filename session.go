package tactus

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/tactus-auth/tactus/internal/account"
	"github.com/tactus-auth/tactus/internal/decide"
	"github.com/tactus-auth/tactus/internal/history"
	"github.com/tactus-auth/tactus/internal/session"
	"github.com/tactus-auth/tactus/internal/store"
)

// A NewSession holds the two names of a session.
type NewSession struct {
	// ID is for the site's backend, and Token for the page. The token can only
	// add batches, and cannot be had again.
	ID    string `json:"id"`
	Token string `json:"token"`
}

// A SessionState is the verdict on a session, and what to do about it.
type SessionState struct {
	ID string `json:"id"`
	Result

	// Recommended differs from Action only under Policy.Observe.
	Action      Action `json:"action"`
	Recommended Action `json:"recommended_action"`

	// LastEvidence is the time of the latest input that matched, confirm or
	// trusted start, or nil if there has been none.
	LastEvidence *time.Time `json:"last_evidence_at"`

	Trusted    bool      `json:"trusted"`    // whether its input is being learnt
	Challenged bool      `json:"challenged"` // whether a check has ever recommended anything but Allow
	Started    time.Time `json:"started_at"`
	Expires    time.Time `json:"expires_at"` // unless it is used again
}

func (e *Engine) sessionState(s account.Status) SessionState {
	state := SessionState{
		ID: s.ID, Result: newResult(s.Account, s.Result), Action: Action(s.Action), Recommended: Action(s.Action),
		Trusted: s.Trusted, Challenged: s.Challenged, Started: s.Started, Expires: s.Expires,
	}
	if state.Browser = s.Browser; !s.Evidence.IsZero() {
		state.LastEvidence = &s.Evidence
	}
	if e.policy.Observe {
		state.Action = Allow
	}
	return state
}

// answer refuses to allow while the store takes no writes, since the batches that
// it is refusing may be a stranger's.
func (e *Engine) answer(ctx context.Context, s account.Status, err error) (SessionState, error) {
	state := e.sessionState(s)
	if err == nil && state.Action == Allow {
		err = e.Ready(ctx)
	}
	if err != nil {
		return SessionState{}, err
	}
	return state, nil
}

// MaxSessions is the most that an account has at once. One more ends the one
// that was used longest ago.
const MaxSessions = account.MaxSessions

// StartSession starts following a visit to an account, which need not have been
// enrolled. Trusted says that the visitor has just proved to be the owner, so the
// profile learns their input until the person changes or the evidence goes stale.
func (e *Engine) StartSession(ctx context.Context, account string, trusted bool) (NewSession, error) {
	return e.Start(ctx, Start{Account: account, Trusted: trusted})
}

// SignIn is [Engine.StartSession] with the proof that the sign-in page made, which
// has its entries and its browser. One that is no good gives no evidence.
func (e *Engine) SignIn(ctx context.Context, account string, trusted bool, proof string) (NewSession, error) {
	return e.Start(ctx, Start{Account: account, Trusted: trusted, Proof: proof})
}

// A Start holds the arguments of [Engine.SignIn], and a context for the history.
type Start struct {
	Account string
	Trusted bool
	Proof   string
	Context Context
}

// Start is the general form of [Engine.StartSession].
func (e *Engine) Start(ctx context.Context, start Start) (s NewSession, err error) {
	if err = cmp.Or(checkName(start.Account), start.Context.check()); err == nil {
		s.ID, s.Token, err = e.accounts.StartSession(ctx, start.Account, start.Trusted, start.Proof, start.Context)
	}
	return s, err
}

// A Level says how sensitive a request is.
type Level string

// The levels, and what each allows by default if nothing speaks against the visitor.
const (
	Low    Level = "low"    // a proof from a known browser, or whatever Normal allows
	Normal Level = "normal" // a match, a confirm or a trusted start within Policy.Fresh
	High   Level = "high"   // a proof, and a strong match or a confirm within two minutes
)

// A Check is what a site asks of a session that it is about to act on.
type Check struct {
	Level Level         // defaults to Normal
	Fresh time.Duration // if positive, shortens the level's freshness

	// Proof, unless nil, is what the page sent with its request. The answer then
	// rests on that browser's evidence alone. An empty, used or stale one is challenged.
	Proof *string

	// Account, unless nil, must be the session's. Set it if the ID came from the visitor.
	Account *string

	// Label is the site's name for the request, such as "transfer". The history keeps it, and Context.
	Label   string
	Context Context
}

// Check returns the state of a session, covering every batch that has been added.
// It keeps the session alive, goes in the history, and counts the session as challenged
// if it would not be allowed.
func (e *Engine) Check(ctx context.Context, id string, c Check) (SessionState, error) {
	if !slices.Contains([]Level{"", Low, Normal, High}, c.Level) {
		return SessionState{}, invalid("the level must be low, normal or high")
	}
	if err := cmp.Or(checkText("the label", c.Label, MaxLabel), c.Context.check()); err != nil {
		return SessionState{}, err
	}
	s, err := e.accounts.Check(ctx, id, account.Check{
		Level: session.Level(c.Level), Fresh: c.Fresh, Proof: c.Proof, Account: c.Account, Label: c.Label, Context: c.Context,
	})
	return e.answer(ctx, s, err)
}

// CheckSession is [Engine.Check] at the level Normal, with no proof.
func (e *Engine) CheckSession(ctx context.Context, id string, fresh time.Duration) (SessionState, error) {
	return e.Check(ctx, id, Check{Fresh: fresh})
}

// ConfirmSession records that the visitor has passed a second factor. The session
// is allowed and trusted, its browser becomes known, and its recent input is learnt
// unless it read as another person's.
func (e *Engine) ConfirmSession(ctx context.Context, id string) (SessionState, error) {
	s, err := e.accounts.Confirm(ctx, id, nil)
	return e.answer(ctx, s, err)
}

// ConfirmBrowser is [Engine.ConfirmSession] for the browser that made a proof.
// A proof that is no good confirms nobody, and gets a challenge.
func (e *Engine) ConfirmBrowser(ctx context.Context, id, proof string) (SessionState, error) {
	s, err := e.accounts.Confirm(ctx, id, &proof)
	return e.answer(ctx, s, err)
}

// RejectSession records that the visitor has failed a second factor. Only a confirm
// can allow the session again. The profile loses what it learnt from the session
// since the person changed, or all of it if no change was seen.
func (e *Engine) RejectSession(ctx context.Context, id string) (SessionState, error) {
	s, err := e.accounts.Reject(ctx, id)
	return e.answer(ctx, s, err)
}

// ForceVerdict fixes a session's verdict until it is confirmed or rejected, for
// a site's own tests. It needs Policy.TestMode.
func (e *Engine) ForceVerdict(ctx context.Context, id string, verdict Verdict) (SessionState, error) {
	switch {
	case !e.policy.TestMode:
		return SessionState{}, invalid("a verdict can be forced only in test mode")
	case !slices.Contains(decide.Verdicts, decide.Verdict(verdict)):
		return SessionState{}, invalid("the verdict must be one of %v", decide.Verdicts)
	}
	s, err := e.accounts.Force(ctx, id, decide.Verdict(verdict))
	return e.answer(ctx, s, err)
}

// EndSession ends a session: its token stops working, what the profile learnt from
// it becomes permanent, and its other timings are deleted.
func (e *Engine) EndSession(ctx context.Context, id string) error {
	return e.accounts.EndSession(ctx, id)
}

// A Window is a session's verdict at the end of one window of its input. Its
// Keystrokes counts from the start of the session. Its Evidence has each channel's
// score of its own latest input, even while a mismatch stands.
type Window struct {
	Time    time.Time `json:"time"`
	Visitor int       `json:"visitor,omitempty"` // numbers the session's browsers from zero
	Result
	Typing *TypingWindow `json:"typing,omitempty"`
}

func newWindow(w history.Window) Window {
	r := newResult("", w.Result)
	r.Browser = "" // It is not kept.
	return Window{w.Time, w.Visitor, r, newTypingWindow(w.Typing)}
}

// SessionHistory returns a session's state and its latest 200 windows, oldest
// first. It neither renews the session nor counts as a check. [Engine.SessionWindows]
// returns the earlier ones too.
func (e *Engine) SessionHistory(ctx context.Context, id string) (SessionState, []Window, error) {
	s, windows, err := e.accounts.History(ctx, id)
	state, err := e.answer(ctx, s, err)
	return state, convert(windows, newWindow), err
}

// A SessionPage is part of the list of live sessions.
type SessionPage struct {
	Sessions []SessionState `json:"sessions"`
	Next     string         `json:"next,omitempty"` // the cursor of the next page, if there is one
}

// MaxSessionPage is the most that Sessions returns at once.
const MaxSessionPage = 500

// Sessions returns up to limit live sessions, newest first, from an empty cursor
// or a page's Next. Like [Engine.SessionHistory], it changes nothing.
func (e *Engine) Sessions(ctx context.Context, cursor string, limit int) (SessionPage, error) {
	before := store.ID(math.MaxInt64)
	if cursor != "" {
		before = e.store.Locate(ctx, cursor)
	}
	switch {
	case limit < 1 || limit > MaxSessionPage:
		return SessionPage{}, invalid("the limit must be from 1 to %d, not %d", MaxSessionPage, limit)
	case before == 0:
		return SessionPage{}, invalid("the cursor is not one that a page gave")
	}
	live, next, err := e.accounts.Sessions(ctx, before, limit)
	page := SessionPage{Sessions: convert(live, e.sessionState)}
	if next != 0 {
		page.Next = e.store.NewHandle(next)
	}
	return page, err
}
