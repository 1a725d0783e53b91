package tactus_test

import (
	"cmp"
	"errors"
	"fmt"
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

// A site is an engine with one account, "ann", and a clock that tests move.
type site struct {
	*tactus.Engine
	t   *testing.T
	cfg tactus.Config
	now time.Time
}

func newSite(t *testing.T, policy tactus.Policy) *site {
	s := &site{t: t, now: time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)}
	s.cfg = tactus.Config{Dir: t.TempDir(), Policy: policy, Now: func() time.Time { return s.now }}
	s.Engine = openIn(t, s.cfg)
	return s
}

func (s *site) pass(d time.Duration) { s.now = s.now.Add(d) }

func (s *site) enroll(keys []timeline.Keystroke) *site {
	must.Have(s.Enroll(s.t.Context(), "ann", timeline.New(keys)))(s.t)
	return s
}

func (s *site) verify(keys []timeline.Keystroke) tactus.Verdict {
	return must.Have(s.Verify(s.t.Context(), "ann", timeline.New(keys)))(s.t).Verdict
}

// learnt returns how many keystrokes the profile has learnt from.
func (s *site) learnt() int {
	account, err := s.Account(s.t.Context(), "ann")
	if !errors.Is(err, tactus.ErrNotFound) {
		must.Succeed(s.t, err)
	}
	return account.Keystrokes
}

func (s *site) wantLearnt(least, most int) {
	s.t.Helper()
	if n := s.learnt(); n < least || n > most {
		s.t.Errorf("the profile has learnt %d keystrokes, want %d to %d", n, least, most)
	}
}

// A visit is one session of a site's account.
type visit struct {
	*site
	tactus.NewSession
	streams int
}

func (s *site) visit(trusted bool) *visit {
	return &visit{site: s, NewSession: must.Have(s.StartSession(s.t.Context(), "ann", trusted))(s.t)}
}

func batchesOf(stream string, keys []timeline.Keystroke, size int) (batches []tactus.Batch) {
	for part := range slices.Chunk(keys, size) {
		batches = append(batches, tactus.Batch{Stream: stream, Seq: len(batches), Keys: part})
	}
	return batches
}

func (v *visit) add(batch tactus.Batch) error { return v.AddBatch(v.t.Context(), v.Token, batch) }

// types sends keys from a new page.
func (v *visit) types(keys []timeline.Keystroke) *visit {
	v.t.Helper()
	v.streams++
	for _, batch := range batchesOf(fmt.Sprint(v.streams), keys, 20) {
		must.Succeed(v.t, v.add(batch))
	}
	return v
}

func (v *visit) state() tactus.SessionState {
	return must.Have(v.CheckSession(v.t.Context(), v.ID, 0))(v.t)
}
func (v *visit) confirm() { must.Have(v.ConfirmSession(v.t.Context(), v.ID))(v.t) }
func (v *visit) end()     { must.Succeed(v.t, v.EndSession(v.t.Context(), v.ID)) }

func (v *visit) history() []tactus.Window {
	_, looks, err := v.SessionHistory(v.t.Context(), v.ID)
	must.Succeed(v.t, err)
	return looks
}

func (v *visit) want(verdict tactus.Verdict, action tactus.Action, reasons ...tactus.Reason) *visit {
	v.t.Helper()
	got := v.state()
	missing := slices.ContainsFunc(reasons, func(r tactus.Reason) bool { return !slices.Contains(got.Reasons, r) })
	if got.Verdict != verdict || got.Action != action || missing {
		v.t.Errorf("got %s, %s, %v (score %.1f); want %s, %s, %v", got.Verdict, got.Action, got.Reasons, got.Score, verdict, action, reasons)
	}
	return v
}

// cast picks two simulated people whom the model tells apart with ease, since
// these tests are about what sessions do with its verdicts.
var cast = sync.OnceValues(func() (ann, bob int) {
	m, err := tactus.LoadModel(tactus.DefaultModel)
	if err != nil {
		panic(err)
	}
	subjects := make([]int, 24)
	for i := range subjects {
		subjects[i] = i
	}
	scores := func(owner, typist int) (all []float64) {
		for day := 1; day <= 4; day++ {
			r, _ := m.Compare(crowd.SessionOn(usbKeyboard, owner, 0, 900), crowd.SessionOn(usbKeyboard, typist, day, 200))
			all = append(all, r.Score)
		}
		return all
	}
	ann = slices.MaxFunc(subjects, func(a, b int) int { return cmp.Compare(slices.Min(scores(a, a)), slices.Min(scores(b, b))) })
	bob = slices.MinFunc(subjects, func(a, b int) int { return cmp.Compare(slices.Max(scores(ann, a)), slices.Max(scores(ann, b))) })
	return ann, bob
})

