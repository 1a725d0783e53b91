package tactus_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/lib/must"
	"github.com/tactus-auth/tactus/internal/store"
	"github.com/tactus-auth/tactus/timeline"
)

func withoutHolds(keys []timeline.Keystroke) []timeline.Keystroke {
	return timeline.New(keys).WithoutHolds().Segments[0]
}

func TestAStolenSessionWhoseTrustHasExpiredAddsNoDevice(t *testing.T) {
	s := newSite(t, tactus.Policy{})
	for thief := 1; thief <= 20; thief++ {
		s.account = nameOf(thief)
		stolen := s.enrollTyping(typed(0, 0, 900)).visit(true)
		s.pass(90 * time.Minute)
		stolen.types(withoutHolds(typed(thief, 1, 250)))
		s.visit(false).types(withoutHolds(typed(thief, 2, 300))).want(tactus.Uncertain, tactus.Challenge, tactus.NewInputMode)
		stolen.end()
		s.wantLearnt(900)
	}
}

func TestMatchesKeepTrustButAddNoDevice(t *testing.T) {
	v := enrolledSite(t, tactus.Policy{}).visit(true)
	for range 2 {
		v.pass(fresh / 2)
		v.sends(owner(20))
	}
	if !v.types(typed(1, 1, 300)).state().Trusted {
		t.Error("the matches did not keep trust")
	}
	v.end()
	v.wantLearnt(140)
}

func TestAClaimOfACoarseTimerHidesNoReplay(t *testing.T) {
	s := newSite(t, tactus.Policy{})
	for typist := range 20 {
		s.account = nameOf(typist)
		keys := typed(typist, 0, 900)
		v := s.enrollTyping(keys).visit(false)
		for seq, batch := range []tactus.Batch{{Keys: keys[10:34], TimerStep: 25}, {Keys: keys[34:334]}, {Keys: keys[334:335]}} {
			batch.Seq = seq
			must.Succeed(t, v.add(batch))
		}
		v.wantReplay()
	}
}

// waysToTry are those in which one stranger after another can try an account.
// Each returns a function that reports whether some input gets in.
var waysToTry = map[string]func(*site) func(tactus.Batch) bool{
	"new sessions": func(s *site) func(tactus.Batch) bool {
		return func(b tactus.Batch) bool {
			v := s.visit(false)
			defer v.end()
			return v.addFromNewPage(b).state().Action == tactus.Allow
		}
	},
	"samples": func(s *site) func(tactus.Batch) bool {
		return func(b tactus.Batch) bool {
			sample := tactus.Sample{Account: s.account, Typing: timeline.New(b.Keys), Input: b.Input}
			return must.Have(s.VerifyScreened(s.t.Context(), sample))(s.t).Verdict == tactus.Match
		}
	},
	"one session": func(s *site) func(tactus.Batch) bool {
		v := s.visit(false)
		return func(b tactus.Batch) bool { return v.addFromNewPage(b).state().Action == tactus.Allow }
	},
}

// The tenth stranger reads exactly as the owner does.
func TestALuckyStrangerAfterNineOthersStaysOut(t *testing.T) {
	for way, start := range waysToTry {
		for _, score := range []float64{strangerScore, -2} {
			enters := start(enrolledSite(t, tactus.Policy{}))
			for range 9 {
				enters(tactus.Batch{Input: repeat(20, event{Score: score}).input()})
			}
			if enters(tactus.Batch{Input: owner(20).input()}) {
				t.Errorf("entered by %s, after strangers who scored %v", way, score)
			}
		}
	}
}

func TestManyRealStrangersEnterFewAccounts(t *testing.T) {
	const accounts, strangers, keystrokes = 40, 300, 100
	people := realTypists(t, 900)
	for way, start := range waysToTry {
		t.Run(way, func(t *testing.T) {
			t.Parallel()
			s, entered := newSite(t, tactus.Policy{}), 0
			for i, keys := range people[:accounts] {
				s.account = nameOf(i)
				enters := start(s.enrollTyping(keys[:900]))
				for _, keys := range people[accounts:][:strangers] {
					if enters(tactus.Batch{Keys: keys[len(keys)-keystrokes:]}) {
						entered++
						break
					}
					if s.canMatchNoMore() {
						break
					}
				}
			}
			if t.Logf("%d of %d accounts were entered", entered, accounts); entered > 2 {
				t.Fail()
			}
		})
	}
}

// canMatchNoMore reports whether the account is locked, or its session has
// mismatched. The rules' own tests show that further tries are then in vain.
func (s *site) canMatchNoMore() bool {
	newest := must.Have(s.Sessions(s.t.Context(), "", 1))(s.t).Sessions
	return slices.Contains(s.logged(), "too_many_attempts") || len(newest) > 0 && newest[0].Verdict == tactus.Mismatch
}

