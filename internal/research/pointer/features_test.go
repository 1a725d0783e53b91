package pointer

import (
	"math"
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/tactus-auth/tactus/internal/simulate"
	"github.com/tactus-auth/tactus/timeline"
)

func TestCropsIgnoreOriginsAndOtherEvents(t *testing.T) {
	events := simulate.Population{Seed: 1}.Pointer(1, 1, 2*CropEvents+99)
	crops := Crops(events)
	if len(crops) != Overlap+1 {
		t.Fatalf("got %d crops", len(crops))
	}
	moved := slices.Clone(events[CropEvents:])
	for i := range moved {
		moved[i].Time, moved[i].X, moved[i].Y = moved[i].Time+1.7e12, moved[i].X-300, moved[i].Y+40
	}
	if !reflect.DeepEqual(Crops(moved), crops[Overlap:]) {
		t.Error("the same events give other features at another time and place")
	}
}

func TestFeaturesAreFinite(t *testing.T) {
	places := rapid.SampledFrom([]float64{0, 1, 2.5, -900, 1e300, math.Inf(1), math.NaN()})
	pattern := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) timeline.PointerEvent {
		return timeline.PointerEvent{
			Time: rapid.SampledFrom([]float64{0, 0.125, 16, 1023.5, 1e9}).Draw(t, "gap"), X: places.Draw(t, "x"), Y: places.Draw(t, "y"),
			Type: timeline.PointerType(max(rapid.IntRange(-4, 3).Draw(t, "type"), 0)),
		}
	}), 1, 12)
	rapid.Check(t, func(t *rapid.T) {
		events := slices.Repeat(pattern.Draw(t, "pattern"), CropEvents)[:CropEvents]
		for i := 1; i < len(events); i++ {
			if events[i].Segment = int32(i / 250); i%250 > 0 {
				events[i].Time += events[i-1].Time
			}
		}
		c := Crops(events)[0]
		for i, x := range slices.Concat(c.Device, c.Person) {
			if math.IsNaN(float64(x)) || math.IsInf(float64(x), 0) {
				t.Fatalf("feature %d is %v", i, x)
			}
		}
	})
}

func BenchmarkCrops(b *testing.B) {
	events := simulate.Population{Seed: 1}.Pointer(1, 1, 3000)
	for b.Loop() {
		Crops(events)
	}
}
