package model_test

import (
	"slices"
	"testing"

	"github.com/tactus-auth/tactus/internal/model"
	"github.com/tactus-auth/tactus/timeline"
)

func TestLostHoldsAndShortSegmentsDoNotShowAsHabits(t *testing.T) {
	rowsOf := func(segments ...timeline.Segment) []float32 {
		var e model.Extractor
		e.Load(timeline.Timeline{Segments: segments})
		return e.Feature(model.Keystrokes)
	}
	var steady timeline.Segment
	for i := range 101 {
		steady = append(steady, timeline.Keystroke{Press: 200 * float64(i), Release: 200*float64(i) + 80})
	}
	want := rowsOf(steady)

	lossy := slices.Clone(steady)
	for i := 0; i < len(lossy); i += 3 {
		lossy[i].Release = lossy[i].Press
	}
	if !slices.Equal(rowsOf(lossy), want) {
		t.Error("lost holds changed the rows")
	}
	if pieces := slices.Collect(slices.Chunk(steady[:100], 5)); !slices.Equal(rowsOf(pieces...), rowsOf(steady[:81])) {
		t.Error("20 segments of 5 keystrokes do not give the rows of their 80 intervals")
	}
}
