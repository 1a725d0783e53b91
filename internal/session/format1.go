package session

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/tactus-auth/tactus/internal/decide"
	"github.com/tactus-auth/tactus/internal/evidence"
	"github.com/tactus-auth/tactus/internal/evidence/keystrokes"
	"github.com/tactus-auth/tactus/internal/history"
	"github.com/tactus-auth/tactus/internal/lib/varint"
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
	if err := s.log.convertFormat1(); err != nil {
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

// convertFormat1 packs the windows anew. There each was its time, its position, three
// pairs of verdict and score, and its reasons, each followed by a space.
func (l *log) convertFormat1() error {
	const header = 8 + 4 + 3*5
	in := varint.Reader{Rest: l.packed}
	for l.packed, l.windows = nil, 0; len(in.Rest) > 0; {
		b := in.Bytes()
		if len(b) < header {
			return errors.New("a window is cut short")
		}
		finding := func(at int) decide.Finding {
			return decide.Finding{Verdict: decide.Verdicts[int(b[at])%len(decide.Verdicts)], Score: float64(math.Float32frombits(binary.LittleEndian.Uint32(b[at+1:])))}
		}
		overall := finding(12)
		r := decide.Result{Verdict: overall.Verdict, Score: overall.Score, Person: finding(17), Device: finding(22), Keystrokes: int(binary.LittleEndian.Uint32(b[8:]))}
		for reason := range strings.FieldsSeq(string(b[header:])) {
			r.Reasons = append(r.Reasons, decide.Reason(reason))
		}
		l.addWindow(packWindow(history.Window{Time: time.UnixMilli(int64(binary.LittleEndian.Uint64(b))), Result: r}))
	}
	l.outdated = true
	return nil
}
