package clock

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

const epoch = 1_790_000_000_000

// A stage is one step on the way from a finger to a timestamp.
type stage func(t float64) float64

// typed returns the times of n presses and releases after some stages.
func typed(rng *rand.Rand, n int, stages ...stage) []float64 {
	pace, hold, spread := 90+200*rng.Float64(), 60+50*rng.Float64(), 4+20*rng.Float64()
	var times []float64
	for t := 0.0; len(times) < n; {
		if t += pace * math.Exp(0.4*rng.NormFloat64()); rng.IntN(40) == 0 {
			t += 3000 * rng.ExpFloat64()
		}
		times = append(times, t, t+math.Abs(hold+spread*rng.NormFloat64()))
	}
	return through(times[:n], stages...)
}

func through(times []float64, stages ...stage) []float64 {
	for i := range times {
		for _, pass := range stages {
			times[i] = pass(times[i])
		}
		times[i] += epoch
	}
	slices.Sort(times)
	return times
}

func poll(rng *rand.Rand, hz float64) stage {
	start := rng.Float64()
	return func(t float64) float64 { return (math.Ceil(t*hz/1000-start) + start) * 1000 / hz }
}

func addJitter(rng *rand.Rand, ms float64) stage {
	return func(t float64) float64 { return t + ms*rng.NormFloat64() }
}

func roundDown(step float64) stage {
	return func(t float64) float64 { return step * math.Floor(t/step) }
}

func found(clocks []Clock, tolerance float64, want ...float64) bool {
	return len(clocks) == len(want) && !slices.ContainsFunc(want, func(hz float64) bool {
		return !slices.ContainsFunc(clocks, func(c Clock) bool { return math.Abs(c.Hz-hz) <= tolerance })
	})
}

func TestSkewedUSBClock(t *testing.T) {
	const hz = 125.04465
	for seed := range uint64(20) {
		rng := rand.New(rand.NewPCG(seed, 1))
		times := typed(rng, 600, poll(rng, hz), addJitter(rng, 0.4), roundDown(1))
		if got := Refine(times, 125); math.Abs(got-hz) > 0.001 {
			t.Errorf("seed %d: the fine search gave %v", seed, got)
		}
		clocks := Analyze(times).Clocks
		if !found(clocks, 0.001, hz) {
			t.Fatalf("seed %d: got %+v", seed, clocks)
		}
		// Rounding to milliseconds adds a variance of 1/12.
		if c := clocks[0]; c.NominalHz != 125 || c.Source != USBPolling || math.Abs(c.SkewPPM+357.2) > 8 || math.Abs(c.JitterMS-0.493) > 0.06 {
			t.Errorf("seed %d: got %+v", seed, c)
		}
	}
}

func TestOneClockAtAnyRateIsFoundAlone(t *testing.T) {
	const trials = 150
	wrong := 0
	for seed := range uint64(trials) {
		rng := rand.New(rand.NewPCG(seed, 2))
		hz := 25 * math.Pow(18, rng.Float64())
		jitter, step := [...]float64{0, 0.1, 0.3}[seed%3], [...]float64{1, 1, 1, 0.1, 0.001}[seed%5]
		if clocks := Analyze(typed(rng, 600, poll(rng, hz), addJitter(rng, jitter), roundDown(step))).Clocks; !found(clocks, 0.002, hz) {
			t.Logf("%v Hz, jitter %v, step %v: got %+v", hz, jitter, step, clocks)
			wrong++
		}
	}
	if wrong > trials/50 {
		t.Errorf("%d of %d were wrong", wrong, trials)
	}
}

func TestTwoClocksInSeries(t *testing.T) {
	for _, pair := range [][2]float64{
		{60.002, 125.01}, {64, 125.04465}, {60, 125}, {64, 125}, {60, 250.02}, {64.01, 250}, {100, 250},
		{47.3, 125}, {83.1, 250.01}, {71.7, 193.3}, {88.889, 125}, {90, 60}, {125.01, 90},
	} {
		for seed := range uint64(6) {
			rng := rand.New(rand.NewPCG(seed, 3))
			events := 600
			if pair[0] > pair[1] { // a slower clock leaves little of a faster one
				events = 3000
			}
			times := typed(rng, events, poll(rng, pair[0]), poll(rng, pair[1]), addJitter(rng, 0.2*float64(seed%3)), roundDown(1))
			if clocks := Analyze(times).Clocks; !found(clocks, 0.005, pair[:]...) {
				t.Errorf("%v, seed %d: got %+v", pair, seed, clocks)
			}
		}
	}
}

func TestFalseAlarms(t *testing.T) {
	const trials = 800
	alarms := 0
	for seed := range uint64(trials) {
		rng := rand.New(rand.NewPCG(seed, 4))
		times := typed(rng, [...]int{60, 300, 600, 600, 1500}[seed%5], roundDown([...]float64{1, 1, 1, 0.1}[seed%4]))
		if len(Analyze(times).Clocks) > 0 {
			alarms++
		}
	}
	if t.Logf("%d of %d", alarms, trials); alarms > FalseAlarmRate*trials {
		t.Error("too many false alarms")
	}
}

