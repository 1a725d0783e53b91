package tactus_test

import (
	"testing"
	"time"

	"github.com/tactus-auth/tactus"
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
