package model

import (
	"math"
	"math/cmplx"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/tactus-auth/tactus/internal/lib/kernel"
	"github.com/tactus-auth/tactus/internal/simulate"
	"github.com/tactus-auth/tactus/internal/testutil/corpustest"
	"github.com/tactus-auth/tactus/timeline"
)

var crowd = simulate.Population{Seed: 3}

func networkOf(t testing.TB, name string, precision kernel.Precision) *Network {
	t.Helper()
	f, err := ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	n, err := NewNetwork(f.Architecture, f.Weights, precision)
	if err != nil {
		t.Fatal(err)
	}
	return n
}

func least(s Similarity) float64 { return min(s.Person, s.Device, s.Both) }

func checkPrecision(t *testing.T, recordings []timeline.Timeline) {
	for _, name := range []string{DefaultName, "../../models/research.safetensors"} {
		quick, exact, worst := networkOf(t, name, kernel.Int8), networkOf(t, name, kernel.Float32), 1.0
		for i, typing := range recordings {
			if typing = typing.Head([]int{20, 100, 300, 600}[i%4]); i%7 == 0 {
				typing = typing.WithoutHolds()
			}
			worst = min(worst, least(quick.Embed(typing).Similarity(exact.Embed(typing))))
		}
		if t.Logf("%s: least cosine %.5f in %d samples", name, worst, len(recordings)); !(worst >= 0.999) {
			t.Errorf("%s: eight bits stray to a cosine of %.5f with float32", name, worst)
		}
	}
}

func TestEightBitsAgreeWithFloat32(t *testing.T) {
	recordings := make([]timeline.Timeline, 200)
	for i := range recordings {
		recordings[i] = crowd.Session(i, 0, 600)
	}
	checkPrecision(t, recordings)
}

func TestEightBitsAgreeWithFloat32OnRealTyping(t *testing.T) {
	var recordings []timeline.Timeline
	for _, s := range corpustest.Read(t, "aalto-test", "klicke-test", "bbmas") {
		recordings = append(recordings, s.Timeline)
	}
	checkPrecision(t, recordings)
}

func TestLeavingOutDeadUnitsKeepsTheEmbeddings(t *testing.T) {
	f, err := ReadFile(DefaultName)
	if err != nil {
		t.Fatal(err)
	}
	quick := networkOf(t, DefaultName, kernel.Int8)
	variance := f.Weights["habits.norm.variance"].Values
	for unit := range variance {
		variance[unit] += 1e-20 // which changes no result, but shows no unit as dead
	}
	whole, err := NewNetwork(f.Architecture, f.Weights, kernel.Int8)
	if err != nil {
		t.Fatal(err)
	}
	if some, all := quick.steps[0].Out.Width, whole.steps[0].Out.Width; some > all/2 || all != len(variance) {
		t.Errorf("%d of %d units are computed", some, all)
	}
	for i := range 100 {
		typing := crowd.Session(i, 0, 20+5*i)
		if cosine := least(quick.Embed(typing).Similarity(whole.Embed(typing))); cosine < 0.9999 {
			t.Errorf("typist %d has another embedding, at a cosine of %v", i, cosine)
		}
	}
}

func TestEmbeddingIgnoresAbsoluteTime(t *testing.T) {
	n, typing := networkOf(t, DefaultName, kernel.Int8), crowd.Session(0, 0, 300)
	want := n.Embed(typing)
	for _, shift := range []float64{-1e6, 0.37, 1.7e12 + 0.25} {
		shifted := typing.Map(func(k timeline.Keystroke) timeline.Keystroke {
			return timeline.Keystroke{Press: k.Press + shift, Release: k.Release + shift}
		})
		if got := least(n.Embed(shifted).Similarity(want)); got < 0.9999 {
			t.Errorf("shifted by %g ms, the cosine is %.5f", shift, got)
		}
	}
}

