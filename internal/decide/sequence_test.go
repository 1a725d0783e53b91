package decide

import (
	"slices"
	"testing"
)

// A typist here is the evidence that a hundred of their keystrokes give.
type typist struct{ person, device float64 }

var (
	theOwner  = typist{4, 2}
	traveller = typist{3, -5}
	stranger  = typist{-8, -4}
	lookalike = typist{-1.8, 0}
)

// A session has one typist for each keystroke.
type session []typist

func (s session) then(who typist, keystrokes int) session {
	return append(s, slices.Repeat(session{who}, keystrokes)...)
}

func (s session) weigh() []Weight {
	var sum typist
	for _, who := range s {
		sum.person, sum.device = sum.person+who.person/100, sum.device+who.device/100
	}
	return []Weight{weigh(sum.person, sum.device)}
}

func (s session) verdictAt(keystrokes int) (r Result) {
	var sequence Sequence
	var sustained []Weight
	windows := Windows{Stride: 25, Short: 100, Long: 300}
	for at := windows.Stride; at <= keystrokes; at += windows.Stride {
		short, long := windows.At(at)
		if long > 0 {
			sustained = s[at-long : at].weigh()
		}
		r = sequence.Step(s[at-short:at].weigh(), sustained)
	}
	return r
}

func TestSessions(t *testing.T) {
	takeover := session{}.then(theOwner, 10_000).then(stranger, 100)
	for _, c := range []struct {
		name    string
		session session
		at      int
		want    Verdict
	}{
		{"the owner's first few keys", takeover, 25, Uncertain},
		{"the owner", takeover, 10_000, Match},
		{"a stranger after an hour of the owner", takeover, 10_100, Mismatch},
		{"someone who has long been doubtful, and is lucky twice", session{}.then(typist{}, 2000).then(theOwner, 125), 2125, Uncertain},
		{"a near double, briefly", session{}.then(lookalike, 300), 100, Uncertain},
		{"a near double, at length", session{}.then(lookalike, 300), 300, Mismatch},
		{"the owner on a new device", session{}.then(traveller, 1000), 1000, Uncertain},
		{"a stranger on it after them", session{}.then(traveller, 1000).then(stranger, 100), 1100, Mismatch},
	} {
		if got := c.session.verdictAt(c.at); got.Verdict != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got.Verdict, c.want)
		}
	}
}

func TestAThinProfileTakesMoreToMismatch(t *testing.T) {
	for score, want := range map[float64]Verdict{-4: Uncertain, -6: Mismatch} {
		w := weigh(score, 1)
		w.Thin = true
		if got := new(Sequence).Step([]Weight{w}, nil); got.Verdict != want {
			t.Errorf("at %v: got %s, want %s", score, got.Verdict, want)
		}
	}
}
