package tactus_test

import (
	"errors"
	"flag"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/lib/must"
	"github.com/tactus-auth/tactus/internal/model"
	"github.com/tactus-auth/tactus/internal/simulate"
	"github.com/tactus-auth/tactus/internal/testutil/pgtest"
	"github.com/tactus-auth/tactus/timeline"
)

var crowd = simulate.Population{Seed: 7}

// Two devices whose clocks are nothing alike.
var (
	usbKeyboard    = simulate.Device{Poll: 8, PressJitter: 0.2, ReleaseJitter: 0.2}
	laptopKeyboard = simulate.Device{Scan: 5.3, Spacing: 3, PressJitter: 0.2, ReleaseJitter: 0.2}
)

var (
	onPostgres = flag.Bool("postgres", false, "keep the engines' stores in PostgreSQL")
	databases  sync.Map // their URLs, by the directories that they stand in for
)

// withStore gives cfg a store if it has none, and with -postgres moves it there.
func withStore(t testing.TB, cfg tactus.Config) tactus.Config {
	if cfg.Dir == "" {
		cfg.Dir = t.TempDir()
	}
	if *onPostgres {
		url, made := databases.Load(cfg.Dir)
		if !made {
			url = pgtest.URL(t)
			databases.Store(cfg.Dir, url)
		}
		cfg.Dir, cfg.Database, cfg.EncryptionKey = "", url.(string), pgtest.Key
	}
	return cfg
}

func openIn(t testing.TB, cfg tactus.Config) *tactus.Engine {
	t.Helper()
	engine := must.Have(tactus.Open(t.Context(), withStore(t, cfg)))(t)
	t.Cleanup(func() {
		if err := engine.Close(); err != nil {
			t.Error(err)
		}
	})
	return engine
}

func nameOf(subject int) string { return fmt.Sprint("typist-", subject) }

func enrollCrowd(t testing.TB, engine *tactus.Engine, subjects int) {
	t.Helper()
	samples := make([]tactus.Sample, subjects)
	for i := range samples {
		samples[i] = tactus.Sample{Account: nameOf(i), Typing: crowd.Session(i, 0, 900)}
	}
	must.Have(engine.EnrollAll(t.Context(), samples))(t)
}

func TestTheFourCases(t *testing.T) {
	const subjects = 60
	engine := openIn(t, tactus.Config{})
	for i := range subjects {
		must.Have(engine.Enroll(t.Context(), nameOf(i), crowd.SessionOn(usbKeyboard, i, 0, 900)))(t)
	}
	is := func(v tactus.Verdict) func(tactus.Result) bool {
		return func(r tactus.Result) bool { return r.Verdict == v }
	}
	for _, c := range []struct {
		name     string
		stranger int
		device   simulate.Device
		counted  func(tactus.Result) bool
		from, to float64
	}{
		{"owner matches", 0, usbKeyboard, is(tactus.Match), 0.85, 1},
		{"owner on a new device does not", 0, laptopKeyboard, is(tactus.Match), 0, 0},
		{"and is told why", 0, laptopKeyboard, func(r tactus.Result) bool {
			return r.Verdict == tactus.Uncertain && slices.Contains(r.Reasons, tactus.NewDevice)
		}, 0.9, 1},
		{"stranger mismatches", 1, laptopKeyboard, is(tactus.Mismatch), 0.75, 1},
		{"stranger at the owner's keyboard does not match", 1, usbKeyboard, is(tactus.Match), 0, 0.05},
		{"though the device does", 1, usbKeyboard, func(r tactus.Result) bool { return r.Device.Verdict == tactus.Match }, 0.9, 1},
	} {
		count := 0
		for i := range subjects {
			if c.counted(must.Have(engine.Verify(t.Context(), nameOf(i), crowd.SessionOn(c.device, i+c.stranger, 1, 300)))(t)) {
				count++
			}
		}
		if share := float64(count) / subjects; share < c.from || share > c.to {
			t.Errorf("%s: share is %.2f, want %.2f to %.2f", c.name, share, c.from, c.to)
		}
	}
}

