package mobile_test

import (
	"bytes"
	"os"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tactus-auth/tactus/internal/lib/must"
	"github.com/tactus-auth/tactus/internal/simulate"
	"github.com/tactus-auth/tactus/mobile"
	"github.com/tactus-auth/tactus/touch"
)

var people = simulate.Population{Seed: 1}

// A phone feeds a guard one tap after another, on one clock.
type phone struct {
	*mobile.Guard
	now float64
}

// play types taps after a pause in milliseconds, and returns their verdicts.
func (p *phone) play(pause float64, taps []touch.Tap) (verdicts []string) {
	start := p.now + pause - taps[0].Events[0].Time
	for _, tap := range taps {
		k, down, move, up := tap.Key, tap.Events[0], tap.Events[1], tap.Events[2]
		key := mobile.NewKey(k.Name, k.X-k.Width/2, k.Y-k.Height/2, k.Width, k.Height)
		p.now = start + up.Time
		p.Down(0, start+down.Time, down.X, down.Y, down.Pressure, down.Size, key)
		p.Move(0, start+move.Time, move.X, move.Y, move.Pressure, move.Size)
		verdicts = append(verdicts, p.Up(0, p.now, up.X, up.Y, up.Pressure, up.Size))
	}
	return verdicts
}

func open(t *testing.T, saved, population []byte) *phone {
	t.Helper()
	guard, err := mobile.OpenGuard(saved, population)
	if err != nil {
		t.Fatal(err)
	}
	return &phone{Guard: guard}
}

func enrolled(t *testing.T, subject, presses int) *phone {
	t.Helper()
	p := open(t, nil, nil)
	p.Vouch()
	p.play(0, people.Taps(subject, 0, presses))
	p.Reset()
	return p
}

func (p *phone) saved(t *testing.T) []byte {
	t.Helper()
	saved, err := p.Save()
	if err != nil {
		t.Fatal(err)
	}
	return saved
}

func (p *phone) restarted(t *testing.T) *phone {
	t.Helper()
	return open(t, p.saved(t), nil)
}

// heavy returns taps that nobody would take for the subject's.
func heavy(subject, session, count int) []touch.Tap {
	taps := people.Taps(subject, session, count)
	for _, tap := range taps {
		for i := range tap.Events {
			e := &tap.Events[i]
			e.Time, e.Y, e.Pressure, e.Size = 2*e.Time, e.Y+0.2*tap.Key.Height, 2*e.Pressure, 1.6*e.Size
		}
	}
	return taps
}

func TestOwnersAreAcceptedAndStrangersFlagged(t *testing.T) {
	const pairs = 100
	var accepted, alarms, afterPause, midWord int
	population := must.Have(os.ReadFile("../touch/population.bin"))(t) // without the discount for real people
	for owner := 0; owner < 2*pairs; owner += 2 {
		trained := enrolled(t, owner, 210)
		for pause, flagged := range map[float64]*int{4000: &afterPause, 200: &midWord} {
			p := open(t, trained.saved(t), population)
			verdicts := p.play(0, people.Taps(owner, 1, 100))
			if pause == 4000 && verdicts[14] == mobile.Match {
				accepted++
			}
			if pause == 4000 && p.Flagged() {
				alarms++
			}
			if !p.Flagged() && slices.Contains(p.play(pause, people.Taps(owner+1, 1, 15)), mobile.Mismatch) {
				*flagged++
			}
		}
	}
	t.Logf("of %d: %d owners match at 15 presses and %d are flagged within 100; of the other owners' strangers, flagged within 15: %d after a pause, %d in mid-word",
		pairs, accepted, alarms, afterPause, midWord)
	if accepted < 70 || alarms > 15 || afterPause < 50 {
		t.Error("too many errors")
	}
}

func TestOnlyVouchedTypingIsLearnt(t *testing.T) {
	p := enrolled(t, 0, 300)
	before := p.saved(t)
	p.play(5000, people.Taps(0, 1, 50))
	p.Confirm()
	p.Vouch()
	p.Reset()
	if p.Learnt() != 300 || !bytes.Equal(p.saved(t), before) {
		t.Fatalf("learnt %d presses without a word from the app", p.Learnt()-300)
	}

	p.Vouch()
	p.play(5000, people.Taps(0, 2, 50))
	p.play(200, heavy(1, 0, 60))
	p.Reset()
	if learnt := p.Learnt() - 300; !p.restarted(t).Flagged() || learnt < 25 || learnt > 50 {
		t.Errorf("learnt %d presses of the owner's 50; flagged: %t", learnt, p.Flagged())
	}
}

func TestAFlaggedOwnerCanRetrainTheModel(t *testing.T) {
	p := enrolled(t, 0, 300)
	p.play(5000, heavy(0, 1, 15))
	if p = p.restarted(t); !p.Flagged() {
		t.Fatal("the new way was not flagged")
	}
	p.Vouch()
	p.play(5000, heavy(0, 2, 150))
	p.Reset()
	if verdicts := p.play(5000, heavy(0, 2, 165)[150:]); p.Flagged() {
		t.Errorf("the owner is locked out again: %v", verdicts)
	}
}

