package tactus

import (
	"cmp"
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"slices"
	"time"

	"github.com/tactus-auth/tactus/internal/decide"
	"github.com/tactus-auth/tactus/internal/session"
	"github.com/tactus-auth/tactus/internal/store"
)

// Errors about sessions, which callers can tell apart with [errors.Is].
var (
	ErrNoSession     = errors.New("no such session; it may have ended or expired")
	ErrBatchConflict = session.ErrConflict // other keystrokes came under the same stream and seq
	ErrSessionFull   = session.ErrFull     // it has had as many streams or batches as it may
	ErrTooFast       = session.ErrTooFast  // the batch may be sent again shortly
)

// A Batch is some keystrokes from one document:
//
//	Stream    string // names the document, which has its own clock
//	Seq       int    // counts the stream's batches from zero
//	Keys      []timeline.Keystroke
//	Touches   []timeline.Touch // nil, or one for each of Keys
//	TimerStep float64 // of the page's timer, if it was measured
//	Automated bool    // whether the browser says that a program controls it
type Batch = session.Batch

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
	Action      Action `json:"action" enum:"allow,challenge,deny"`
	Recommended Action `json:"recommended_action" enum:"allow,challenge,deny"`

	// LastEvidence is the time of the latest typing that matched, confirm or
	// trusted start, or nil if there has been none.
	LastEvidence *time.Time `json:"last_evidence_at"`

	Trusted    bool      `json:"trusted"`    // whether its typing is being learnt
	Challenged bool      `json:"challenged"` // whether a check has ever recommended anything but Allow
	Started    time.Time `json:"started_at"`
	Expires    time.Time `json:"expires_at"` // unless it is used again
}

// MaxSessions is the most that an account has at once. One more ends the one
// that was used longest ago.
const MaxSessions = 1000

// StartSession starts following a visit to an account, which need not have been
// enrolled. Trusted says that the visitor has just proved to be the owner, so
// that the profile learns their typing until the typist changes.
func (e *Engine) StartSession(ctx context.Context, account string, trusted bool) (NewSession, error) {
	if err := checkName(account); err != nil {
		return NewSession{}, err
	}
	id, err := e.store.NewID(ctx)
	if err != nil {
		return NewSession{}, err
	}
	names := NewSession{e.store.NewHandle(id), e.store.NewHandle(id)}
	err = e.updateOrCreate(ctx, account, func(c *change) error {
		c.settle(nil)
		if len(c.sessions) >= MaxSessions {
			c.end(slices.MinFunc(c.sessions, func(a, b *liveSession) int { return cmp.Compare(a.Used, b.Used) }))
		}
		if trusted {
			c.setFailed(nil)
		}
		c.memories(nil) // now, rather than while a batch waits
		s := &liveSession{Session: session.New(trusted, c.now), id: id}
		s.ID, s.TokenHash = names.ID, hashToken(names.Token)
		c.sessions = append(c.sessions, s)
		s.Reported = c.state(s, 0).Verdict
		c.schedule(s)
		c.edit.Count = []string{countStarted}
		return nil
	})
	if err != nil {
		return NewSession{}, err
	}
	e.dossiers.noteSession(id, account)
	return names, nil
}

func hashToken(token string) []byte {
	hash := sha256.Sum256([]byte(token))
	return hash[:]
}

func holdsToken(token string) func(*liveSession) bool {
	hash := hashToken(token)
	return func(s *liveSession) bool { return subtle.ConstantTimeCompare(s.TokenHash, hash) == 1 }
}

// AddBatch judges and durably stores a batch from the page that holds token.
// Batches may come in any order, and a repeated one changes nothing.
func (e *Engine) AddBatch(ctx context.Context, token string, batch Batch) error {
	if err := batch.Check(); err != nil {
		return invalid("%w", err)
	}
	return e.updateSession(ctx, token, holdsToken(token), func(c *change, s *liveSession) error {
		if isNew, err := s.Admit(batch, c.now); !isNew {
			return err
		}
		c.settle(s)
		s.Add(c.setting(s), batch, c.key, c.memories(s))
		if s.Owes() && !c.accountTemplate().Ready() {
			c.settle(nil) // searches and lists find only what the store has
		}
		c.report(s)
		return nil
	})
}

// CheckSession returns the state of a session, covering every batch that has
// been added, for a site that is about to act on it. A positive fresh shortens
// Policy.Fresh. A check keeps the session alive, and counts it as challenged if
// it would not be allowed.
func (e *Engine) CheckSession(ctx context.Context, id string, fresh time.Duration) (SessionState, error) {
	return e.onSession(ctx, id, fresh, func(c *change, s *liveSession) error {
		c.check(s, fresh)
		return nil
	})
}

// Authorize is [Engine.CheckSession] for an ID that came from a visitor. It
// returns [ErrNoSession] unless the session is the account's.
func (e *Engine) Authorize(ctx context.Context, id, account string, fresh time.Duration) (SessionState, error) {
	return e.onSession(ctx, id, fresh, func(c *change, s *liveSession) error {
		if c.name != account {
			return ErrNoSession
		}
		c.check(s, fresh)
		return nil
	})
}

