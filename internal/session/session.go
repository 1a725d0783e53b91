// Package session follows one signed-in visit: it takes in batches of typing,
// keeps a verdict, and decides what the profile may learn. It reads no clock and
// no store; the time and the profile are handed to it.
package session

import (
	"slices"
	"time"

	"github.com/tactus-auth/tactus/internal/decide"
	"github.com/tactus-auth/tactus/internal/evidence/forgery"
	"github.com/tactus-auth/tactus/timeline"
)

// A Profile is the account's profile as one session sees it.
type Profile interface {
	// Ready and Judge leave out the session's tentative typing.
	Ready() bool
	Judge(timeline.Timeline) decide.Result

	// Attempt counts the session as an attempt, and reports whether it may match.
	Attempt(matched bool) bool

	// Teach adds firm typing, and replaces the tentative typing given before.
	Teach(firm, tentative timeline.Timeline)
	// Unlearn takes back everything that the session has taught.
	Unlearn()
	// Keep makes what the session has taught permanent.
	Keep()
	// LearnMatch offers typing that nobody has vouched for.
	LearnMatch(timeline.Timeline)
}

// A Setting is what a session needs to know of the world around it.
type Setting struct {
	Profile Profile
	Now     time.Time
	Fresh   time.Duration // how long evidence lasts
}

// A Session is the whole state of one visit. Positions in it count keystrokes
// from its start. The JSON names are part of the stored form.
type Session struct {
	ID        string `json:"id"`
	TokenHash []byte `json:"token"`
	Started   Moment `json:"started"`
	Used      Moment `json:"used"`

	Keystrokes int             `json:"keys"`
	Sequence   decide.Sequence `json:"sequence"`

	// Evidence is when the owner was last known to be there, and Matched when the
	// typing last showed it. Withdrawn means that something has since said otherwise.
	Evidence  Moment `json:"evidence,omitzero"`
	Matched   Moment `json:"matched,omitzero"`
	Withdrawn bool   `json:"withdrawn,omitzero"`

	// Doubts rule out a match until the next confirm.
	Doubts []decide.Reason `json:"doubts,omitzero"`

	Forced     decide.Verdict `json:"forced,omitzero"`
	Reported   decide.Verdict `json:"reported,omitzero"` // the last that the site was told
	Challenged bool           `json:"challenged,omitzero"`

	// Typed is when keystrokes last arrived, and Looked holds the times of the
	// last two looks.
	Typed  Moment    `json:"typed,omitzero"`
	Looked [2]Moment `json:"looked,omitzero"`

	Teaching teaching `json:"teaching"`
	Intake   intake   `json:"intake"`

	// Seen is the sketch by which a replay of this session's typing is known.
	Seen forgery.Memory `json:"-"`

	recent timeline.Timeline // the latest keystrokes
	annex  annex
}

// A Moment is a time in milliseconds since 1970, or zero for never.
type Moment int64

// At returns the moment of t.
func At(t time.Time) Moment { return Moment(t.UnixMilli()) }

// Time returns m in UTC.
func (m Moment) Time() time.Time { return time.UnixMilli(int64(m)).UTC() }

// Within reports whether m is less than d before now.
func (m Moment) Within(d time.Duration, now time.Time) bool { return m != 0 && now.Sub(m.Time()) < d }

// New returns a session in which nothing has been typed.
func New(trusted bool, now time.Time) *Session {
	s := &Session{Started: At(now), Used: At(now)}
	if s.Teaching.Trusted = trusted; trusted {
		s.Evidence = At(now)
	}
	return s
}

// Vouched reports whether the owner is known to have been there within d.
func (s *Session) Vouched(d time.Duration, now time.Time) bool {
	return !s.Withdrawn && s.Evidence.Within(d, now)
}

// Result returns the verdict on the session as it stands.
func (s *Session) Result(in Setting) decide.Result {
	r := s.Sequence.Result()
	switch {
	case r.Verdict == decide.Insufficient && slices.Contains(r.Reasons, decide.TimerTooCoarse):
	case r.Verdict != decide.Mismatch && !in.Profile.Ready():
		r = decide.Abstain(decide.Learning, decide.ThinProfile, 0)
	case s.Sequence.Keystrokes == 0 && s.Keystrokes > 0 && r.Verdict != decide.Mismatch:
		r = decide.Abstain(decide.Insufficient, decide.TooFewKeystrokes, 0)
	}
	if r = s.qualify(r); r.Verdict == decide.Match && !s.Matched.Within(in.Fresh, in.Now) {
		r = decide.Abstain(decide.Insufficient, decide.StaleEvidence, 0)
	}
	r.Keystrokes = s.Keystrokes
	return r
}

