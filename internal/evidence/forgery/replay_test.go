package forgery

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tactus-auth/tactus/timeline"
)

var testKey = NewKey([]byte("a secret of the deployment"), "account")

func sketchOf(key *Key, typing timeline.Timeline) *Sketch {
	var m Sketch
	key.Observe(typing, typing.Len(), &m)
	return &m
}

// Stored marks depend on this order.
func TestAMarkTakesItsSpansLagByLag(t *testing.T) {
	var s stretch
	s.load(people.Session(0, 0, 300).Segments[0], 0)
	for start := range stretchLength - markLength + 1 {
		var spans []byte
		for lag := range maxLag {
			spans = append(spans, s.spans[lag*stretchLength+start:][:markLength-lag-1]...)
		}
		var want [2]uint64
		for i, span := range spans[:markBits] {
			want[i/64] |= uint64((span+testKey.offsets[i])>>7) << (i%8*8 + 7 - i/8%8)
		}
		if got := testKey.mark(&s, start); got != (mark{want[0], want[1]}) {
			t.Fatalf("the mark at %d is %x, want %x", start, got, want)
		}
	}
}

// liveCheck returns the replay check of a new session.
func liveCheck(others ...*Sketch) func(timeline.Timeline, int) bool {
	var own Sketch
	return func(typing timeline.Timeline, added int) bool { return testKey.Observe(typing, added, &own, others...) }
}

type edit func(*rand.Rand, timeline.Timeline) timeline.Timeline

// retimed moves every time t to scale*t plus a draw of noise.
func retimed(scale float64, noise delay) edit {
	return func(rng *rand.Rand, t timeline.Timeline) timeline.Timeline {
		return timeline.New(t.Map(func(k timeline.Keystroke) timeline.Keystroke {
			press := scale*k.Press + noise(rng)
			return timeline.Keystroke{Press: press, Release: max(press, scale*k.Release+noise(rng))}
		}).Segments[0])
	}
}

func TestReplaysAreFlagged(t *testing.T) {
	for _, test := range []struct {
		name string
		edit edit
		by   int
	}{
		{"shifted", retimed(1, fixed(1.7e12+0.37)), 50},
		{"no holds", func(_ *rand.Rand, t timeline.Timeline) timeline.Timeline { return t.WithoutHolds() }, 50},
		{"uniform jitter of 5 ms", retimed(1, between(100, 110)), 50},
		{"Gaussian jitter of 3 ms", retimed(1, bell(100, 3)), 50},
		{"uniform jitter of 10 ms", retimed(1, between(100, 120)), 100},
		{"uniform jitter of 20 ms", retimed(1, between(100, 140)), 0},
		{"60 Hz timer", func(_ *rand.Rand, t timeline.Timeline) timeline.Timeline { return disguises["60 Hz timer"](t) }, 100},
		{"1% slower", retimed(1.01, fixed(0)), 150},
		{"2% faster", retimed(0.98, fixed(0)), 0},
		{"clock restarts every 20 keys", func(_ *rand.Rand, t timeline.Timeline) timeline.Timeline {
			var cut timeline.Timeline
			for part := range slices.Chunk(t.Segments[0], 20) {
				cut = timeline.Join(cut, retimed(1, fixed(-part[0].Press))(nil, timeline.Timeline{Segments: []timeline.Segment{part}}))
			}
			return cut
		}, 100},
	} {
		t.Run(test.name, func(t *testing.T) {
			checkDetection(t, test.by, func(seed int) int {
				rng := seeded(seed)
				recording, trim := people.Session(seed, 0, 500), rng.IntN(100)
				replay := test.edit(rng, recording.Slice(trim, trim+300))
				return firstFlag(replay, stride, liveCheck(sketchOf(testKey, recording)))
			})
		})
	}
}

func TestReplayInsideFreshTyping(t *testing.T) {
	recording := people.Session(1, 0, 500)
	typing := timeline.Join(people.Session(1, 1, 333), recording.Slice(107, 157), people.Session(1, 2, 333))
	if !testKey.Observe(typing, typing.Len(), new(Sketch), new(Sketch), sketchOf(testKey, recording)) {
		t.Error("50 replayed keystrokes passed")
	}
}

