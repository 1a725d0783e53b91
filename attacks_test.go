package tactus_test

import (
	"slices"
	"testing"
	"time"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/lib/must"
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
