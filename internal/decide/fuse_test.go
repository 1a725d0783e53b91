package decide

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// weigh returns a channel's weight from its log-likelihood ratios for the person and the device.
func weigh(person, device float64, notes ...Reason) Weight {
	return Weight{Channel: "a", Count: 100, Evidence: Evidence{-device, -person, -person - device}, ShowsDevice: true, Notes: notes}
}

func TestVerdicts(t *testing.T) {
	personOnly := func(person float64, notes ...Reason) Weight {
		w := weigh(person, 0, notes...)
		w.ShowsDevice = false
		return w
	}
	short := func(w Weight) Weight {
		w.TooShort = true
		return w
	}
	abstains := func(count int, reason Reason) Weight { return Weight{Count: count, Abstained: reason} }
	for _, c := range []struct {
		name    string
		weights []Weight
		want    [3]Verdict // overall, person, device
		reasons []Reason
	}{
		{"owner", []Weight{weigh(6, 3)}, [3]Verdict{Match, Match, Match}, nil},
		{"owner on a new device", []Weight{weigh(9, -6)}, [3]Verdict{Uncertain, Match, Mismatch}, []Reason{NewDevice}},
		{"stranger", []Weight{weigh(-6, -6)}, [3]Verdict{Mismatch, Mismatch, Mismatch}, []Reason{DifferentPerson, DifferentDevice}},
		{"stranger on the owner's device", []Weight{weigh(-6, 9)}, [3]Verdict{Mismatch, Mismatch, Match}, []Reason{DifferentPerson}},
		{"nobody in particular on it", []Weight{weigh(0.5, 30)}, [3]Verdict{Uncertain, Uncertain, Match}, []Reason{WeakEvidence}},
		{"owner on a phone", []Weight{weigh(6, 3, NoHoldTimes)}, [3]Verdict{Match, Match, Match}, []Reason{NoHoldTimes}},
		{"owner with the usual coarse timer", []Weight{personOnly(6, CoarseTimer)}, [3]Verdict{Match, Match, Insufficient}, []Reason{CoarseTimer}},
		{"claim of a coarse timer", []Weight{personOnly(6, NewInputMode, CoarseTimer)}, [3]Verdict{Uncertain, Match, Insufficient}, []Reason{NewInputMode, CoarseTimer}},
		{"stranger's claim of one", []Weight{personOnly(-6, NewInputMode, CoarseTimer)}, [3]Verdict{Mismatch, Mismatch, Insufficient}, []Reason{DifferentPerson, CoarseTimer}},
		{"claim of no holds", []Weight{abstains(100, NewInputMode)}, [3]Verdict{Uncertain, Uncertain, Uncertain}, []Reason{NewInputMode}},
		{"owner, briefly", []Weight{short(weigh(6, 3))}, [3]Verdict{Uncertain, Match, Match}, []Reason{TooShortToMatch}},
		{"stranger, briefly", []Weight{short(weigh(-6, 3))}, [3]Verdict{Mismatch, Mismatch, Match}, []Reason{DifferentPerson}},
		{"nothing", nil, [3]Verdict{Insufficient, Insufficient, Insufficient}, []Reason{NoTyping}},
		{"two weak channels", []Weight{short(weigh(1.5, 1)), personOnly(1.5)}, [3]Verdict{Match, Match, Match}, nil},
		{"two that disagree", []Weight{weigh(4, 1), personOnly(-4)}, [3]Verdict{Uncertain, Uncertain, Match}, []Reason{WeakEvidence}},
		{"one that is silent", []Weight{weigh(6, 3), abstains(500, ThinProfile)}, [3]Verdict{Match, Match, Match}, nil},
		{"one in a new mode", []Weight{weigh(6, 3), abstains(50, NewInputMode)}, [3]Verdict{Uncertain, Match, Match}, []Reason{NewInputMode}},
		{"both silent", []Weight{abstains(5, TooFewKeystrokes), abstains(50, ThinProfile)}, [3]Verdict{Learning, Learning, Learning}, []Reason{ThinProfile}},
	} {
		r := Fuse(c.weights...)
		if got := [3]Verdict{r.Verdict, r.Person.Verdict, r.Device.Verdict}; got != c.want || !slices.Equal(r.Reasons, c.reasons) {
			t.Errorf("%s: got %v %v, want %v %v", c.name, got, r.Reasons, c.want, c.reasons)
		}
	}
}

func TestTheDeviceNeverVouchesForThePerson(t *testing.T) {
	score := rapid.Float64Range(-30, 30)
	rapid.Check(t, func(t *rapid.T) {
		person := score.Draw(t, "person")
		r := Fuse(weigh(person, score.Draw(t, "device")))
		if r.Score > person+1e-9 || r.Verdict == Match && (r.Person.Verdict != Match || r.Device.Verdict == Mismatch) {
			t.Fatalf("got %+v", r)
		}
	})
}