func TestSessionRepeatsItself(t *testing.T) {
	loop := people.Session(2, 0, 110)
	if at := firstFlag(timeline.Join(loop, loop), 5, liveCheck()); at != 110+markLength {
		t.Errorf("flagged at %d, want %d", at, 110+markLength)
	}
}

func TestRetypingIsNoReplay(t *testing.T) {
	// Even a practised typist misses each gap by about 20 ms, and a pause by a tenth.
	for seed := range 100 {
		rng := seeded(seed)
		first, previous, drift := people.Session(seed, 0, 300), 0.0, 0.0
		again := timeline.New(first.Map(func(k timeline.Keystroke) timeline.Keystroke {
			drift += max(20, (k.Press-previous)/10) * rng.NormFloat64()
			previous = k.Press
			return timeline.Keystroke{Press: k.Press + drift, Release: k.Release + drift}
		}).Segments[0])
		if testKey.Observe(again, again.Len(), new(Sketch), sketchOf(testKey, first)) {
			t.Errorf("seed %d was flagged", seed)
		}
	}
}

func TestBatchingChangesNothing(t *testing.T) {
	typing := people.Session(3, 0, 1000)
	want := sketchOf(testKey, typing)
	for _, batch := range []int{1, 7, 20, 25, 260} {
		var account Sketch
		var stored []byte
		at := firstFlag(typing, batch, func(latest timeline.Timeline, added int) bool {
			var own Sketch
			if err := own.UnmarshalBinary(stored); err != nil {
				t.Fatal(err)
			}
			replayed := testKey.Observe(latest, added, &own, &account)
			account.Merge(&own)
			stored, _ = own.MarshalBinary()
			return replayed
		})
		if at != 0 || !slices.Equal(account.marks, want.marks) {
			t.Errorf("batches of %d: flagged at %d, with %d marks of %d", batch, at, len(account.marks), len(want.marks))
		}
	}
}

func TestKeysShareNothing(t *testing.T) {
	typing := people.Session(4, 0, 1000)
	for _, other := range []*Key{NewKey([]byte("another secret"), "account"), NewKey([]byte("a secret of the deployment"), "another")} {
		if testKey.Observe(typing, typing.Len(), new(Sketch), sketchOf(other, typing)) {
			t.Error("typing was known under another key")
		}
	}
}

func TestOldTypingFades(t *testing.T) {
	const sessions, length = 50, 500
	var account Sketch
	for session := range sessions {
		account.Merge(sketchOf(testKey, people.Session(5, session, length)))
	}
	if data, _ := account.MarshalBinary(); len(data) != maxSketchSize {
		t.Errorf("a full sketch takes %d bytes, want %d", len(data), maxSketchSize)
	}
	known := func(session, keystrokes int) bool {
		return testKey.Observe(people.Session(5, session, keystrokes), keystrokes, new(Sketch), &account)
	}
	const old = sessions - recentMarks*markLength/length
	remembered := 0
	for session := range sessions {
		if session >= old && !known(session, 50) {
			t.Errorf("recent session %d is forgotten", session)
		}
		if session < old && known(session, length) {
			remembered++
		}
	}
	t.Logf("%d of %d old sessions are known", remembered, old)
	if remembered < old*3/4 {
		t.Error("too few old sessions are known")
	}
}

func FuzzSketch(f *testing.F) {
	valid, _ := sketchOf(testKey, people.Session(6, 0, 60)).MarshalBinary()
	for _, data := range [][]byte{valid, valid[:1], valid[:9], {2, 0}, {1, 200}, slices.Concat(valid, make([]byte, 4096))} {
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var m Sketch
		if len(data) == 0 || m.UnmarshalBinary(data) != nil {
			return
		}
		if again, _ := m.MarshalBinary(); !bytes.Equal(again, data) || len(data) > maxSketchSize {
			t.Errorf("accepted %x, which encodes as %x", data, again)
		}
	})
}

// Each iteration is one look of a live session, against a full sketch.
func BenchmarkObserve(b *testing.B) {
	account, own := sketchOf(testKey, people.Session(0, 0, 8000)), sketchOf(testKey, people.Session(0, 1, 500))
	typing, marks := people.Session(0, 2, Context), len(own.marks)
	for b.Loop() {
		testKey.Observe(typing, stride, own, account)
		own.marks = own.marks[:marks]
	}
}