// qualify adds what the session knows to a verdict on its typing alone.
func (s *Session) qualify(r decide.Result) decide.Result {
	switch {
	case len(s.Doubts) > 0:
		return Doubt(r, s.Doubts...)
	case s.Teaching.Relearning && r.Verdict != decide.Match:
		return decide.Abstain(decide.Learning, decide.Relearning, r.Keystrokes)
	}
	return Unproven(r, s.Sequence.Keystrokes)
}

// Unproven withholds a match from typing so short that it could be an unnoticed replay.
func Unproven(r decide.Result, keystrokes int) decide.Result {
	const leastForMatch = 50
	if r.Verdict == decide.Match && keystrokes < leastForMatch {
		r.Verdict, r.Reasons = decide.Uncertain, slices.Concat([]decide.Reason{decide.WeakEvidence}, r.Reasons)
	}
	return r
}

// Doubt returns r for typing that cannot be believed. It may still be a
// mismatch, but no part of it matches.
func Doubt(r decide.Result, reasons ...decide.Reason) decide.Result {
	if r.Verdict != decide.Mismatch {
		r = decide.Abstain(decide.Uncertain, "", r.Keystrokes)
		r.Reasons = nil
	}
	r.Reasons = slices.Concat(reasons, r.Reasons)
	return r
}

// judge takes in keystrokes that end at or before the sequence's next look.
func (s *Session) judge(in Setting, added int) {
	for _, look := range s.Sequence.Advance(s.recent, added, in.Profile.Judge) {
		r := s.qualify(look)
		judged := r.Verdict != decide.Insufficient && r.Verdict != decide.Learning
		if judged && s.Evidence == 0 && !in.Profile.Attempt(r.Verdict == decide.Match) {
			s.doubt(in.Profile, decide.TooManyAttempts)
			r = s.qualify(look)
		}
		switch r.Verdict {
		case decide.Match:
			// A match is as old as most of the typing behind it, or a few keystrokes
			// by a thief would renew what the owner left.
			s.Matched, s.Evidence, s.Withdrawn = s.Looked[0], max(s.Evidence, s.Looked[0]), false
		case decide.Mismatch:
			s.Withdrawn = true
		}
		s.Looked = [2]Moment{s.Looked[1], At(in.Now)}
		r.Keystrokes = s.Keystrokes
		s.annex.addLook(Look{in.Now, r})
		s.review(in.Profile, r)
	}
}

// restart makes later looks ignore the typing so far.
func (s *Session) restart() { s.Sequence = decide.Sequence{} }

// resume starts afresh after a silence that has outlasted the evidence. An
// alarm outlasts any silence.
func (s *Session) resume(in Setting) {
	if s.Teaching.Trusted && !s.Evidence.Within(in.Fresh, in.Now) {
		s.teach(in.Profile, s.teachable(), 0)
		s.StopTeaching()
	}
	if s.Typed != 0 && !s.Typed.Within(in.Fresh, in.Now) {
		before := s.Sequence
		if s.restart(); before.Alarmed && !s.Teaching.Relearning {
			s.Sequence.Alarmed, s.Sequence.Latest = true, before.Latest
		}
		s.Teaching.Relearning = false
	}
	if s.Typed = At(in.Now); s.Sequence.Keystrokes == 0 {
		s.Looked = [2]Moment{s.Typed, s.Typed}
	}
}

func (s *Session) doubt(p Profile, reason decide.Reason) {
	if !slices.Contains(s.Doubts, reason) {
		s.Doubts = append(s.Doubts, reason)
	}
	s.Withdrawn = true
	// Typing taken on faith is firm at once, so no holding back has kept it out.
	if t := s.Teaching; reason == decide.Automation && t.Trusted && t.Anchored && t.Firm > s.Keystrokes-holdBack {
		p.Unlearn()
		s.Teaching = teaching{Alarmed: t.Alarmed}
	}
	s.distrust(p)
}
