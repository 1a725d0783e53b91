package tactus_test

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/lib/must"
	"github.com/tactus-auth/tactus/internal/session"
	"github.com/tactus-auth/tactus/internal/simulate"
	"github.com/tactus-auth/tactus/timeline"
)

func (v *visit) points(events []timeline.PointerEvent) *visit {
	v.t.Helper()
	return v.addFromNewPage(tactus.Batch{Input: pointing("", events).Input})
}

func TestThePointerInSessions(t *testing.T) {
	s := siteOfMice(t, 12)
	fitOf(t, s.Engine, "pointer")
	// as runs a subtest whose failures are its own, and ends any run of failed attempts.
	as := func(name string, test func(t *testing.T)) {
		t.Run(name, func(t *testing.T) {
			s.t = t
			s.visit(true).end()
			test(t)
		})
	}

	as("a takeover", func(*testing.T) {
		v := s.visit(false).points(crowd.Pointer(0, 1, 1200)).want(tactus.Match, tactus.Allow)
		v.points(crowd.Pointer(20, 1, 4000)).want(tactus.Mismatch, tactus.Challenge, tactus.DifferentPerson).end()
	})
	as("a replay", func(*testing.T) {
		events := crowd.Pointer(0, 2, 1200)
		s.visit(false).points(events).want(tactus.Match, tactus.Allow).end()
		s.visit(false).points(events[77:]).wantReplay().end()
		s.visit(false).points(crowd.Pointer(0, 0, 3000)[1000:]).wantReplay().end() // which was enrolled
	})
	as("a script", func(t *testing.T) {
		v := s.visit(false).points(simulate.Script.Events(0, 1000))
		if got := v.state(); got.Action != tactus.Challenge || !gives(got.Result, tactus.Automation) {
			t.Errorf("got %+v", got)
		}
		v.end()
	})
	for name, assistive := range simulate.Assistive {
		as(name, func(t *testing.T) {
			for session, before := range []int{0, 1000} { // from the start, and after the mouse
				v := s.visit(false).points(crowd.Pointer(0, 1000*len(name)+session, before)).points(assistive.Events(uint64(session), 4000))
				if got := v.state(); ever(v.history(), tactus.Mismatch) || gives(got.Result, tactus.Automation) || gives(got.Result, tactus.Replay) {
					t.Errorf("after %d events of a mouse: %+v", before, got.Result)
				}
				v.end()
			}
		})
	}
	as("no mouse", func(*testing.T) {
		s.enrollTyping(typed(0, 0, 900))
		s.visit(false).types(typed(0, 1, 200)).want(tactus.Match, tactus.Allow).end()
	})
	as("a second mouse", func(*testing.T) {
		other := func(session, events int) []timeline.PointerEvent { return crowd.Pointer(21, session, events) }
		v := s.visit(false).points(other(0, 2000)).want(tactus.Mismatch, tactus.Challenge)
		v.confirm()
		v.points(other(1, 4000)).end()
		s.visit(false).points(other(2, 1200)).want(tactus.Match, tactus.Allow).end()
		s.visit(false).points(crowd.Pointer(0, 3, 1200)).want(tactus.Match, tactus.Allow).end()
	})
}

func TestThePointersLimits(t *testing.T) {
	v := newSite(t, tactus.Policy{}).visit(false)
	steps := func(n int) tactus.Input {
		return pointing("", slices.Repeat([]timeline.PointerEvent{{}}, n)).Input
	}
	wantErr(t, v.add(tactus.Batch{Input: steps(5001)}), tactus.ErrInvalid)
	var err error
	seq, full := 0, steps(5000)
	for ; err == nil && seq < 100; seq++ {
		err = v.add(tactus.Batch{Seq: seq, Input: full})
	}
	if !errors.Is(err, session.ErrTooFast) || seq != 21 {
		t.Errorf("batch %d of a burst gives %v", seq, err)
	}
	v.pass(3 * time.Second)
	must.Succeed(t, v.add(tactus.Batch{Seq: seq - 1, Input: full}))
}
