package session

import (
	"encoding/json"
	"errors"
	"time"

	"github.com/tactus-auth/tactus/internal/decide"
	"github.com/tactus-auth/tactus/internal/evidence"
	"github.com/tactus-auth/tactus/internal/evidence/keystrokes"
	"github.com/tactus-auth/tactus/internal/session/trust"
	"github.com/tactus-auth/tactus/timeline"
)

// format1 is the JSON of a session as the first release stored it. That had one
// timeline for typing and touch, and its times are in Unix milliseconds.
type format1 struct {
	ID                                      string
	Token                                   []byte
	Started, Used, Evidence, Matched, Typed int64
	Looked                                  [2]int64
	Keys                                    int
	Challenged                              bool
	Doubts                                  []decide.Reason
	Forced, Reported                        decide.Verdict
	Intake                                  intake

	Sequence struct {
		Keystrokes int
		Latest     decide.Result
	}
	Teaching struct {
		Trusted, Taught, Relearning, Anchored, Recognised bool
		Firm, Lent                                        int
	}
}

func (s *Session) decodeFormat1(channels evidence.Channels, fields, typing []byte) error {
	var old format1
	var recent timeline.Timeline
	if err := errors.Join(json.Unmarshal(fields, &old), recent.UnmarshalBinary(typing)); err != nil {
		return err
	}
	at := func(ms int64) (t time.Time) {
		if ms != 0 {
			t = time.UnixMilli(ms).UTC()
		}
		return t
	}
	learnt := old.Teaching
	s.ID, s.TokenHash, s.Started, s.Used, s.Intake = old.ID, old.Token, at(old.Started), at(old.Used), old.Intake
	s.Forced, s.Reported, s.Challenged, s.Latest = old.Forced, old.Reported, old.Challenged, old.Sequence.Latest
	s.Learning = learning{Recognised: learnt.Recognised || learnt.Anchored, SelfEnrolled: learnt.Anchored, Pending: learnt.Taught}
	s.Judged, s.Sequence.Favoured = old.Keys >= keystrokes.MinMatch/2, s.Latest.Verdict == decide.Match

	if s.Trust.Matched = at(old.Matched); old.Evidence > old.Matched {
		s.Trust.Vouched = at(old.Evidence)
	} else if learnt.Trusted {
		s.Trust.Vouched = s.Started // A later confirm was not recorded apart from the match.
	}
	switch {
	case learnt.Relearning:
		s.Trust.State, s.Latest = trust.Enrolling, decide.Abstain(decide.Learning, decide.Relearning)
	case learnt.Trusted:
		s.Trust.State = trust.Trusted
	case s.Latest.Verdict == decide.Mismatch:
		s.Trust.Flag(decide.DifferentPerson)
	}
	for _, reason := range old.Doubts {
		s.Trust.Flag(reason)
	}
	if old.Keys == 0 {
		return nil
	}

	name := keystrokes.Typing
	if recent.HasTouches() {
		name = keystrokes.Touch
	}
	t := s.track(channels.Named(name))
	t.Count, t.Start, t.Arrived = old.Keys, old.Keys-old.Sequence.Keystrokes, at(old.Typed)
	t.Accepted, t.Provisional, t.Proven = learnt.Firm, learnt.Lent, old.Keys-t.spec().Long
	t.Marks, t.TimerStep, t.Coarsest = []mark{{int64(t.Start), old.Looked[0]}}, recent.TimerStep, old.Keys
	if t.recent = keystrokes.Split(recent)[name]; t.TimerStep >= decide.Tuning.MaxTimerStep {
		t.recent, t.Start, t.TimerStep = t.spec().Empty, t.Count, 0 // It was never screened.
	}
	return nil
}
