package session

import (
	"encoding/json"
	"errors"
	"slices"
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

	Intake struct {
		intake
		Stream uint64
		Seq    uint32
	}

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
	v, learnt := s.addVisitor(), old.Teaching
	s.Claimed, s.Rejected = old.Keys > 0, slices.Contains(old.Doubts, decide.Rejected)
	s.ID, s.TokenHash, s.Started, s.Used, s.Intake = old.ID, old.Token, at(old.Started), at(old.Used), old.Intake.intake
	s.Forced, s.Reported, s.Challenged, v.Latest = old.Forced, old.Reported, old.Challenged, old.Sequence.Latest
	v.Learning = learning{Recognised: learnt.Recognised || learnt.Anchored, SelfEnrolled: learnt.Anchored, Pending: learnt.Taught}
	v.Judged, v.Sequence.Weak = old.Keys >= keystrokes.MinMatch/2, v.Latest.Verdict != decide.Match

	if v.Trust.Matched = at(old.Matched); old.Evidence > old.Matched {
		v.Trust.Vouched = at(old.Evidence)
	} else if learnt.Trusted {
		v.Trust.Vouched = s.Started // A later confirm was not recorded apart from the match.
	}
	if old.Matched != 0 {
		v.Peaks = v.Peaks.with(v.Trust.Matched, decide.Tuning.Match)
	}
	switch {
	case learnt.Relearning:
		v.Trust.State, v.Latest = trust.Enrolling, decide.Abstain(decide.Learning, decide.Relearning)
	case learnt.Trusted:
		v.Trust.State = trust.Trusted
	case v.Latest.Verdict == decide.Mismatch:
		v.Trust.Flag(decide.DifferentPerson)
	}
	for _, reason := range old.Doubts {
		v.Trust.Flag(reason)
	}
	if old.Keys == 0 {
		return nil
	}

	name := keystrokes.Typing
	if recent.HasTouches() {
		name = keystrokes.Touch
	}
	t := v.track(channels.Named(name))
	t.Count, t.Start, t.Arrived = old.Keys, old.Keys-old.Sequence.Keystrokes, at(old.Typed)
	t.Stream, t.Seq = old.Intake.Stream, old.Intake.Seq
	t.Accepted, t.Provisional, t.Proven = learnt.Firm, learnt.Lent, old.Keys-t.spec().Long
	t.Marks, t.TimerStep, t.Coarsest = []mark{{int64(t.Start), old.Looked[0]}}, recent.TimerStep, old.Keys
	if t.recent = keystrokes.Split(recent)[name]; t.TimerStep >= decide.Tuning.MaxTimerStep {
		t.recent, t.Start, t.TimerStep = t.spec().Empty, t.Count, 0 // It was never screened.
	}
	return nil
}