func TestTrustLastsFifteenMinutesFromAVouchOrAMatch(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := enrolled(t, 0, 300)
		p.Vouch()
		for _, step := range []struct {
			silence time.Duration
			learnt  int // by the end
		}{
			{14 * time.Minute, 350},
			{14 * time.Minute, 400}, // The last step's match renewed the trust.
			{15 * time.Minute, 400},
			{0, 400}, // A match does not bring it back.
		} {
			time.Sleep(step.silence)
			verdicts := p.play(5000, people.Taps(0, 0, 50))
			if p.Confirm(); !slices.Contains(verdicts, mobile.Match) || p.Learnt() != step.learnt {
				t.Fatalf("after %v: learnt %d presses, want %d; verdicts %v", step.silence, p.Learnt(), step.learnt, verdicts)
			}
		}
	})
}

func TestRelearningExpires(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := enrolled(t, 0, 300)
		p.play(5000, heavy(0, 1, 15))
		p.Vouch()
		time.Sleep(14 * time.Minute)
		if verdicts := p.play(5000, heavy(0, 2, 10)); verdicts[9] != mobile.Learning {
			t.Fatalf("the owner is not being relearnt: %v", verdicts)
		}
		time.Sleep(time.Minute)
		verdicts := p.play(5000, heavy(1, 0, 60))
		if p.Reset(); !p.Flagged() || slices.Contains(verdicts, mobile.Learning) || p.Learnt() != 310 {
			t.Errorf("learnt %d presses, want the owner's 310; the stranger got %v", p.Learnt(), verdicts)
		}
	})
}

func TestAMismatchStandsUntilAVouch(t *testing.T) {
	p, owners := enrolled(t, 0, 300), people.Taps(0, 0, 30)
	p.play(5000, heavy(1, 0, 15))
	for name, between := range map[string]func(){
		"a pause":   func() {},
		"a reset":   func() { p.Reset() },
		"a confirm": func() { p.Confirm() },
		"a restart": func() { p = p.restarted(t) },
	} {
		between()
		if verdicts := slices.Compact(p.play(5000, owners)); !slices.Equal(verdicts, []string{mobile.Mismatch}) {
			t.Errorf("after %s: %v", name, verdicts)
		}
	}
	p.Vouch()
	if verdicts := p.play(5000, owners); !slices.Contains(verdicts, mobile.Match) {
		t.Errorf("after a vouch: %v", verdicts)
	}
}

func TestASecretIsLearntWithoutItsKeys(t *testing.T) {
	var models [][]byte
	for _, digits := range []string{"111111", "270943"} {
		p := open(t, nil, nil)
		p.SetSecret(true)
		p.play(0, people.Taps(1, 0, 6))
		p.Reset() // It was wrong.
		taps := people.Taps(0, 0, len(digits))
		for i := range taps {
			taps[i].Key.Name = digits[i : i+1]
		}
		p.play(0, taps)
		if p.Confirm(); p.Learnt() != len(digits) {
			t.Errorf("learnt %d presses", p.Learnt())
		}
		models = append(models, p.saved(t))
	}
	if !bytes.Equal(models[0], models[1]) {
		t.Error("the model depends on the digits")
	}
}

func TestBadInputIsRefused(t *testing.T) {
	p := enrolled(t, 0, 300)
	saved := p.saved(t)
	for _, data := range [][]byte{saved[:1], saved[1:], saved[:len(saved)-1]} {
		if _, err := mobile.OpenGuard(data, nil); err == nil {
			t.Errorf("took %d damaged bytes for a model", len(data))
		}
		if _, err := mobile.OpenGuard(nil, data); err == nil {
			t.Errorf("took %d damaged bytes for a population", len(data))
		}
	}
	p.play(0, people.Taps(0, 1, 15))
	p.Down(1, p.now, 0, 0, 0, 0, nil)
	if verdict := p.Up(1, p.now, 0, 0, 0, 0); verdict != mobile.Insufficient {
		t.Errorf("a finger on no key gave %s", verdict)
	}
}

func TestSavingKeepsTheLatestPressesUntilAMismatchWithdrawsThem(t *testing.T) {
	p := open(t, nil, nil)
	p.Vouch()
	p.play(0, people.Taps(0, 0, 250))
	learnt, saved := p.Learnt(), p.saved(t)
	if p.Learnt() != learnt || !bytes.Equal(p.saved(t), saved) {
		t.Error("saving changed the guard")
	}
	if p.Reset(); p.Learnt() <= learnt || open(t, saved, nil).Learnt() != p.Learnt() {
		t.Errorf("%d presses were saved, and a reset keeps %d", open(t, saved, nil).Learnt(), p.Learnt())
	}

	learnt = p.Learnt()
	p.Vouch()
	p.play(200, heavy(1, 0, 30))
	if again := p.restarted(t); !again.Flagged() || again.Learnt() != learnt {
		t.Errorf("%d of a stranger's presses were saved; flagged: %t", again.Learnt()-learnt, again.Flagged())
	}
}
