package tactus_test

import (
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/lib/must"
	"github.com/tactus-auth/tactus/internal/testutil/corpustest"
	"github.com/tactus-auth/tactus/timeline"
)

func withoutHolds(keys []timeline.Keystroke) []timeline.Keystroke {
	return timeline.New(keys).WithoutHolds().Segments[0]
}

func TestAStolenSessionWhoseTrustHasExpiredAddsNoDevice(t *testing.T) {
	for stranger := 1; stranger <= 20; stranger++ {
		s := newSite(t, tactus.Policy{}).enroll(crowd.Session(0, 0, 900).Segments[0])
		stolen := s.visit(true)
		s.pass(90 * time.Minute)
		stolen.types(withoutHolds(crowd.Session(stranger, 1, 250).Segments[0]))
		s.visit(false).types(withoutHolds(crowd.Session(stranger, 2, 300).Segments[0])).want(tactus.Uncertain, tactus.Challenge, tactus.NewInputMode)
		stolen.end()
		s.wantLearnt(900, 900)
	}
}

func TestAClaimOfACoarseTimerHidesNoReplay(t *testing.T) {
	for owner := range 20 {
		keys := crowd.Session(owner, 0, 900).Segments[0]
		v := newSite(t, tactus.Policy{}).enroll(keys).visit(false)
		for seq, batch := range []tactus.Batch{{Keys: keys[10:34], TimerStep: 25}, {Keys: keys[34:334]}, {Keys: keys[334:335]}} {
			batch.Seq = seq
			must.Succeed(t, v.add(batch))
		}
		if got := v.state(); got.Action != tactus.Challenge || !slices.Contains(got.Reasons, tactus.Replay) {
			t.Errorf("typist %d: got %s with %v", owner, got.Action, got.Reasons)
		}
	}
}

// strangersWhoEnter returns how many of 40 accounts are entered by any of 300
// strangers, each of whom has some typing to try.
func strangersWhoEnter(t *testing.T, try func(*site) func([]timeline.Keystroke) bool) (entered int) {
	const accounts, strangers, keystrokes = 40, 300, 100
	var people [][]timeline.Keystroke
	for _, sample := range corpustest.Read(t, "klicke-test") {
		if keys := sample.Timeline.Segments[0]; len(keys) >= 900 {
			people = append(people, keys)
		}
	}
	for _, owner := range people[:accounts] {
		enters := try(newSite(t, tactus.Policy{}).enroll(owner[:900]))
		if slices.ContainsFunc(people[accounts:][:strangers], func(keys []timeline.Keystroke) bool { return enters(keys[len(keys)-keystrokes:]) }) {
			entered++
		}
	}
	return entered
}

func TestManyRealStrangersEnterFewAccounts(t *testing.T) {
	sends := func(v *visit, keys []timeline.Keystroke) bool {
		v.streams++
		must.Succeed(t, v.add(tactus.Batch{Stream: strconv.Itoa(v.streams), Keys: keys}))
		return v.state().Action == tactus.Allow
	}
	for way, try := range map[string]func(*site) func([]timeline.Keystroke) bool{
		"new sessions": func(s *site) func([]timeline.Keystroke) bool {
			return func(keys []timeline.Keystroke) bool {
				v := s.visit(false)
				defer v.end()
				return sends(v, keys)
			}
		},
		"samples": func(s *site) func([]timeline.Keystroke) bool {
			return func(keys []timeline.Keystroke) bool { return s.verifyScreened(keys).Verdict == tactus.Match }
		},
		"one session": func(s *site) func([]timeline.Keystroke) bool {
			v := s.visit(false)
			return func(keys []timeline.Keystroke) bool { return sends(v, keys) }
		},
	} {
		entered := strangersWhoEnter(t, try)
		if t.Logf("by %s: %d of 40", way, entered); entered > 2 {
			t.Fail()
		}
	}
}

func (s *site) verifyScreened(keys []timeline.Keystroke) tactus.Result {
	return must.Have(s.VerifyScreened(s.t.Context(), tactus.Sample{Account: "ann", Typing: timeline.New(keys)}))(s.t)
}