func annTypes(day, keystrokes int) []timeline.Keystroke {
	ann, _ := cast()
	return crowd.SessionOn(usbKeyboard, ann, day, keystrokes).Segments[0]
}

// bobTypes at ann's own keyboard.
func bobTypes(day, keystrokes int) []timeline.Keystroke {
	_, bob := cast()
	return crowd.SessionOn(usbKeyboard, bob, day, keystrokes).Segments[0]
}

func annsSite(t *testing.T, policy tactus.Policy) *site {
	return newSite(t, policy).enroll(annTypes(0, 900))
}

func wantErr(t *testing.T, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Errorf("got error %v, want %v", got, want)
	}
}

func TestSessionNoticesATakeover(t *testing.T) {
	v := annsSite(t, tactus.Policy{}).visit(false).want(tactus.Insufficient, tactus.Challenge, tactus.NoTyping)
	v.types(annTypes(1, 400)).want(tactus.Match, tactus.Allow)
	v.types(bobTypes(1, 200)).want(tactus.Mismatch, tactus.Challenge, tactus.DifferentPerson)
	v.pass(time.Hour)
	v.types(annTypes(2, 60)).want(tactus.Mismatch, tactus.Challenge) // waiting clears no alarm
}

func TestSessionEvidenceGoesStale(t *testing.T) {
	keys := annTypes(1, 800)
	v := annsSite(t, tactus.Policy{}).visit(false).types(keys[:395])
	matched := v.now
	v.pass(2 * time.Minute)
	for fresh, want := range map[time.Duration]tactus.Action{time.Minute: tactus.Challenge, 3 * time.Minute: tactus.Allow} {
		if got := must.Have(v.CheckSession(t.Context(), v.ID, fresh))(t); got.Action != want || !got.LastEvidence.Equal(matched) {
			t.Errorf("with fresh %v: got %s on evidence from %v", fresh, got.Action, got.LastEvidence)
		}
	}

	// A few keystrokes complete a window that is mostly old, and renew nothing.
	v.pass(12 * time.Minute)
	v.types(keys[395:405]).want(tactus.Match, tactus.Allow)
	v.pass(2 * time.Minute)
	v.want(tactus.Insufficient, tactus.Challenge, tactus.StaleEvidence)
	if got := must.Have(v.CheckSession(t.Context(), v.ID, time.Hour))(t); got.Action != tactus.Challenge {
		t.Error("fresh lengthened the policy's time")
	}
	v.types(keys[405:]).want(tactus.Match, tactus.Allow)
}

func TestSessionPolicies(t *testing.T) {
	lenient := newSite(t, tactus.Policy{Allow: []tactus.Verdict{tactus.Learning, tactus.Insufficient}, DenyMismatch: true})
	lenient.visit(false).want(tactus.Learning, tactus.Allow)
	v := lenient.enroll(annTypes(0, 900)).visit(false).want(tactus.Insufficient, tactus.Allow)
	v.types(bobTypes(1, 200)).want(tactus.Mismatch, tactus.Deny)
	must.Succeed(v.t, v.add(tactus.Batch{Stream: "coarse", Keys: bobTypes(2, 200), TimerStep: 100}))
	v.want(tactus.Mismatch, tactus.Deny) // hiding the typing clears no alarm

	watching := annsSite(t, tactus.Policy{Observe: true})
	watching.visit(true).want(tactus.Insufficient, tactus.Allow)
	v = watching.visit(false).types(bobTypes(1, 200)).want(tactus.Mismatch, tactus.Allow)
	if got := v.state(); got.Recommended != tactus.Challenge {
		t.Errorf("an observer recommends %s", got.Recommended)
	}
	if got := must.Have(admin.Of(watching).CountSessions(t.Context(), watching.now))(t); got != (admin.SessionCounts{Started: 2, Challenged: 1}) {
		t.Errorf("counted %+v", got)
	}
	if _, err := tactus.Open(t.Context(), tactus.Config{Dir: t.TempDir(), Policy: tactus.Policy{Allow: []tactus.Verdict{tactus.Mismatch}}}); err == nil {
		t.Error("a policy may allow a mismatch")
	}
}