func TestNoEvidenceIsNeverAMatch(t *testing.T) {
	engine := openIn(t, tactus.Config{})
	must.Have(engine.Enroll(t.Context(), "ready", crowd.Session(0, 0, 900)))(t)
	must.Have(engine.Enroll(t.Context(), "thin", crowd.Session(0, 0, tactus.MinProfile-1)))(t)
	own := crowd.Session(0, 1, 300)
	timer := func(step float64, reported bool) timeline.Timeline {
		coarse := own.Map(func(k timeline.Keystroke) timeline.Keystroke {
			return timeline.Keystroke{Press: step * math.Floor(k.Press/step), Release: step * math.Floor(k.Release/step)}
		})
		if reported {
			coarse.TimerStep = step
		}
		return coarse
	}
	for _, c := range []struct {
		account string
		typing  timeline.Timeline
		verdict tactus.Verdict
		reason  tactus.Reason
	}{
		{"ready", timeline.Timeline{}, tactus.Insufficient, tactus.NoTyping},
		{"ready", own.Head(tactus.MinKeystrokes - 1), tactus.Insufficient, tactus.TooFewKeystrokes},
		{"ready", timer(100, true), tactus.Insufficient, tactus.TimerTooCoarse},
		{"ready", timer(100, false), tactus.Insufficient, tactus.TimerTooCoarse},
		{"ready", timer(1000.0/60, true), tactus.Uncertain, tactus.NewInputMode},
		{"ready", own.WithoutHolds(), tactus.Uncertain, tactus.NewInputMode},
		{"thin", own, tactus.Learning, tactus.ThinProfile},
	} {
		if r := must.Have(engine.Verify(t.Context(), c.account, c.typing))(t); r.Verdict != c.verdict || !slices.Contains(r.Reasons, c.reason) {
			t.Errorf("got %s %v, want %s with %s", r.Verdict, r.Reasons, c.verdict, c.reason)
		}
	}

	r := must.Have(engine.Verify(t.Context(), "ready", timer(1000.0/60, true)))(t)
	if r.Device.Verdict != tactus.Insufficient || r.Person.Score <= 0 {
		t.Errorf("at 16.67 ms the person is judged and the device is not, but got %+v", r)
	}

	must.Have(engine.Enroll(t.Context(), "coarse", timer(1000.0/60, true)))(t)
	exported := must.Have(engine.Export(t.Context(), "coarse"))(t).Devices[0]
	must.Have(engine.Enroll(t.Context(), "copy", exported.Typing))(t)
	if copied := must.Have(engine.Account(t.Context(), "copy"))(t).Devices[0]; copied.Mode != "coarse_timer" {
		t.Errorf("an export in the mode %s enrols as %s", exported.Mode, copied.Mode)
	}
}

func TestTypingWithoutHoldsHasItsOwnPlace(t *testing.T) {
	const subjects = 40
	engine := openIn(t, tactus.Config{})
	enrollCrowd(t, engine, subjects)
	var owners, strangers float64
	for i := range subjects {
		if e := must.Have(engine.Enroll(t.Context(), nameOf(i), crowd.Session(i, 1, 900).WithoutHolds()))(t); e.Device != 2 {
			t.Fatalf("typing without holds went to device %d", e.Device)
		}
		own := must.Have(engine.Verify(t.Context(), nameOf(i), crowd.Session(i, 2, 300).WithoutHolds()))(t)
		other := must.Have(engine.Verify(t.Context(), nameOf(i), crowd.Session(i+1, 2, 300).WithoutHolds()))(t)
		if !slices.Contains(own.Reasons, tactus.NoHoldTimes) {
			t.Errorf("reasons are %v", own.Reasons)
		}
		owners, strangers = owners+own.Score/subjects, strangers+other.Score/subjects
	}
	if owners < 1 || strangers > -1 {
		t.Errorf("owners score %.1f on average and strangers %.1f", owners, strangers)
	}
}

