package keystrokes

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tactus-auth/tactus/internal/evidence"
	"github.com/tactus-auth/tactus/timeline"
)

func TestExtendingChangesNoEarlierInput(t *testing.T) {
	rng, source := rand.New(rand.NewPCG(1, 2)), make(timeline.Segment, 5000)
	for i := range source {
		source[i] = timeline.Keystroke{Press: float64(100 * i), Release: float64(100*i + 50)}
	}
	original := slices.Clone(source)
	keysOf := func(in evidence.Input) timeline.Segment { return slices.Concat(Of(in).Segments...) }

	var recent evidence.Input = Input{}
	var inputs []evidence.Input
	var want []timeline.Segment
	for at := 0; at+100 < len(source); at += 50 {
		batch := source[at : at+1+rng.IntN(40)] // with room after it that is not its own
		segment, keys := Input{timeline.Timeline{Segments: []timeline.Segment{batch}}}, append(keysOf(recent), batch...)
		if rng.IntN(8) == 0 {
			recent = recent.Join(segment)
		} else {
			recent = recent.Extend(segment)
		}
		recent = evidence.Tail(recent, 300)
		inputs, want = append(inputs, recent), append(want, keys[max(len(keys)-300, 0):])
	}
	for i, in := range inputs {
		if !slices.Equal(keysOf(in), want[i]) {
			t.Fatalf("input %d has changed", i)
		}
	}
	if !slices.Equal(source, original) {
		t.Error("the batches have changed")
	}
}
