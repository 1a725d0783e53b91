package tactus_test

import (
	"errors"
	"math/rand/v2"
	"reflect"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/admin"
	"github.com/tactus-auth/tactus/internal/lib/must"
	"github.com/tactus-auth/tactus/timeline"
)

func batchesOf(stream string, keys []timeline.Keystroke, size int) (batches []tactus.Batch) {
	for part := range slices.Chunk(keys, size) {
		batches = append(batches, tactus.Batch{Stream: stream, Seq: len(batches), Keys: part})
	}
	return batches
}

func TestSessionNoticesATakeover(t *testing.T) {
	v := enrolledSite(t, tactus.Policy{}).visit(false).want(tactus.Insufficient, tactus.Challenge, tactus.NoTyping)
	v.sends(owner(500)).want(tactus.Match, tactus.Allow)
	v.sends(stranger(15)).want(tactus.Mismatch, tactus.Challenge, tactus.DifferentPerson)
}

func TestSessionCarriesNobodyOnTheOwnersEvidence(t *testing.T) {
	v := enrolledSite(t, tactus.Policy{}).visit(false).sends(owner(500))
	v.sends(repeat(200, event{Score: -2})).sends(repeat(30, event{Score: 3})).want(tactus.Uncertain, tactus.Allow, tactus.WeakEvidence)
	v.pass(fresh)
	v.sends(repeat(30, event{Score: 3})).want(tactus.Uncertain, tactus.Challenge, tactus.WeakEvidence)
}

func TestSessionEvidenceGoesStale(t *testing.T) {
	v := enrolledSite(t, tactus.Policy{}).visit(false).sends(owner(79))
	matched := v.now
	v.pass(2 * time.Minute)
	for fresh, want := range map[time.Duration]tactus.Action{time.Minute: tactus.Challenge, 3 * time.Minute: tactus.Allow} {
		if got := v.check(fresh); got.Action != want || !got.LastEvidence.Equal(matched) {
			t.Errorf("with fresh %v: got %s on evidence from %v", fresh, got.Action, got.LastEvidence)
		}
	}

	// A few events complete a window that is mostly old, and renew nothing.
	v.pass(12 * time.Minute)
	v.sends(owner(2)).want(tactus.Match, tactus.Allow)
	v.pass(2 * time.Minute)
	v.want(tactus.Insufficient, tactus.Challenge, tactus.StaleEvidence)
	if v.check(time.Hour).Action != tactus.Challenge {
		t.Error("fresh lengthened the policy's time")
	}
	v.sends(owner(30)).want(tactus.Match, tactus.Allow)
}

func TestAllowingInsufficientDoesNotAllowAStaleMatch(t *testing.T) {
	v := enrolledSite(t, tactus.Policy{Allow: []tactus.Verdict{tactus.Insufficient}}).visit(false).sends(owner(40))
	for _, wait := range []time.Duration{2 * time.Minute, 20 * time.Minute} {
		if v.pass(wait); v.check(time.Minute).Action != tactus.Challenge {
			t.Errorf("allowed after another %v", wait)
		}
	}
}

func TestAllowingLearningDoesNotOutlastRelearning(t *testing.T) {
	policy := tactus.Policy{Allow: []tactus.Verdict{tactus.Learning}, Idle: day}
	v := enrolledSite(t, policy).visit(false).sends(repeat(20, event{Score: ownerScore, Device: 1}))
	v.want(tactus.Uncertain, tactus.Challenge, tactus.NewDevice).confirm()
	v.want(tactus.Learning, tactus.Allow, tactus.Relearning)
	v.pass(22 * time.Hour)
	v.want(tactus.Insufficient, tactus.Challenge, tactus.StaleEvidence)
}

