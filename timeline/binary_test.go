package timeline

import (
	"math"
	"slices"
	"testing"
)

func roundTrip(t *testing.T, in Timeline) (out Timeline, data []byte) {
	t.Helper()
	data, err := in.MarshalBinary()
	if err == nil {
		err = out.UnmarshalBinary(data)
	}
	if err != nil {
		t.Fatal(err)
	}
	return out, data
}

func TestBinaryIsExactAndSmall(t *testing.T) {
	whole := Timeline{Segments: []Segment{typing(1, 900, 1.7e12), typing(2, 100, -5000)}, TimerStep: 1000.0 / 60}
	got, data := roundTrip(t, whole)
	wantTimeline(t, got, whole)
	if len(data) > 4*whole.Len() {
		t.Errorf("%d bytes for %d keystrokes", len(data), whole.Len())
	}
	for cut := range len(data) {
		if got.UnmarshalBinary(data[:cut]) == nil {
			t.Fatalf("accepted the first %d bytes", cut)
		}
	}
	wantTimeline(t, got, whole)

	fine := of(Segment{{-0.001, 80.123}, {1700000000000.001, 1700000000099.999}})
	got, _ = roundTrip(t, fine)
	wantTimeline(t, got, fine)
}

// Stored profiles depend on these bytes.
func TestBinaryVersion1(t *testing.T) {
	_, data := roundTrip(t, Timeline{Segments: []Segment{{{0, 80}, {200, 301}}}, TimerStep: 2})
	if want := "\x01\x40\xe8\x07\x01\x02\x00\x00\x50\xc8\x01\x65"; string(data) != want {
		t.Errorf("got %x, want %x", data, want)
	}
}

func TestBinaryRefusesUncleanTimelines(t *testing.T) {
	for _, bad := range []Timeline{
		of(Segment{{5, 4}}), of(Segment{{5, 6}, {4, 6}}), of(Segment{{nan, 4}}), of(Segment{{0, math.Inf(1)}}), {TimerStep: -1},
	} {
		if _, err := bad.MarshalBinary(); err == nil {
			t.Errorf("encoded %v", bad)
		}
	}
}

func FuzzUnmarshalBinary(f *testing.F) {
	seed, _ := of(typing(1, 5, 0), typing(2, 3, 1.7e12)).MarshalBinary()
	f.Add(seed)
	f.Fuzz(func(t *testing.T, data []byte) {
		var decoded Timeline
		if decoded.UnmarshalBinary(data) == nil {
			again, _ := roundTrip(t, decoded)
			decoded.Step()
			if !slices.EqualFunc(again.Touches, decoded.Touches, sameBits) {
				t.Errorf("got touches %v, want %v", again.Touches, decoded.Touches)
			}
			again.Touches, decoded.Touches = nil, nil
			wantTimeline(t, again, decoded)
		}
	})
}

// sameBits is equality under which NaN, a value that was not measured, equals itself.
func sameBits(a, b Touch) bool {
	x, y := a.Values(), b.Values()
	return slices.EqualFunc(x[:], y[:], func(p, q float32) bool { return math.Float32bits(p) == math.Float32bits(q) })
}