func TestSessionIsTheSameForAnyBatchingAndAnyProcess(t *testing.T) {
	keys := slices.Clone(annTypes(1, 900))
	for _, k := range bobTypes(1, 300) {
		keys = append(keys, timeline.Keystroke{Press: k.Press + 1e7 + 0.1234567, Release: k.Release + 1e7 + 0.7})
	}
	for _, trusted := range []bool{false, true} {
		whole := annsSite(t, tactus.Policy{}).visit(trusted)
		must.Succeed(whole.t, whole.add(tactus.Batch{Keys: keys}))

		v, rng := annsSite(t, tactus.Policy{}).visit(trusted), rand.New(rand.NewPCG(1, 2))
		engines := []*tactus.Engine{v.Engine, openIn(t, v.cfg)}
		for seq, rest := 0, keys; len(rest) > 0; seq++ {
			n := min(1+rng.IntN(40), len(rest))
			must.Succeed(v.t, engines[rng.IntN(2)].AddBatch(t.Context(), v.Token, tactus.Batch{Seq: seq, Keys: rest[:n]}))
			rest = rest[n:]
		}
		v.Engine = openIn(t, v.cfg)
		if got, want := v.history(), whole.history(); len(got) != 48 || !reflect.DeepEqual(got, want) || v.learnt() != whole.learnt() {
			t.Errorf("trusted %v: got looks\n%v\nwant\n%v", trusted, got, want)
		}
		wantErr(t, v.add(tactus.Batch{Seq: 0, Keys: keys[50:60]}), tactus.ErrBatchConflict)
	}
}

func TestSessionTakesBatchesInAnyOrderFromRacingTabs(t *testing.T) {
	v := annsSite(t, tactus.Policy{}).visit(false)
	batches := slices.Concat(batchesOf("a", annTypes(1, 300), 20), batchesOf("b", annTypes(2, 320), 20)[1:])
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
	if got := v.state(); got.Keystrokes != 600 || got.Verdict == tactus.Mismatch || slices.Contains(got.Reasons, tactus.Replay) {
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
	idle, busy := s.visit(true).types(annTypes(1, 90)), s.visit(false)
	for _, wantEnded := range []int{0, 1, 0} {
		s.pass(50 * time.Minute)
		busy.state()
		if ended := must.Have(s.Sweep(t.Context()))(t); ended != wantEnded {
			t.Errorf("at %v, %d sessions ended, want %d", s.now, ended, wantEnded)
		}
	}
	wantErr(t, idle.add(tactus.Batch{}), tactus.ErrNoSession)
	s.wantLearnt(90, 90)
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
	if counts := must.Have(admin.Of(s).CountSessions(t.Context(), s.now))(t); !slices.Equal(got, want) || counts.Challenged != 0 {
		t.Errorf("listed %v, want %v; counted %+v", got, want, counts)
	}
}

func TestSessionHistoryIsBounded(t *testing.T) {
	v := annsSite(t, tactus.Policy{}).visit(false)
	for _, batch := range batchesOf("", annTypes(1, 6000), 500) {
		must.Succeed(v.t, v.add(batch))
	}
	v.Engine = openIn(t, v.cfg)
	if looks := v.history(); len(looks) != 200 || looks[0].Keystrokes != 1025 || looks[199].Keystrokes != 6000 {
		t.Errorf("got %d looks, from %+v", len(looks), looks[0])
	}
}

func TestSessionsAreErasedWithTheirAccount(t *testing.T) {
	s := annsSite(t, tactus.Policy{Notify: true})
	v := s.visit(true).types(annTypes(1, 300))
	must.Succeed(s.t, openIn(t, s.cfg).Erase(t.Context(), "ann"))
	wantErr(t, v.add(tactus.Batch{}), tactus.ErrNoSession)
	if left := must.Have(admin.Of(s.Engine).ClaimMessages(t.Context(), 10, time.Minute))(t); len(left) > 0 || s.learnt() > 0 {
		t.Errorf("%d notifications and %d keystrokes are left", len(left), s.learnt())
	}
	s.visit(false).types(annTypes(1, 300)).want(tactus.Learning, tactus.Challenge, tactus.ThinProfile) // and no replay
}
