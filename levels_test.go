package tactus_test

import (
	"math"
	"testing"
	"time"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/lib/must"
)

func (v *visit) allowedAt(level tactus.Level) bool {
	return must.Have(v.Check(v.t.Context(), v.ID, tactus.Check{Level: level}))(v.t).Action == tactus.Allow
}

func TestEachLevelHasItsOwnThreshold(t *testing.T) {
	s := enrolledSite(t, tactus.Policy{LowThreshold: 1.7, NormalThreshold: 4})
	for score, want := range map[float64][2]bool{1.6: {false, false}, 2: {true, false}, 3.9: {true, false}, 4.1: {true, true}} {
		v := s.visit(false).sends(repeat(20, event{Score: score}))
		if got := [2]bool{v.allowedAt(tactus.Low), v.allowedAt(tactus.Normal)}; got != want {
			t.Errorf("a score of %v is allowed at low and normal: %v, want %v", score, got, want)
		}
	}
}

func TestALowThresholdStillTakesASessionThatAddsUp(t *testing.T) {
	s := enrolledSite(t, tactus.Policy{LowThreshold: 1})
	if s.visit(false).sends(repeat(60, event{Score: -2})).sends(repeat(20, event{Score: 2})).allowedAt(tactus.Low) {
		t.Error("one window outweighed the session")
	}
}

func TestEachLevelHasItsOwnFreshness(t *testing.T) {
	s := enrolledSite(t, tactus.Policy{LowFresh: time.Hour, NormalThreshold: 4, LowThreshold: 4})
	v := s.visit(false).sends(owner(20))
	s.pass(10 * time.Minute)
	v.sends(repeat(40, event{Score: 0})).sends(repeat(40, event{Score: 3})) // too weak to renew it
	for _, want := range [][2]bool{{true, true}, {true, false}, {true, false}, {false, false}} {
		if got := [2]bool{v.allowedAt(tactus.Low), v.allowedAt(tactus.Normal)}; got != want {
			t.Errorf("at %v it is allowed at low and normal: %v, want %v", s.now, got, want)
		}
		s.pass(21 * time.Minute)
	}
}

func TestLevelsOutOfOrderAreRefused(t *testing.T) {
	for _, p := range []tactus.Policy{
		{LowThreshold: 3}, {HighThreshold: 2}, {NormalThreshold: 11}, {LowThreshold: -1}, {NormalThreshold: math.NaN()},
		{LowFresh: time.Minute}, {HighFresh: time.Hour}, {HighFresh: -1},
	} {
		if engine, err := tactus.Open(t.Context(), tactus.Config{Dir: t.TempDir(), Policy: p}); err == nil {
			t.Errorf("%+v was accepted: %v", p, engine.Close())
		}
	}
}
