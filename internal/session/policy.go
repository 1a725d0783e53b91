package session

import (
	"cmp"
	"slices"
	"time"

	"github.com/tactus-auth/tactus/internal/decide"
	"github.com/tactus-auth/tactus/internal/evidence/browser"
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

// A Level says how sensitive a request is.
type Level string

// The three levels.
const (
	Low    Level = "low"
	Normal Level = "normal"
	High   Level = "high"
)

// A Query is what a site asks of a session. The zero value asks at the normal
// level, of the session as a whole.
type Query struct {
	Level Level
	Fresh time.Duration // if positive, shortens Policy.Fresh

	// HasProof says that the query came with a proof. Visitor is who made it, or nil
	// if it was no good.
	HasProof bool
	Visitor  *Visitor
}

// A Decision answers a query.
type Decision struct {
	decide.Result
	Action   Action
	Browser  string // "known", "new" or "none"
	Trusted  bool
	Evidence time.Time
}

// Decide answers a query.
func (p Policy) Decide(s *Session, env Env, q Query) Decision {
	if q.Fresh <= 0 || q.Fresh > p.Fresh {
		q.Fresh = p.Fresh
	}
	v := cmp.Or(q.Visitor, s.speaker())
	env = env.of(v)
	d := Decision{Result: v.result(env), Browser: "none", Trusted: v.Trust.At(env.Now, p.Fresh).Learns(), Evidence: v.Trust.Evidence()}
	if v.browserKnown(env) {
		d.Browser = "known"
	} else if v.Browser != (browser.ID{}) {
		d.Browser = "new"
	}
	allowed := p.allows(v, env, q, d)
	if p.TestMode && s.Forced != "" {
		d.Result, allowed = decide.Abstain(s.Forced, decide.Forced), s.Forced == decide.Match || slices.Contains(p.Allow, s.Forced)
	}
	if d.Keystrokes = v.keystrokes(); q.Visitor == nil {
		d.Keystrokes = s.keystrokes()
	}
	switch {
	case q.Visitor == nil && (q.HasProof || q.Level == High):
		d.Result, d.Browser, allowed = d.Overrule(decide.BadProof), "none", false
	case q.Visitor != nil && !allowed && d.Browser == "new":
		d.Reasons = append(d.Reasons, decide.NewBrowser)
	}
	switch d.Action = Challenge; {
	case d.Verdict == decide.Mismatch && p.DenyMismatch:
		d.Action = Deny
	case allowed:
		d.Action = Allow
	}
	return d
}

// allows rests only on facts that waiting cannot turn in the visitor's favour.
func (p Policy) allows(v *Visitor, env Env, q Query, d Decision) bool {
	// Malware can copy a browser's key, but not the hands or the hardware.
	unopposed := v.Latest.Person.Verdict != decide.Mismatch && v.Latest.Device.Verdict != decide.Mismatch
	switch {
	case v.Trust.State == trust.Flagged:
		return false
	case q.Level == High:
		return unopposed && env.Now.Sub(v.Strong) < min(q.Fresh, decide.Tuning.HighFresh)
	case q.Level == Low && q.Visitor != nil && d.Browser == "known" && unopposed, v.Trust.Allows(env.Now, q.Fresh):
		return true
	}
	// p.Allow is for visitors of whom nothing is known. A verdict that has gone stale does not qualify.
	return slices.Contains(p.Allow, d.Verdict) && (!v.Judged && d.Verdict == decide.Insufficient || !env.Account.Ready())
}