func (c *change) check(s *liveSession, fresh time.Duration) {
	c.settle(s)
	if !s.Challenged && c.state(s, fresh).Recommended != Allow {
		s.Challenged, c.edit.Count = true, []string{countChallenged}
		c.save(s)
	}
	// Renewing at every check would make each a write.
	if !s.Used.Within(min(time.Minute, c.engine.policy.Idle/10), c.now) {
		s.Used = session.At(c.now)
		c.save(s)
	}
}

// ConfirmSession records that the visitor has passed a second factor. The
// session is allowed and trusted, and its earlier typing is learnt unless it
// read as another person's.
func (e *Engine) ConfirmSession(ctx context.Context, id string) (SessionState, error) {
	return e.onSession(ctx, id, 0, func(c *change, s *liveSession) error {
		c.settle(s)
		c.setFailed(nil)
		s.Confirm(c.setting(s))
		c.report(s)
		return nil
	})
}

// RejectSession records that the visitor has failed a second factor. All that
// the session taught is unlearnt, and only a confirm can allow it again.
func (e *Engine) RejectSession(ctx context.Context, id string) (SessionState, error) {
	return e.onSession(ctx, id, 0, func(c *change, s *liveSession) error {
		s.Reject(sessionProfile{c, s})
		c.report(s)
		return nil
	})
}

// ForceVerdict fixes a session's verdict until it is confirmed or rejected, for
// a site's own tests. It needs Policy.TestMode.
func (e *Engine) ForceVerdict(ctx context.Context, id string, verdict Verdict) (SessionState, error) {
	switch {
	case !e.policy.TestMode:
		return SessionState{}, invalid("a verdict can be forced only in test mode")
	case !slices.Contains(session.Verdicts, verdict):
		return SessionState{}, invalid("the verdict must be one of %v", session.Verdicts)
	}
	return e.onSession(ctx, id, 0, func(c *change, s *liveSession) error {
		s.Forced = verdict
		c.report(s)
		return nil
	})
}

// EndSession ends a session: its token stops working, what it taught becomes
// permanent, and its other timings are deleted.
func (e *Engine) EndSession(ctx context.Context, id string) error {
	return e.updateSession(ctx, id, hasID(id), func(c *change, s *liveSession) error {
		c.end(s)
		return nil
	})
}

func (c *change) end(s *liveSession) {
	s.End(sessionProfile{c, s})
	c.remember(&s.Seen)
	c.sessions = slices.DeleteFunc(c.sessions, func(other *liveSession) bool { return other == s })
	c.edit.Delete = append(c.edit.Delete, s.id, s.annexID)
}

// schedule has the session stored, and looked at again when it may have expired.
func (c *change) schedule(s *liveSession) {
	c.due = map[*liveSession]time.Time{s: c.engine.policy.expiry(s.Session)}
	c.save(s)
}

func (c *change) find(id store.ID) *liveSession {
	for _, s := range c.sessions {
		if s.id == id {
			return s
		}
	}
	return nil
}

func (c *change) expired(s *liveSession) bool {
	return !c.now.Before(c.engine.policy.expiry(s.Session))
}

func hasID(id string) func(*liveSession) bool {
	return func(s *liveSession) bool { return subtle.ConstantTimeCompare([]byte(s.ID), []byte(id)) == 1 }
}

// updateSession is update for the live session that a handle leads to, provided
// that it owns the handle.
func (e *Engine) updateSession(ctx context.Context, handle string, owns func(*liveSession) bool, do func(*change, *liveSession) error) error {
	id := e.store.Locate(handle)
	account, err := e.accountOf(ctx, id)
	if err != nil {
		return err
	}
	return e.update(ctx, account, func(c *change) error {
		s := c.find(id)
		if s == nil || !owns(s) || c.expired(s) {
			return ErrNoSession
		}
		return do(c, s)
	})
}

// onSession runs do on the session with an ID, and returns its state afterwards.
func (e *Engine) onSession(ctx context.Context, id string, fresh time.Duration, do func(*change, *liveSession) error) (SessionState, error) {
	var state SessionState
	err := e.updateSession(ctx, id, hasID(id), func(c *change, s *liveSession) error {
		err := do(c, s)
		state = c.state(s, fresh)
		return err
	})
	if err == nil && state.Action == Allow {
		// While batches are being refused, the state may be a stranger's.
		err = e.Ready(ctx)
	}
	if err != nil {
		return SessionState{}, err
	}
	return state, nil
}

func (c *change) state(s *liveSession, fresh time.Duration) SessionState {
	policy := c.engine.policy
	if fresh <= 0 || fresh > policy.Fresh {
		fresh = policy.Fresh
	}
	state := SessionState{
		ID: s.ID, Result: s.Result(c.setting(s)), Trusted: s.Teaching.Trusted, Challenged: s.Challenged,
		Started: s.Started.Time(), Expires: policy.expiry(s.Session),
	}
	if s.Evidence != 0 {
		state.LastEvidence = new(s.Evidence.Time())
	}
	vouched, withdrawn := s.Vouched(fresh, c.now), s.Withdrawn
	if policy.TestMode && s.Forced != "" {
		state.Result, vouched, withdrawn = decide.Abstain(s.Forced, Forced, s.Keystrokes), s.Forced == Match, false
	}
	state.Account, state.Recommended = c.name, policy.recommend(state.Verdict, vouched, withdrawn)
	if state.Action = state.Recommended; policy.Observe {
		state.Action = Allow
	}
	return state
}