func TestAnyTimelineGivesUnitVectors(t *testing.T) {
	n := networkOf(t, DefaultName, kernel.Int8)
	span := rapid.OneOf(rapid.Just(0.0), rapid.Float64Range(0, 300), rapid.Float64Range(0, 1e11))
	segment := rapid.Custom(func(t *rapid.T) timeline.Segment {
		keys, now := make(timeline.Segment, rapid.IntRange(0, 200).Draw(t, "keys")), 0.0
		for i := range keys {
			now += span.Draw(t, "gap")
			keys[i] = timeline.Keystroke{Press: now, Release: now + span.Draw(t, "hold")}
		}
		return keys
	})
	rapid.Check(t, func(t *rapid.T) {
		e := n.Embed(timeline.Timeline{Segments: rapid.SliceOfN(segment, 0, 3).Draw(t, "segments")})
		s := e.Similarity(e)
		if !(math.Abs(s.Person-1)+math.Abs(s.Device-1)+math.Abs(s.Both-1) < 1e-4) {
			t.Fatalf("squared lengths are %+v", s)
		}
	})
}

// The spectra come from histograms and FFTs; this sums over pairs of events instead.
func TestSpectraMatchTheirDefinition(t *testing.T) {
	typing := crowd.Session(1, 0, 120)
	var downs, ups []float64
	for _, k := range typing.Segments[0] {
		downs, ups = append(downs, k.Press), append(ups, k.Release)
	}
	spectrum := func(times []float64, span, bin float64) complex128 {
		sum, mass := 0i, 20.0
		times = slices.Sorted(slices.Values(times))
		for i, earlier := range times {
			for _, later := range times[i+1:] {
				if lag := later - earlier; lag < span {
					weight := 0.5 + 0.5*math.Cos(math.Pi*lag/span)
					sum, mass = sum+cmplx.Rect(weight, -2*math.Pi*bin*lag/1024), mass+weight
				}
			}
		}
		return sum / complex(mass, 0)
	}

	var e Extractor
	e.Load(typing)
	got, events := slices.Concat(e.Feature(Rhythm), e.Feature(Spectrum)), slices.Concat(downs, ups)
	for _, bin := range []float64{1, 20, 21, 128, 333, 512} {
		for channel, want := range map[int]float64{
			0: 60 * real(spectrum(events, longSpan, bin-0.5)),
			2: 60 * real(spectrum(events, longSpan, bin)),
			4: 60 * imag(spectrum(events, longSpan, bin)),
			5: 25 * real(spectrum(events, briefSpan, bin)),
			6: 25 * real(spectrum(downs, span, bin)),
			7: 25 * real(spectrum(ups, span, bin)),
		} {
			if x := got[(int(bin)-1)*spectrumChannels+channel]; math.Abs(float64(x)-math.Asinh(want)) > 1e-3 {
				t.Errorf("bin %g, channel %d is %.4f, want %.4f", bin, channel, x, math.Asinh(want))
			}
		}
	}
}

func BenchmarkEmbed(b *testing.B) {
	n := networkOf(b, DefaultName, kernel.Int8)
	for name, keystrokes := range map[string]int{"100": 100, "300": 300, "10000": 10_000} {
		b.Run(name, func(b *testing.B) {
			var samples [16]timeline.Timeline
			for i := range samples {
				samples[i] = crowd.Session(i, 0, keystrokes)
			}
			for i := 0; b.Loop(); i++ {
				n.Embed(samples[i%len(samples)])
			}
		})
	}
}

func BenchmarkNets(b *testing.B) {
	n, features := networkOf(b, DefaultName, kernel.Int8), map[string][]float32{}
	var e Extractor
	e.Load(crowd.Session(0, 0, 300))
	for name := range FeatureShapes() {
		features[name] = e.Feature(name)
	}
	for b.Loop() {
		n.Run(func(name string) []float32 { return features[name] })
	}
}

func BenchmarkLoad(b *testing.B) {
	for b.Loop() {
		if _, err := New(defaultFile); err != nil {
			b.Fatal(err)
		}
	}
}