func TestAProfileHoldsSeveralDevices(t *testing.T) {
	engine, ctx := openIn(t, tactus.Config{}), t.Context()
	var ids []int
	for session, device := range []simulate.Device{usbKeyboard, laptopKeyboard, usbKeyboard} {
		ids = append(ids, must.Have(engine.Enroll(ctx, "a", crowd.SessionOn(device, 0, session, 600)))(t).Device)
	}
	if !slices.Equal(ids, []int{1, 2, 1}) {
		t.Fatalf("samples went to devices %v", ids)
	}
	verdictOn := func(d simulate.Device) tactus.Verdict {
		return must.Have(engine.Verify(ctx, "a", crowd.SessionOn(d, 0, 9, 400)))(t).Verdict
	}
	if usb, laptop := verdictOn(usbKeyboard), verdictOn(laptopKeyboard); usb != tactus.Match || laptop != tactus.Match {
		t.Errorf("got %s and %s on the two devices", usb, laptop)
	}

	if err := engine.RemoveDevice(ctx, "a", 2); err != nil {
		t.Fatal(err)
	}
	if got := verdictOn(laptopKeyboard); got != tactus.Uncertain {
		t.Errorf("got %s on a removed device", got)
	}
	for _, account := range []string{"a", "nobody"} {
		if err := engine.RemoveDevice(ctx, account, 2); !errors.Is(err, tactus.ErrNotFound) {
			t.Errorf("removing a device that %s lacks: %v", account, err)
		}
	}
}

// rotatedModel returns a model that judges as the built-in one does, but whose
// vectors all point the other way: any embedding kept from the one is the worst
// possible match under the other.
func rotatedModel(t *testing.T) *tactus.Model {
	f := must.Have(model.ReadFile(model.DefaultName))(t)
	for _, step := range must.Have(f.Architecture.Plan(f.Architecture.Person, f.Architecture.Device))(t) {
		for _, p := range step.Parameters() {
			for i, x := range f.Weights[p.Name].Values {
				if step.Op == model.Head {
					f.Weights[p.Name].Values[i] = -x
				}
			}
		}
	}
	path := filepath.Join(t.TempDir(), "rotated.safetensors")
	if err := os.WriteFile(path, must.Have(f.Encode())(t), 0o600); err != nil {
		t.Fatal(err)
	}
	return must.Have(tactus.LoadModel(path))(t)
}

func TestProfilesSurviveAChangeOfModel(t *testing.T) {
	dir, probe := t.TempDir(), crowd.Session(3, 1, 400)
	first := openIn(t, tactus.Config{Dir: dir})
	enrollCrowd(t, first, 10)
	before := must.Have(first.Verify(t.Context(), nameOf(3), probe))(t)

	second := openIn(t, tactus.Config{Dir: dir, Model: rotatedModel(t)})
	for _, engine := range []*tactus.Engine{second, first, second} {
		if r := must.Have(engine.Verify(t.Context(), nameOf(3), probe))(t); r.Verdict != tactus.Match || math.Abs(r.Score-before.Score) > 0.05 {
			t.Errorf("got %s at %.2f, and %s at %.2f before", r.Verdict, r.Score, before.Verdict, before.Score)
		}
		if found := must.Have(engine.Identify(t.Context(), probe, 1))(t); found.Account != nameOf(3) {
			t.Errorf("identified %+v", found)
		}
	}
}

