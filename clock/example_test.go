package clock_test

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/tactus-auth/tactus/clock"
)

// keyTimes returns 600 events that waited for a clock and were then timestamped in
// whole milliseconds.
func keyTimes(hz float64) []float64 {
	rng, times, t := rand.New(rand.NewPCG(1, 1)), make([]float64, 600), 0.0
	for i := range times {
		t += 30 + 150*rng.ExpFloat64()
		times[i] = 1.79e12 + math.Floor(math.Ceil(t*hz/1000)*1000/hz)
	}
	return times
}

func ExampleAnalyze() {
	for _, c := range clock.Analyze(keyTimes(125.04465)).Clocks {
		fmt.Printf("%.3f Hz, %.0f ppm from %g Hz: %s\n", c.Hz, c.SkewPPM, c.NominalHz, c.Source)
	}
	// Output: 125.045 Hz, -357 ppm from 125 Hz: USB polling
}

func ExampleRefine() {
	fmt.Printf("%.3f\n", clock.Refine(keyTimes(59.94), 60))
	// Output: 59.940
}

func ExampleFundamentals() {
	peaks := clock.Peaks(clock.Spectrum(keyTimes(125)))
	fmt.Println(peaks, clock.Fundamentals(peaks))
	// Output: [125 250 375 500] [125]
}

func ExamplePhaseImage() {
	times := []float64{1.79e12, 1.79e12 + 2, 1.79e12 + 12.5}
	image := make([]float32, clock.ImageRows*len(times))
	clock.PhaseImage(image, times)
	fmt.Println(image[(125-clock.ImageLowHz)*len(times):][:len(times)])
	// Output: [-0.5 -0.25 0.0625]
}