func TestSteadyRhythmIsNoClock(t *testing.T) {
	for seed := range uint64(10) {
		rng := rand.New(rand.NewPCG(seed, 5))
		var metronome, steady []float64
		for i, at := 0, 0.0; i < 300; i++ {
			beat := 150*float64(i) + 8*rng.NormFloat64()
			at += 150 + 8*rng.NormFloat64()
			metronome, steady = append(metronome, beat, beat+80+8*rng.NormFloat64()), append(steady, at, at+80)
		}
		for _, times := range [][]float64{metronome, steady} {
			if clocks := Analyze(through(times, roundDown(1))).Clocks; len(clocks) > 0 {
				t.Errorf("seed %d: got %+v", seed, clocks)
			}
		}
	}
}

func TestRoundingHalvesToEvenIsNoClock(t *testing.T) {
	tenths := func(t float64) float64 { return math.Round(10*t) / 10 }
	if clocks := Analyze(typed(rand.New(rand.NewPCG(1, 1)), 10_000, tenths, math.RoundToEven)).Clocks; len(clocks) > 0 {
		t.Errorf("got %+v", clocks)
	}
}

func TestSources(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 6))
	for _, c := range []struct {
		nominal float64
		source  Source
		stages  []stage
	}{
		{10, CoarseTimer, []stage{roundDown(100)}},
		{50, CoarseTimer, []stage{roundDown(20)}},
		{500, CoarseTimer, []stage{roundDown(2)}},
		{60, DisplayOrTimer, []stage{roundDown(16.667)}},
		{60, DisplayRefresh, []stage{poll(rng, 59.95), addJitter(rng, 1), roundDown(1)}},
		{64, WindowsTick, []stage{roundDown(15.625), roundDown(1)}},
		{125, USBPolling, []stage{poll(rng, 125), roundDown(1)}},
		{1000, StampsOrUSB, []stage{poll(rng, 1000.03), addJitter(rng, 0.05), roundDown(0.1)}},
		{0, DeviceScan, []stage{poll(rng, 183), roundDown(1)}},
		{1000, StampsOrUSB, []stage{roundDown(1), addJitter(rng, 0.05), roundDown(0.1)}},
	} {
		clocks := Analyze(typed(rng, 600, c.stages...)).Clocks
		if len(clocks) != 1 || clocks[0].NominalHz != c.nominal || clocks[0].Source != c.source {
			t.Errorf("want %v Hz from %s, got %+v", c.nominal, c.source, clocks)
		}
	}
}

func TestPointerInBursts(t *testing.T) {
	for seed := range uint64(10) {
		rng := rand.New(rand.NewPCG(seed, 7))
		var times []float64
		for at := 0.0; len(times) < 600; at += 1500 * rng.ExpFloat64() {
			for range 5 + rng.IntN(60) {
				at += 1000 / 59.97
				times = append(times, at)
			}
		}
		if clocks := Analyze(through(times, poll(rng, 59.97), addJitter(rng, 0.3), roundDown(0.1))).Clocks; !found(clocks, 0.005, 59.97) {
			t.Errorf("seed %d: got %+v", seed, clocks)
		}
	}
}

func TestSegmentsAddUp(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 8))
	var segments [][]float64
	for range 40 {
		segments = append(segments, typed(rng, 16, poll(rng, 125), addJitter(rng, 0.8), roundDown(1)))
	}
	if clocks := Analyze(segments...).Clocks; !found(clocks, 0.02, 125) {
		t.Errorf("got %+v", clocks)
	}
}

func TestLongSampleGivesAFinerSkew(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 11))
	if clocks := Analyze(typed(rng, 6000, poll(rng, 125.0011), addJitter(rng, 1), roundDown(1))).Clocks; !found(clocks, 2e-5, 125.0011) {
		t.Errorf("got %+v", clocks)
	}
}

// drifting returns hours of typing through a 125 Hz clock that slows by 2 ppm an hour.
func drifting() []float64 {
	rng := rand.New(rand.NewPCG(1, 9))
	late := func(t float64) float64 { return t + 2e-6*t*t/3.6e6/2 }
	return typed(rng, 100_000, poll(rng, 125), late, addJitter(rng, 0.3), roundDown(1))
}

func TestDriftOverHours(t *testing.T) {
	clocks := Analyze(drifting()).Clocks
	if !found(clocks, 0.002, 125) || math.Abs(clocks[0].Drift.PPMPerHour-2) > 0.02 || clocks[0].Drift.Error > 0.02 {
		t.Errorf("got %+v", clocks)
	}
}

func TestJumpOfPhaseIsNoDrift(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 10))
	times := typed(rng, 3000, poll(rng, 125), roundDown(1))
	for i := range times[2500:] {
		times[2500+i] += 4
	}
	if drift := MeasureDrift(times, 125); math.Abs(drift.PPMPerHour) > 3*drift.Error {
		t.Errorf("got %+v", drift)
	}
}

func TestTooLittleToTell(t *testing.T) {
	for _, times := range [][]float64{nil, {5}, {5, 5, 5}, {0, 8, 16}, {0, 1e15}, {1e300, -1e300, 1e300}, {math.NaN(), 1, math.Inf(1), 2}} {
		if clocks := Analyze(times).Clocks; len(clocks) > 0 {
			t.Errorf("%v: got %+v", times, clocks)
		}
	}
}

func BenchmarkAnalyze(b *testing.B) {
	for name, times := range map[string][]float64{"600": usbSample(), "100000": drifting()} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				Analyze(times)
			}
		})
	}
}