func TestSessionsOpenSideBySideShareTheLimit(t *testing.T) {
	s := enrolledSite(t, tactus.Policy{})
	var visits []*visit
	for range 20 {
		visits = append(visits, s.visit(false).sends(repeat(5, event{Score: 1})))
	}
	for _, v := range visits {
		v.sends(repeat(5, event{Score: 1}))
	}
	for _, v := range visits {
		v.sends(owner(40)).want(tactus.Uncertain, tactus.Challenge, tactus.TooManyAttempts)
	}
}

func TestTooManyAttemptsAreLoggedAndCostTheOwnerOneChallenge(t *testing.T) {
	for way, unlock := range map[string]func(*visit){
		"a confirm":       (*visit).confirm,
		"a trusted start": func(v *visit) { v.visit(true) },
		"an enrolment":    func(v *visit) { v.enroll(owner(10)) },
	} {
		s := enrolledSite(t, tactus.Policy{})
		for _, failures := range []int{4, 4, 5} {
			if got := s.verify(owner(20)); got.Verdict != tactus.Match {
				t.Errorf("before five failures in a row, got %+v", got)
			}
			for range failures {
				s.verify(stranger(20))
			}
		}
		s.pass(time.Minute)
		s.restart()
		v := s.visit(false).sends(owner(20)).want(tactus.Uncertain, tactus.Challenge, tactus.TooManyAttempts)
		s.verify(stranger(20))
		if want := []store.Action{"enroll", "too_many_attempts"}; !slices.Equal(s.logged(), want) {
			t.Errorf("the audit log has %v, want %v", s.logged(), want)
		}
		if log := s.log.String(); strings.Count(log, "too many failed attempts") != 1 || strings.Contains(log, s.account) {
			t.Errorf("want one warning, without the name, but got %q", log)
		}
		if unlock(v); s.verify(owner(20)).Verdict != tactus.Match {
			t.Errorf("the owner does not match after %s", way)
		}
	}
}

// flood returns 20,000 keystrokes of strangers, in recordings of 1,000.
func flood() (recordings [][]timeline.Keystroke) {
	for typist := range 20 {
		recordings = append(recordings, typed(100+typist, 1, 1000))
	}
	return recordings
}

func TestStrangersCannotPushTheOwnersInputOutOfTheReplaySketches(t *testing.T) {
	strangers := flood()
	floods := func(v *visit) *visit {
		v.sends(stranger(20))
		for _, keys := range strangers {
			v.types(keys)
		}
		return v
	}
	for way, attack := range map[string]func(owners *visit){
		"in another session": func(v *visit) {
			v.end()
			floods(v.visit(false)).end()
		},
		"in the owner's session": func(v *visit) { floods(v).end() },
		"in a session that the owner then takes back": func(v *visit) {
			v.end()
			v = floods(v.visit(false))
			v.confirm()
			v.sends(owner(60)).types(typed(0, 2, 1000)).end()
		},
		"in samples": func(v *visit) {
			v.end()
			for _, keys := range strangers {
				v.verify(stranger(20))
				v.verifyTypingScreened(keys)
			}
		},
	} {
		t.Run(way, func(t *testing.T) {
			// The toy's events make the owner match whatever their typing scores.
			s, recording := enrolledSite(t, tactus.Policy{}).enrollTyping(typed(0, 0, 900)), typed(0, 1, 600)
			v := s.visit(false)
			for part := range slices.Chunk(recording, 25) {
				v.sends(repeat(5, event{Score: 50})).types(part)
			}
			attack(v.want(tactus.Match, tactus.Allow))
			for part := range slices.Chunk(recording, 25) {
				if got := s.verifyTypingScreened(part); !gives(got, tactus.Replay) {
					t.Errorf("a replay got %s with %v", got.Verdict, got.Reasons)
				}
			}
		})
	}
}

func TestIdentifyRefusesARecordingThatItHasSeen(t *testing.T) {
	const subjects = 20
	engine, matched := openIn(t, tactus.Config{}), 0
	enrollCrowd(t, engine, subjects)
	for typist := range subjects {
		sample := tactus.Sample{Typing: crowd.Session(typist, 1, 300)}
		if must.Have(engine.IdentifyScreened(t.Context(), sample, 5))(t).Verdict != tactus.Match {
			continue
		}
		matched++
		if again := must.Have(engine.IdentifyScreened(t.Context(), sample, 5))(t); again.Account != "" || !slices.Contains(again.Reasons, tactus.Replay) {
			t.Errorf("the second time, typist %d got %+v", typist, again)
		}
	}
	if matched < subjects/2 {
		t.Errorf("only %d of %d matched the first time", matched, subjects)
	}
}