func TestSessionPolicies(t *testing.T) {
	lenient := newSite(t, tactus.Policy{Allow: []tactus.Verdict{tactus.Learning, tactus.Insufficient}, DenyMismatch: true})
	lenient.visit(false).want(tactus.Learning, tactus.Allow)
	v := lenient.enroll(owner(100)).visit(false).want(tactus.Insufficient, tactus.Allow)
	v.sends(stranger(20)).want(tactus.Mismatch, tactus.Deny)

	watching := enrolledSite(t, tactus.Policy{Observe: true})
	watching.visit(true).want(tactus.Insufficient, tactus.Allow)
	v = watching.visit(false).sends(stranger(20)).want(tactus.Mismatch, tactus.Allow)
	if got := v.state(); got.Recommended != tactus.Challenge {
		t.Errorf("an observer recommends %s", got.Recommended)
	}
	if got := must.Have(admin.Of(watching).CountSessions(t.Context(), watching.now))(t); got["started"] != 2 || got["challenged"] != 1 {
		t.Errorf("counted %+v", got)
	}
	if _, err := tactus.Open(t.Context(), tactus.Config{Dir: t.TempDir(), Policy: tactus.Policy{Allow: []tactus.Verdict{tactus.Mismatch}}}); err == nil {
		t.Error("a policy may allow a mismatch")
	}
}

func TestSessionIsTheSameForAnyBatchingAndAnyProcess(t *testing.T) {
	for typist := range 4 {
		keys, trusted := slices.Clone(typed(typist, 1, 900)), typist%2 == 1
		for _, k := range typed(typist+1, 1, 300) {
			keys = append(keys, timeline.Keystroke{Press: k.Press + 1e7 + 0.1234567, Release: k.Release + 1e7 + 0.7})
		}
		start := func() *visit { return newSite(t, tactus.Policy{}).enrollTyping(typed(typist, 0, 900)).visit(trusted) }
		whole, v, rng := start().types(keys), start(), rand.New(rand.NewPCG(1, 2))
		engines := []*tactus.Engine{v.Engine, openIn(t, v.cfg)}
		for seq, rest := 0, keys; len(rest) > 0; seq++ {
			n := min(1+rng.IntN(40), len(rest))
			must.Succeed(v.t, engines[rng.IntN(2)].AddBatch(t.Context(), v.Token, tactus.Batch{Seq: seq, Keys: rest[:n]}))
			rest = rest[n:]
		}
		v.restart()
		if got, want := v.history(), whole.history(); len(got) != 48 || !reflect.DeepEqual(got, want) {
			t.Errorf("typist %d: got windows\n%v\nwant\n%v", typist, got, want)
		}
		v.wantLearnt(whole.profile().Keystrokes)
		wantErr(t, v.add(tactus.Batch{Seq: 0, Keys: keys[50:60]}), tactus.ErrBatchConflict)
	}
}

