package decide

import (
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/tactus-auth/tactus/timeline"
)

// A typist here is the evidence that a hundred of their keystrokes give.
type typist struct{ person, device float64 }

var (
	theOwner  = typist{4, 2}
	traveller = typist{3, -5}
	stranger  = typist{-8, -4}
	lookalike = typist{-1.8, 0}
)

// session returns one typist for each keystroke, whose press time is its number.
type session []typist

func (s session) then(who typist, keystrokes int) session {
	return append(s, slices.Repeat(session{who}, keystrokes)...)
}

func (s session) judge(window timeline.Timeline) Result {
	var sum typist
	for _, k := range window.Segments[0] {
		sum.person, sum.device = sum.person+s[int(k.Press)].person/100, sum.device+s[int(k.Press)].device/100
	}
	return toyJudge(sum.person, sum.device, window.Len(), Full, Full)
}

// play gives the sequence no more of the past than it asks for.
func (s session) play(batchSize func() int) (looks []Result) {
	keys := make(timeline.Segment, len(s))
	for i := range keys {
		keys[i].Press = float64(i)
	}
	var sequence Sequence
	for done := 0; done < len(s); {
		added := min(batchSize(), len(s)-done)
		typing := timeline.Timeline{Segments: []timeline.Segment{keys[max(done-LongWindow, 0) : done+added]}}
		looks, done = append(looks, sequence.Advance(typing, added, s.judge)...), done+added
	}
	return looks
}

func (s session) verdictAt(keystrokes int) Result {
	return s.play(func() int { return 20 })[keystrokes/Stride-1]
}

func TestSessions(t *testing.T) {
	takeover := session{}.then(theOwner, 10_000).then(stranger, 100).then(theOwner, 400)
	for _, c := range []struct {
		name    string
		session session
		at      int
		want    Verdict
	}{
		{"the owner's first few keys", takeover, 25, Uncertain},
		{"the owner", takeover, 10_000, Match},
		{"a stranger after an hour of the owner", takeover, 10_100, Mismatch},
		{"a little of the owner after that", takeover, 10_225, Mismatch},
		{"much more of the owner", takeover, 10_500, Mismatch},
		{"a near double, briefly", session{}.then(lookalike, 300), 100, Uncertain},
		{"a near double, at length", session{}.then(lookalike, 300), 300, Mismatch},
		{"the owner on a new device", session{}.then(traveller, 1000), 1000, Uncertain},
		{"a stranger on it after them", session{}.then(traveller, 1000).then(stranger, 100), 1100, Mismatch},
	} {
		if got := c.session.verdictAt(c.at); got.Verdict != c.want || got.Keystrokes != c.at {
			t.Errorf("%s: got %s at %d, want %s", c.name, got.Verdict, got.Keystrokes, c.want)
		}
	}
}

func TestBatchingChangesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var s session
		for range 4 {
			s = s.then(rapid.SampledFrom([]typist{theOwner, traveller, stranger, lookalike}).Draw(t, "who"), rapid.IntRange(0, 400).Draw(t, "keys"))
		}
		whole := s.play(func() int { return len(s) })
		if batched := s.play(func() int { return rapid.IntRange(1, 200).Draw(t, "batch") }); !reflect.DeepEqual(batched, whole) {
			t.Fatalf("in batches: %+v\nat once: %+v", batched, whole)
		}
	})
}
