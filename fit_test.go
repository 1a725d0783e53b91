package tactus_test

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/account"
	"github.com/tactus-auth/tactus/internal/admin"
	"github.com/tactus-auth/tactus/internal/lib/must"
	"github.com/tactus-auth/tactus/internal/simulate"
	"github.com/tactus-auth/tactus/timeline"
)

func fitOf(t testing.TB, engine *tactus.Engine, channel string) tactus.ChannelFit {
	fits := must.Have(engine.Fit(t.Context()))(t)
	return fits[slices.IndexFunc(fits, func(f tactus.ChannelFit) bool { return f.Channel == channel })]
}

// fittedTo returns an engine that has enrolled some samples, and adopted a fit of the pointer.
func fittedTo(t testing.TB, enrolments []tactus.Sample) *tactus.Engine {
	engine := openIn(t, tactus.Config{})
	must.Have(engine.EnrollAll(t.Context(), enrolments))(t)
	if f := fitOf(t, engine, "pointer"); !f.Adopted {
		t.Fatalf("no fit was adopted: %+v", f)
	}
	return engine
}

func pointing(account string, events []timeline.PointerEvent) tactus.Sample {
	return tactus.Sample{Account: account, Input: tactus.Input{}.WithPointer(events)}
}

// mice returns a session of each of the first subjects.
func mice(subjects, session, events int) (samples []tactus.Sample) {
	for i := range subjects {
		samples = append(samples, pointing(nameOf(i), crowd.Pointer(i, session, events)))
	}
	return samples
}

// siteOfMice has enrolled some subjects' mice, and has no fit yet.
func siteOfMice(t *testing.T, subjects int) *site {
	s := newSite(t, tactus.Policy{})
	s.account = nameOf(0)
	must.Have(s.EnrollAll(t.Context(), mice(subjects, 0, 3000)))(t)
	s.pass(time.Hour)
	return s
}

func fitIfDue(t *testing.T, engine *tactus.Engine) account.FitReport {
	return must.Have(admin.Of(engine).Accounts.FitIfDue(t.Context()))(t)
}

func TestAnEnrolledPointerIsReadyOnlyWithAFit(t *testing.T) {
	s := siteOfMice(t, 12)
	ready := func(day int) bool { return must.Have(s.EnrollAll(t.Context(), mice(1, day, 3000)))(t)[0].Ready }
	if ready(1) {
		t.Error("it is ready before any fit")
	}
	if fitOf(t, s.Engine, "pointer"); !ready(2) {
		t.Error("it is not ready after a fit")
	}
}

func TestThePointerWaitsForAFit(t *testing.T) {
	s, later := siteOfMice(t, 9), crossed(mice(12, 1, 1200), 5)
	if f := fitOf(t, s.Engine, "pointer"); f.Adopted || f.EER != nil || !strings.HasSuffix(f.Waiting, "; 1 to go") {
		t.Errorf("nine accounts give %+v", f)
	}
	must.Have(s.EnrollAll(t.Context(), mice(12, 0, 3000)[9:]))(t)
	if r := later.verified(t, s.Engine).rates(); r.ownersMatch+r.ownersMismatch+r.strangersMatch+r.strangersMismatch > 0 {
		t.Errorf("before a fit: %v", r)
	}
	f := fitOf(t, s.Engine, "pointer")
	if !f.Adopted || f.Accounts != 12 || f.Waiting != "" || *f.EER > 0.1 || *f.EER < f.Interval[0] || *f.EER > f.Interval[1] {
		t.Errorf("twelve accounts give %+v", f)
	}
	if r := later.verified(t, s.Engine).rates(); r.ownersMatch < 0.75 || r.ownersMismatch > 0 || r.strangersMatch > 0 || r.strangersMismatch < 0.6 {
		t.Errorf("after a fit: %v", r)
	}
}

func TestAFitThatTellsNobodyApartIsNotAdopted(t *testing.T) {
	engine := openIn(t, tactus.Config{})
	for i := range 12 {
		must.Have(engine.EnrollAll(t.Context(), []tactus.Sample{pointing(nameOf(i), crowd.Pointer(0, i, 3000))}))(t)
	}
	if f := fitOf(t, engine, "pointer"); f.Adopted || *f.FittedEER < 0.3 || f.Waiting == "" || engine.Judges("pointer") {
		t.Errorf("one person's twelve accounts give %+v", f)
	}
}

func TestTypingIsFittedOnlyWhereThatHelps(t *testing.T) {
	engine := openIn(t, tactus.Config{})
	enrollCrowd(t, engine, 20)
	if f := fitOf(t, engine, "typing"); f.Adopted || *f.EER != *f.BuiltInEER || *f.EER > 0.05 || f.Interval[1] < 0.07 {
		t.Errorf("people like those that trained the model give %+v", f)
	}
}