func TestIdentifyFollowsTheStore(t *testing.T) {
	dir, ctx, probe := t.TempDir(), t.Context(), crowd.Session(20, 1, 400)
	engine, other := openIn(t, tactus.Config{Dir: dir}), openIn(t, tactus.Config{Dir: dir})
	identify := func() tactus.Identification { return must.Have(engine.Identify(ctx, probe, 3))(t) }
	if found := identify(); found.Verdict != tactus.Learning {
		t.Errorf("with no accounts: %+v", found)
	}
	enrollCrowd(t, other, 20)
	if found := identify(); found.Account != "" || len(found.Candidates) != 3 {
		t.Errorf("before enrolment: %+v", found)
	}
	must.Have(other.Enroll(ctx, "late", crowd.Session(20, 0, 900)))(t)
	if found := identify(); found.Account != "late" || found.Candidates[0].Score <= found.Candidates[1].Score {
		t.Errorf("after enrolment: %+v", found)
	}

	if err := other.Erase(ctx, "late"); err != nil {
		t.Fatal(err)
	}
	if found := identify(); found.Candidates[0].Account == "late" {
		t.Errorf("after erasure: %+v", found)
	}
	if _, err := engine.Verify(ctx, "late", probe); !errors.Is(err, tactus.ErrNotFound) {
		t.Errorf("verifying an erased account: %v", err)
	}
}

func TestRacingEnrolmentsLoseNothing(t *testing.T) {
	const racers, each = 12, 50
	engine := openIn(t, tactus.Config{})
	var wg sync.WaitGroup
	for session := range racers {
		wg.Go(func() {
			if _, err := engine.Enroll(t.Context(), "a", crowd.Session(0, session, each)); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	if got := must.Have(engine.Account(t.Context(), "a"))(t).Keystrokes; got != racers*each {
		t.Errorf("the account has %d keystrokes, want %d", got, racers*each)
	}
}

func TestBadInputIsRefusedAndNothingStored(t *testing.T) {
	engine, good := openIn(t, tactus.Config{}), crowd.Session(0, 0, 300)
	raw := func(keys ...timeline.Keystroke) timeline.Timeline {
		return timeline.Timeline{Segments: []timeline.Segment{keys}}
	}
	for want, bad := range map[string]tactus.Sample{
		"is empty":          {Account: "", Typing: good},
		"longer than":       {Account: strings.Repeat("a", 257), Typing: good},
		"control character": {Account: "a\x1b[2J", Typing: good},
		"no keystrokes":     {Account: "a"},
		"out of order":      {Account: "a", Typing: raw(timeline.Keystroke{Press: 9, Release: 9}, timeline.Keystroke{Press: 1, Release: 1})},
		"impossible":        {Account: "a", Typing: raw(timeline.Keystroke{Press: math.NaN()})},
		"too coarse":        {Account: "a", Typing: timeline.Timeline{Segments: good.Segments, TimerStep: 100}},
	} {
		_, err := engine.EnrollAll(t.Context(), []tactus.Sample{{Account: "good", Typing: good}, bad})
		if !errors.Is(err, tactus.ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
	for account, err := range engine.Accounts(t.Context()) {
		t.Errorf("%q was stored (%v)", account.Name, err)
	}
}

func TestCompareIgnoresOrder(t *testing.T) {
	m := must.Have(tactus.LoadModel(tactus.DefaultModel))(t)
	long, short := crowd.Session(0, 0, 900), crowd.Session(0, 1, 150)
	forward, backward := must.Have(m.Compare(long, short))(t), must.Have(m.Compare(short, long))(t)
	if forward.Score != backward.Score || forward.Score <= 0 || forward.Keystrokes != 150 {
		t.Errorf("got %+v and %+v", forward, backward)
	}
}

func BenchmarkEngine(b *testing.B) {
	engine, probe := openIn(b, tactus.Config{}), crowd.Session(0, 1, 300)
	enrollCrowd(b, engine, 2000)
	b.Run("Verify", func(b *testing.B) {
		for b.Loop() {
			must.Have(engine.Verify(b.Context(), nameOf(0), probe))(b)
		}
	})
	b.Run("Identify", func(b *testing.B) {
		for b.Loop() {
			must.Have(engine.Identify(b.Context(), probe, 5))(b)
		}
	})
}
