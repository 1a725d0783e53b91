package tactus

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tactus-auth/tactus/internal/decide"
	"github.com/tactus-auth/tactus/internal/session"
)

// An Action is what a site should do with a session's next sensitive request.
type Action string

// The three actions.
const (
	Allow     Action = "allow"
	Challenge Action = "challenge" // ask for a second factor
	Deny      Action = "deny"      // only under Policy.DenyMismatch
)

// The defaults of a [Policy].
const (
	DefaultFresh    = decide.DefaultFresh // 15 minutes
	DefaultIdle     = 2 * time.Hour
	DefaultLifetime = day

	DefaultLogRetention     = 400 * day
	DefaultHistoryRetention = 90 * day
)

const day = 24 * time.Hour

// A Policy says how long sessions and data last, and which action each verdict
// leads to. The zero value has the defaults.
type Policy struct {
	// Fresh is how long a match, a confirm or a trusted start allows a session at
	// the level Normal, and lets it be learnt from. LowFresh and HighFresh are how
	// long evidence allows at the other levels, by default Fresh and two minutes.
	Fresh, LowFresh, HighFresh time.Duration

	// A level allows a session whose score has reached its threshold, which is above 0
	// and at most 10. The defaults are 2.3, which is a match, for Low and Normal, and 5
	// for High. No level may ask for more than the one above it.
	LowThreshold, NormalThreshold, HighThreshold float64

	// A session ends after Idle without a batch or a check, and after Lifetime.
	Idle, Lifetime time.Duration

	// Allow may list Learning, to allow sessions of accounts with too thin a profile,
	// and Insufficient, to allow those that have never had enough input to judge.
	Allow []Verdict

	// DenyMismatch makes a mismatch Deny instead of Challenge.
	DenyMismatch bool

	// Observe makes every action Allow. SessionState.Recommended and the counts
	// still show what would have been.
	Observe bool

	// Notify queues a webhook message for each change of a session's verdict, and
	// NotifyOf for each event of some types: EventVerdict, EventCheck or EventReject.
	Notify   bool
	NotifyOf []EventType

	// Retention, unless zero, has Engine.Expire erase an account that has gone this
	// long with no session, no screened call and no change to its profile.
	Retention time.Duration

	// LogRetention has it delete older entries of the audit log, except erasures
	// and revocations of keys.
	LogRetention time.Duration

	// HistoryRetention has it delete the history of the ended sessions that started longer ago.
	HistoryRetention time.Duration

	// TestMode enables Engine.ForceVerdict.
	TestMode bool
}

func (p Policy) withDefaults() (Policy, error) {
	if min(p.Fresh, p.Idle, p.Lifetime) < 0 {
		return p, errors.New("a session's freshness, idle time and lifetime cannot be negative")
	}
	if p.LogRetention = cmp.Or(p.LogRetention, DefaultLogRetention); p.LogRetention < 0 || p.Retention != 0 && p.Retention < 2*day {
		return p, errors.New("accounts must be retained for at least 2 days, and the log's retention cannot be negative")
	}
	if p.HistoryRetention = cmp.Or(p.HistoryRetention, DefaultHistoryRetention); p.HistoryRetention < 0 {
		return p, errors.New("the history's retention cannot be negative")
	}
	for _, t := range p.NotifyOf {
		if t != EventVerdict && t != EventCheck && t != EventReject {
			return p, fmt.Errorf("a webhook can tell of verdict, check and reject, not %q", t)
		}
	}
	for _, v := range p.Allow {
		if v != Learning && v != Insufficient {
			return p, fmt.Errorf("only learning and insufficient can be allowed, not %q", v)
		}
	}
	p.Fresh, p.Idle, p.Lifetime = cmp.Or(p.Fresh, DefaultFresh), cmp.Or(p.Idle, DefaultIdle), cmp.Or(p.Lifetime, DefaultLifetime)
	return p.withLevels()
}

func (p Policy) withLevels() (Policy, error) {
	p.LowFresh, p.HighFresh = cmp.Or(p.LowFresh, p.Fresh), cmp.Or(p.HighFresh, min(p.Fresh, decide.Tuning.HighFresh))
	p.NormalThreshold = cmp.Or(p.NormalThreshold, decide.Tuning.Match)
	p.LowThreshold, p.HighThreshold = cmp.Or(p.LowThreshold, p.NormalThreshold), cmp.Or(p.HighThreshold, max(p.NormalThreshold, decide.Tuning.StrongMatch))
	thresholds, freshness := []float64{p.LowThreshold, p.NormalThreshold, p.HighThreshold}, []time.Duration{p.HighFresh, p.Fresh, p.LowFresh}
	switch {
	case !slices.IsSorted(slices.Concat([]float64{0}, thresholds, []float64{decide.MaxThreshold})):
		return p, fmt.Errorf("the thresholds of low, normal and high are %v; they must be from 0 to %v, and none below the one before", thresholds, decide.MaxThreshold)
	case p.HighFresh < 0 || !slices.IsSorted(freshness):
		return p, fmt.Errorf("evidence lasts %v at high, normal and low; none may be shorter than the one before", freshness)
	}
	return p, nil
}

// Policy returns the engine's policy, with the defaults filled in.
func (e *Engine) Policy() Policy { return e.policy }

func (p Policy) forSessions() session.Policy {
	allow := convert(p.Allow, func(v Verdict) decide.Verdict { return decide.Verdict(v) })
	levels := map[session.Level]session.Requirement{
		session.Low:    {Threshold: p.LowThreshold, Fresh: p.LowFresh},
		session.Normal: {Threshold: p.NormalThreshold, Fresh: p.Fresh},
		session.High:   {Threshold: p.HighThreshold, Fresh: p.HighFresh},
	}
	return session.Policy{Fresh: p.Fresh, Idle: p.Idle, Lifetime: p.Lifetime, Levels: levels, Allow: allow, DenyMismatch: p.DenyMismatch, TestMode: p.TestMode}
}
