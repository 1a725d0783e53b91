package clock

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"
)

func usbSample() []float64 {
	rng := rand.New(rand.NewPCG(1, 1))
	return typed(rng, 600, poll(rng, 125.04465), addJitter(rng, 0.4), roundDown(1))
}

func TestScanFollowsTheEquation(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	times := typed(rng, 200, poll(rng, 125), addJitter(rng, 0.3))
	for _, grid := range []struct {
		from, step float64
		count      int
	}{{0, 1, 501}, {124, 0.0005, 4001}, {3, 0.37, 1}, {0, 0.025, 40_000}} {
		power := Scan(times, grid.from, grid.step, grid.count)
		for i := 0; i < len(power); i += 1 + len(power)/600 {
			hz := grid.from + float64(i)*grid.step
			var sum complex128
			for _, at := range times {
				sum += cmplx.Exp(complex(0, 2*math.Pi*hz*(at-epoch)/1000))
			}
			want := math.Pow(cmplx.Abs(sum), 2) / float64(len(times))
			if math.Abs(power[i]-want) > 2e-4*(1+want) || math.Abs(Power(times, hz)-want) > 1e-6 {
				t.Fatalf("%v Hz: got %v and %v, want %v", hz, power[i], Power(times, hz), want)
			}
		}
	}
}

func TestRefineFindsANarrowLine(t *testing.T) {
	const hz = 124.73125 // halfway between two of the paper's steps
	rng := rand.New(rand.NewPCG(1, 1))
	times := typed(rng, 600)
	for i, at := range times {
		times[i] = (at - epoch) * 100
	}
	if got := Refine(through(times, poll(rng, hz), roundDown(1)), 125); math.Abs(got-hz) > 1e-5 {
		t.Errorf("got %v", got)
	}
}

func TestPaperRule(t *testing.T) {
	spectrum := slices.Repeat([]float64{2}, NyquistHz+1)
	spectrum[0], spectrum[64], spectrum[125], spectrum[128], spectrum[300], spectrum[375] = 600, 3.1, 9, 5, 2.9, 40
	peaks := Peaks(spectrum)
	if !slices.Equal(peaks, []int{64, 125, 128, 375}) || !slices.Equal(Fundamentals(peaks), []int{64, 125}) {
		t.Errorf("got peaks %v and fundamentals %v", peaks, Fundamentals(peaks))
	}
}

func TestPhase(t *testing.T) {
	for _, c := range []struct{ t, hz, want float64 }{
		{epoch + 19.25, 125, 3.25}, {-1, 125, 7}, {epoch + 20, 60, 10.0 / 3}, {epoch + 1000, 62.5, 8},
	} {
		if got := Phase([]float64{c.t}, c.hz)[0]; math.Abs(got-c.want) > 1e-9 {
			t.Errorf("%v at %v Hz: got %v, want %v", c.t, c.hz, got, c.want)
		}
	}
	offsets := Offsets([]float64{7.5, 16.5, 31.5, 40.5}, 125)
	if !slices.EqualFunc(offsets, []float64{-0.5, 0.5, -0.5, 0.5}, func(a, b float64) bool { return math.Abs(a-b) < 1e-9 }) {
		t.Errorf("got offsets %v", offsets)
	}
}

func TestJitter(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	// A frequency that is a little off makes the phase wander, which is no jitter.
	if got := Jitter(typed(rng, 5000, poll(rng, 60), addJitter(rng, 1.5)), 60.003); math.Abs(got-1.5) > 0.06 {
		t.Errorf("got %v, want 1.5", got)
	}
	var frames []float64
	for i := range 3000 {
		frames = append(frames, float64(i)*1000/60)
	}
	if got := Jitter(frames, 125.01); got < 2 {
		t.Errorf("a steady pace at another rate passed for a jitter of %v", got)
	}
}

func BenchmarkSpectrum(b *testing.B) {
	times := usbSample()
	for b.Loop() {
		Spectrum(times)
	}
}

func BenchmarkRefine(b *testing.B) {
	times := usbSample()
	for b.Loop() {
		Refine(times, 125)
	}
}

func TestSincosAgreesWithMath(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	cases := []float64{0, 0.25, -0.5, 1 - 1e-16, -1e-20, 0.5 / sincosSteps, 1e15}
	for range 10_000 {
		cases = append(cases, 1000*rng.NormFloat64())
	}
	for _, cycles := range cases {
		sin, cos := sincos(cycles)
		if want := cmplx.Rect(1, 2*math.Pi*fraction(cycles)); cmplx.Abs(complex(cos, sin)-want) > 2e-15 {
			t.Fatalf("sincos(%v) = %v, %v; want %v", cycles, sin, cos, want)
		}
	}
}
