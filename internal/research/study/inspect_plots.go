package study

import (
	"fmt"
	"math"
	"math/cmplx"
	"slices"

	"github.com/tactus-auth/tactus/clock"
	"github.com/tactus-auth/tactus/internal/research/report"
	"github.com/tactus-auth/tactus/internal/table"
)

// InspectionPlots draws the spectrum, the phases and the phase image of a sample.
func InspectionPlots(name string, sample table.Sample) (blocks []report.Block) {
	for _, s := range streams(sample) {
		a, times := clock.Analyze(s.segments...), s.longest()
		blocks = append(blocks, report.Heading(fmt.Sprintf("%s: %s, %d events", name, s.input, s.events())))
		if len(a.Power) == 0 {
			continue
		}
		blocks = append(blocks, spectrumPlot(a))
		for _, c := range a.Clocks {
			blocks = append(blocks, phasePlots(times, c)...)
		}
		blocks = append(blocks, imagePlots(times[:min(len(times), clock.ImageEvents)], a.Clocks)...)
	}
	return blocks
}

func spectrumPlot(a clock.Analysis) report.Plot {
	const points = 2000
	power, width := report.Series{Name: "power"}, max(len(a.Power)/points, 1)
	for i := width; i < len(a.Power); i += width {
		power.Add(float64(i)*a.StepHz, slices.Max(a.Power[i-width/2:min(i-width/2+width, len(a.Power))]))
	}
	top := float64(len(a.Power)-1) * a.StepHz
	plot := report.Plot{Title: "Spectrum", Wide: true,
		X: report.Axis{Label: "Frequency (Hz)", Max: top},
		Y: report.Axis{Label: "Power", Scale: report.Log, Min: 1, Max: 2 * max(slices.Max(power.Y), a.Threshold)},
		Series: []report.Series{power,
			{Name: "threshold", Style: report.Dashed, X: []float64{clock.RhythmHz, top}, Y: []float64{a.Threshold, a.Threshold}}},
		Note: fmt.Sprintf("Noise passes the threshold in under %g%% of samples. Unmarked lines above it follow from the marked clocks or from bursts of events; "+
			"below %d Hz is the person's own rhythm.", 100*clock.FalseAlarmRate, clock.RhythmHz)}
	for _, c := range a.Clocks {
		bin := int(math.Round(c.Hz / a.StepHz))
		plot.Marks = append(plot.Marks, report.Mark{X: c.Hz, Y: a.Power[bin], Label: fmt.Sprintf("%.2f Hz", c.Hz)})
	}
	return plot
}

func phasePlots(times []float64, c clock.Clock) []report.Block {
	seconds := make([]float64, len(times))
	for i, t := range times {
		seconds[i] = (t - times[0]) / 1000
	}
	plot := func(title, note string, y report.Axis, values []float64) report.Plot {
		events := report.Series{Name: "events", Style: report.Scatter, X: seconds, Y: values}
		return report.Plot{Title: title, Note: note, X: report.Axis{Label: "Time (s)"}, Y: y,
			Series: []report.Series{events, meanPhase(events, y.Min, y.Max-y.Min, c.Strength)}}
	}
	nominal := c.NominalHz
	if nominal == 0 {
		nominal = math.Round(c.Hz)
	}
	return []report.Block{
		plot(fmt.Sprintf("Phase at the nominal %.5g Hz", nominal), "A falling band is a fast clock, and a rising one a slow clock.",
			report.Axis{Label: "Phase (ms)", Max: 1000 / nominal}, clock.Phase(times, nominal)),
		plot(fmt.Sprintf("Phase at the measured %.4f Hz", c.Hz), "The band's width is jitter, and a bend is drift.",
			report.Axis{Label: "Time after the tick (ms)", Min: -500 / c.Hz, Max: 500 / c.Hz}, clock.Offsets(times, c.Hz)),
	}
}

// meanPhase follows phases around their circle, which shows a clock too faint
// for single events to. The line breaks where it wraps.
func meanPhase(events report.Series, start, period, strength float64) report.Series {
	const clearPower, mostPoints = 10, 200
	mean, count := report.Series{Name: "mean"}, len(events.X)
	run := max(int(min(clearPower/(strength*strength), float64(count))), count/mostPoints, 1)
	for from := 0; from+run <= count; from += max(run/4, 1) {
		var sum complex128
		for _, phase := range events.Y[from:][:run] {
			sum += cmplx.Rect(1, 2*math.Pi*(phase-start)/period)
		}
		phase := start + period*math.Mod(cmplx.Phase(sum)/(2*math.Pi)+1, 1)
		if last := len(mean.Y) - 1; last >= 0 && math.Abs(phase-mean.Y[last]) > period/2 {
			mean.Add(math.NaN(), math.NaN())
		}
		mean.Add(events.X[from+run/2], phase)
	}
	return mean
}

// imagePlots draws the whole phase image, and its rows around the strongest clock.
func imagePlots(times []float64, clocks []clock.Clock) []report.Block {
	const reachHz = 6
	image := make([]float32, clock.ImageRows*len(times))
	clock.PhaseImage(image, times)
	rows := func(title, note string, low, high int) report.HeatMap {
		h := report.HeatMap{Title: title, Note: note, Columns: len(times), Min: -0.5, Max: 0.5, Wide: true,
			X: report.Axis{Label: "Event"}, Y: report.Axis{Label: "Frequency (Hz)", Min: float64(low) - 0.5, Max: float64(high) + 0.5}}
		for _, v := range image[(low-clock.ImageLowHz)*len(times) : (high-clock.ImageLowHz+1)*len(times)] {
			h.Values = append(h.Values, float64(v))
		}
		return h
	}
	blocks := []report.Block{rows("Phase image", "Each event's phase, in cycles, under every whole frequency. This is what FPNET reads.", clock.ImageLowHz, clock.ImageHighHz)}
	for _, c := range clocks {
		if hz := int(math.Round(c.Hz)); hz >= clock.ImageLowHz && hz <= clock.ImageHighHz {
			return append(blocks, rows(fmt.Sprintf("Phase image around %d Hz", hz), "The row nearest to a clock is smooth.",
				max(hz-reachHz, clock.ImageLowHz), min(hz+reachHz, clock.ImageHighHz)))
		}
	}
	return blocks
}