func TestSessionTakesBatchesInAnyOrderFromRacingTabs(t *testing.T) {
	v := newSite(t, tactus.Policy{}).enrollTyping(typed(0, 0, 900)).visit(false)
	batches := slices.Concat(batchesOf("a", typed(0, 1, 300), 20), batchesOf("b", typed(0, 2, 320), 20)[1:])
	engines := []*tactus.Engine{v.Engine, openIn(t, v.cfg)}
	var wg sync.WaitGroup
	for i, batch := range slices.Concat(batches, batches) {
		wg.Go(func() {
			if err := engines[i%2].AddBatch(t.Context(), v.Token, batch); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	if got := v.state(); got.Keystrokes != 600 || gives(got.Result, tactus.Replay) {
		t.Errorf("got %+v", got)
	}
}

func TestSessionLimits(t *testing.T) {
	v := newSite(t, tactus.Policy{}).visit(false)
	errs := make([]error, 1001)
	var wg sync.WaitGroup
	for seq := range errs {
		wg.Go(func() { errs[seq] = v.add(tactus.Batch{Seq: seq}) })
	}
	wg.Wait()
	if errs = slices.DeleteFunc(errs, func(err error) bool { return err == nil }); len(errs) != 1 || !errors.Is(errs[0], tactus.ErrTooFast) {
		t.Errorf("a burst of 1,001 gave %v", errs)
	}
	v.pass(time.Second)
	must.Succeed(v.t, v.add(tactus.Batch{Seq: 2000}))
	wantErr(t, v.add(tactus.Batch{Seq: -1}), tactus.ErrInvalid)
}

func TestSessionRateCountsKeystrokes(t *testing.T) {
	v, impossible := newSite(t, tactus.Policy{}).visit(false), slices.Repeat([]timeline.Keystroke{{Press: 2, Release: 1}}, 5000)
	for seq := range 20 {
		must.Succeed(v.t, v.add(tactus.Batch{Seq: seq, Keys: impossible}))
	}
	wantErr(t, v.add(tactus.Batch{Seq: 20, Keys: impossible}), tactus.ErrTooFast)
	v.pass(2500 * time.Millisecond)
	must.Succeed(v.t, v.add(tactus.Batch{Seq: 20, Keys: impossible}))
}

func TestSessionHandlesServeOnePurpose(t *testing.T) {
	v := newSite(t, tactus.Policy{}).visit(true)
	_, err := v.CheckSession(t.Context(), v.Token, 0)
	wantErr(t, err, tactus.ErrNoSession)
	_, err = v.Check(t.Context(), v.ID, tactus.Check{Account: new("bob")})
	wantErr(t, err, tactus.ErrNoSession)
	for _, token := range []string{"", v.ID, v.Token[:30] + "AAAAAAAAAA"} {
		wantErr(t, v.AddBatch(t.Context(), token, tactus.Batch{}), tactus.ErrNoSession)
	}
	other := openIn(t, v.cfg)
	must.Succeed(v.t, other.EndSession(t.Context(), v.ID))
	wantErr(t, v.add(tactus.Batch{}), tactus.ErrNoSession)
}

func TestSessionExpiry(t *testing.T) {
	s := newSite(t, tactus.Policy{Idle: time.Hour, Lifetime: 3 * time.Hour})
	idle, busy := s.visit(true).sends(owner(18)), s.visit(false)
	for _, wantEnded := range []int{0, 1, 0} {
		s.pass(50 * time.Minute)
		busy.state()
		if ended := must.Have(s.Sweep(t.Context()))(t); ended != wantEnded {
			t.Errorf("at %v, %d sessions ended, want %d", s.now, ended, wantEnded)
		}
	}
	wantErr(t, idle.add(tactus.Batch{}), tactus.ErrNoSession)
	s.wantLearnt(18)
	s.pass(30 * time.Minute)
	wantErr(t, busy.add(tactus.Batch{}), tactus.ErrNoSession)
}

func TestSessionsAreListedNewestFirst(t *testing.T) {
	s := newSite(t, tactus.Policy{})
	var want, got []string
	for range 7 {
		want = slices.Insert(want, 0, s.visit(false).ID)
	}
	for page := (tactus.SessionPage{}); got == nil || page.Next != ""; {
		page = must.Have(s.Sessions(t.Context(), page.Next, 3))(t)
		for _, state := range page.Sessions {
			got = append(got, state.ID)
		}
	}
	if counts := must.Have(admin.Of(s).CountSessions(t.Context(), s.now))(t); !slices.Equal(got, want) || counts["challenged"] != 0 {
		t.Errorf("listed %v, want %v; counted %+v", got, want, counts)
	}
}

func TestSessionHistoryIsBounded(t *testing.T) {
	v := newSite(t, tactus.Policy{}).visit(false)
	for _, batch := range batchesOf("", typed(0, 1, 6000), 500) {
		must.Succeed(v.t, v.add(batch))
	}
	v.restart()
	if windows := v.history(); len(windows) != 200 || windows[0].Keystrokes != 1025 || windows[199].Keystrokes != 6000 {
		t.Errorf("got %d windows, from %+v", len(windows), windows[0])
	}
}

func TestSessionsAreErasedWithTheirAccount(t *testing.T) {
	s := enrolledSite(t, tactus.Policy{Notify: true})
	v := s.visit(true).sends(owner(60))
	must.Succeed(s.t, openIn(t, s.cfg).Erase(t.Context(), "ann"))
	wantErr(t, v.add(tactus.Batch{}), tactus.ErrNoSession)
	if left := must.Have(admin.Of(s.Engine).ClaimMessages(t.Context(), 10, time.Minute))(t); len(left) > 0 {
		t.Errorf("%d notifications are left", len(left))
	}
	s.wantLearnt(0)
}
