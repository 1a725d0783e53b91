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
	Levels                map[Level]Requirement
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

// A Requirement is the score that a level asks for, and how recent that must be.
type Requirement struct {
	Threshold float64
	Fresh     time.Duration
}

// A Query is what a site asks of a session. The zero value asks at the normal
// level, of the session as a whole.
type Query struct {
	Level Level
	Fresh time.Duration // if positive, shortens the level's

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

	Visitor int  // the number of the one whom it is about
	Vouched bool // whether the evidence is a trusted start or a confirm
	Flagged bool

	// Support is the highest threshold at which the answer is to allow. It is
	// [decide.MaxThreshold] if that rests on more than a score, and zero if nothing would do.
	Support float64
}

// Decide answers a query.
func (p Policy) Decide(s *Session, env Env, q Query) Decision {
	required := p.Levels[cmp.Or(q.Level, Normal)]
	if q.Fresh <= 0 || q.Fresh > required.Fresh {
		q.Fresh = required.Fresh
	}
	v := cmp.Or(q.Visitor, s.speaker())
	env = env.of(v)
	d := Decision{Result: v.result(env), Browser: "none", Trusted: v.Trust.At(env.Now, p.Fresh).Learns(), Evidence: v.Trust.Evidence()}
	d.Visitor, d.Vouched, d.Flagged = v.Number, !d.Evidence.IsZero() && d.Evidence.Equal(v.Trust.Vouched), v.Trust.State == trust.Flagged
	if v.browserKnown(env) {
		d.Browser = "known"
	} else if v.Browser != (browser.ID{}) {
		d.Browser = "new"
	}
	d.Support = p.support(v, env, q, d)
	if p.TestMode && s.Forced != "" {
		if d.Result, d.Support = decide.Abstain(s.Forced, decide.Forced), 0; s.Forced == decide.Match || slices.Contains(p.Allow, s.Forced) {
			d.Support = decide.MaxThreshold
		}
	}
	if d.Keystrokes = v.keystrokes(); q.Visitor == nil {
		d.Keystrokes = s.Keystrokes()
	}
	switch {
	case q.Visitor == nil && (q.HasProof || q.Level == High):
		d.Result, d.Browser, d.Support = d.Overrule(decide.BadProof), "none", 0
	case q.Visitor != nil && d.Support < required.Threshold && d.Browser == "new":
		d.Reasons = append(d.Reasons, decide.NewBrowser)
	}
	switch d.Action = Challenge; {
	case d.Verdict == decide.Mismatch && p.DenyMismatch:
		d.Action = Deny
	case d.Support >= required.Threshold:
		d.Action = Allow
	}
	return d
}

// support rests only on facts that waiting cannot turn in the visitor's favour.
func (p Policy) support(v *Visitor, env Env, q Query, d Decision) float64 {
	// Malware can copy a browser's key, but not the hands or the hardware.
	opposed := v.Latest.Person.Verdict == decide.Mismatch || v.Latest.Device.Verdict == decide.Mismatch
	// p.Allow is for visitors of whom nothing is known. A verdict that has gone stale does not qualify.
	unknown := func() bool { return !v.Judged && d.Verdict == decide.Insufficient || !env.Account.Ready() }
	since := env.Now.Add(-q.Fresh)
	switch {
	case v.Trust.State == trust.Flagged, q.Level == High && opposed:
		return 0
	case v.Confirmed.After(since),
		q.Level != High && (v.Trust.Vouched.After(since) || slices.Contains(p.Allow, d.Verdict) && unknown()),
		q.Level == Low && q.Visitor != nil && d.Browser == "known" && !opposed:
		return decide.MaxThreshold
	}
	return v.Peaks.best(since)
}