func TestReplicasTakeTurnsAndShareASealedFit(t *testing.T) {
	s := siteOfMice(t, 12)
	replicas := []*tactus.Engine{s.Engine, openIn(t, s.cfg), openIn(t, s.cfg)}
	var runs atomic.Int32
	var wg sync.WaitGroup
	for _, replica := range replicas {
		wg.Go(func() {
			if !fitIfDue(t, replica).Time.IsZero() {
				runs.Add(1)
			}
		})
	}
	if wg.Wait(); runs.Load() != 1 {
		t.Errorf("%d replicas fitted", runs.Load())
	}
	var scores []float64
	for _, replica := range replicas {
		must.Have(replica.Sweep(t.Context()))(t)
		scores = append(scores, must.Have(replica.VerifySample(t.Context(), mice(1, 1, 1200)[0]))(t).Score)
	}
	if len(slices.Compact(slices.Clone(scores))) != 1 || scores[0] <= 0 {
		t.Errorf("the replicas score the owner %v", scores)
	}
	if s.pass(48 * time.Hour); !fitIfDue(t, replicas[1]).Time.IsZero() {
		t.Error("a fit was remade although no account had changed")
	}
	for _, file := range must.Have(filepath.Glob(filepath.Join(s.cfg.Dir, "*")))(t) {
		if bytes.Contains(must.Have(os.ReadFile(file))(t), []byte("Calibration")) {
			t.Errorf("the fit can be read in %s", file)
		}
	}
}

func TestAFitDoesNotOutliveAnErasureByADay(t *testing.T) {
	s := siteOfMice(t, 12)
	fitIfDue(t, s.Engine)
	erase := func(subject int) {
		s.pass(2 * time.Minute)
		must.Succeed(t, s.Erase(t.Context(), nameOf(subject)))
	}
	erase(11)
	s.pass(12 * time.Hour)
	remade := fitIfDue(t, s.Engine).Channels
	if i := slices.IndexFunc(remade, func(r account.ChannelReport) bool { return r.Adopted }); i < 0 || remade[i].Accounts != 11 {
		t.Errorf("after an erasure the server's fit gives %+v", remade)
	}

	// With no server to remake it, it is dropped.
	erase(10)
	s.pass(23 * time.Hour)
	if s.restart(); !s.Judges("pointer") {
		t.Error("the fit was dropped early")
	}
	s.pass(61 * time.Minute)
	if s.restart(); s.Judges("pointer") || bytes.Contains(must.Have(admin.Of(s.Engine).Accounts.Store.Fit(t.Context()))(t), []byte("Population")) {
		t.Error("the fit is still there")
	}
}

func TestFlaggedAccountsAndUnfinishedSessionsAreLeftOutOfAFit(t *testing.T) {
	s := siteOfMice(t, 12)
	s.visit(false).reject()
	s.account = "newcomer"
	s.visit(true).addFromNewPage(tactus.Batch{Input: pointing("", crowd.Pointer(20, 0, 4500)).Input})
	if f := fitOf(t, s.Engine, "pointer"); f.Accounts != 11 {
		t.Errorf("%d accounts took part", f.Accounts)
	}
}

func TestAFewOddAccountsHardlyMoveAFit(t *testing.T) {
	honest, later := mice(20, 0, 3000), crossed(mice(20, 1, 1200), 8)
	// Each has all the input that a profile holds, and passes several people off as one.
	var odd []tactus.Sample
	for i := range 2 {
		var events []timeline.PointerEvent
		for subject := range 10 {
			for _, e := range crowd.Pointer(10*i+subject, 2, 1500) {
				e.Segment = int32(subject)
				events = append(events, e)
			}
		}
		odd = append(odd, pointing(nameOf(100+i), events))
	}
	want, got := later.verified(t, fittedTo(t, honest)).rates(), later.verified(t, fittedTo(t, slices.Concat(honest, odd))).rates()
	if got.eer > want.eer+0.05 || got.strangersMatch > 0.02 || got.ownersMismatch > 0 {
		t.Errorf("with them: %v; without: %v", got, want)
	}
}

func TestRefittingDoesNotDisturbVerdicts(t *testing.T) {
	s := siteOfMice(t, 12)
	fitOf(t, s.Engine, "pointer")
	v := s.visit(false).addFromNewPage(tactus.Batch{Input: mice(1, 1, 1200)[0].Input}).want(tactus.Match, tactus.Allow)
	probe := mice(1, 2, 1200)[0]
	want := must.Have(s.VerifySample(t.Context(), probe))(t).Score
	var wg sync.WaitGroup
	var done atomic.Bool
	wg.Go(func() {
		defer done.Store(true)
		fitOf(t, s.Engine, "pointer")
	})
	for finished := false; !finished; {
		finished = done.Load()
		if got := must.Have(s.VerifySample(t.Context(), probe))(t).Score; got != want {
			t.Errorf("the score went from %v to %v", want, got)
			break
		}
	}
	wg.Wait()
	v.want(tactus.Match, tactus.Allow)
}

func BenchmarkPointer(b *testing.B) {
	engine, ctx := fittedTo(b, mice(12, 0, 14_000)), b.Context()
	b.Run("verify", func(b *testing.B) {
		for probe := mice(1, 1, 1200)[0]; b.Loop(); {
			must.Have(engine.VerifySample(ctx, probe))(b)
		}
	})
	b.Run("batch", func(b *testing.B) {
		var batches []tactus.Input
		for _, events := range pieces(crowd.PointerOn(simulate.Mouse{Poll: 8, Gain: 1}, 0, 1, 50_000), 100) {
			batches = append(batches, pointing("", events).Input)
		}
		var token string
		for i := 0; b.Loop(); i++ {
			if i%len(batches) == 0 {
				token = must.Have(engine.StartSession(ctx, nameOf(i/len(batches)%12), false))(b).Token
			}
			must.Succeed(b, engine.AddBatch(ctx, token, tactus.Batch{Seq: i % len(batches), Input: batches[i%len(batches)]}))
		}
	})
}
