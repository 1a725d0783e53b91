package session

import (
	"slices"
	"time"

	"github.com/tactus-auth/tactus/internal/decide"
	"github.com/tactus-auth/tactus/internal/session/trust"
)

// An Action is what a site should do with a session's next sensitive request.
type Action string

// The three actions.
const (
	Allow     Action = "allow"
	Challenge Action = "challenge"
	Deny      Action = "deny"
)

// A Policy is the part of package tactus's that governs sessions, with its defaults filled in.
type Policy struct {
	Fresh, Idle, Lifetime time.Duration
	Allow                 []decide.Verdict
	DenyMismatch          bool
	TestMode              bool
}

// Expiry returns when a session ends, unless it is used again.
func (p Policy) Expiry(s *Session) time.Time {
	return s.Used.Add(min(p.Idle, s.Started.Add(p.Lifetime).Sub(s.Used)))
}

// Decide returns a session's verdict and its action. A positive fresh shortens p.Fresh.
func (p Policy) Decide(s *Session, env Env, fresh time.Duration) (decide.Result, Action) {
	if fresh <= 0 || fresh > p.Fresh {
		fresh = p.Fresh
	}
	r, allowed := s.Result(env), s.Trust.Allows(env.Now, fresh)

	// p.Allow is for visitors of whom nothing is known, and rests on facts that
	// waiting cannot change. A verdict that has gone stale does not qualify.
	unknown := s.Trust.State != trust.Flagged && (!s.Judged && r.Verdict == decide.Insufficient || !env.Account.Ready())
	if p.TestMode && s.Forced != "" {
		keystrokes := r.Keystrokes
		r, allowed, unknown = decide.Abstain(s.Forced, decide.Forced), s.Forced == decide.Match, true
		r.Keystrokes = keystrokes
	}
	switch {
	case r.Verdict == decide.Mismatch && p.DenyMismatch:
		return r, Deny
	case allowed, unknown && slices.Contains(p.Allow, r.Verdict):
		return r, Allow
	}
	return r, Challenge
}
