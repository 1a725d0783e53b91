package study

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tactus-auth/tactus/clock"
	"github.com/tactus-auth/tactus/internal/lib/must"
	"github.com/tactus-auth/tactus/internal/model"
	"github.com/tactus-auth/tactus/internal/research/eval"
	"github.com/tactus-auth/tactus/internal/simulate"
	"github.com/tactus-auth/tactus/internal/table"
	"github.com/tactus-auth/tactus/internal/testutil/corpustest"
	"github.com/tactus-auth/tactus/timeline"
)

const (
	windows = "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/62.0.3202.94 Safari/537.36"
	linux   = "Mozilla/5.0 (X11; Linux x86_64; rv:120.0) Gecko/20100101 Firefox/120.0"
)

// simulatedSubjects returns subjects of whom three in four type through USB, each with a
// skew of their own, and the rest through a display.
func simulatedSubjects(subjects, keystrokes int) (samples []table.Sample) {
	for i := range subjects {
		device, agent := simulate.Device{Poll: 8 * (1 - 8e-7*float64(i+1)), PressJitter: 0.1, ReleaseJitter: 0.1}, windows
		if i%4 == 0 {
			device.Poll, agent = simulate.DisplayFrame, linux
		}
		samples = append(samples, table.Sample{
			Subject:  strconv.Itoa(i),
			Labels:   map[string]string{"agent": agent, "coin": strconv.Itoa(i / 4 % 2)},
			Timeline: simulate.Population{Seed: 1}.SessionOn(device, i, 1, keystrokes),
		})
	}
	return samples
}

func defaultModel(t *testing.T) *model.Model {
	t.Helper()
	return must.Have(model.Load(model.DefaultName))(t)
}

// angles embeds typing as the two directions that a function gives it.
type angles func(timeline.Timeline) (person, device float64)

func (f angles) Embed(t timeline.Timeline) model.Embedding {
	unit := func(angle float64) []float32 { return []float32{float32(math.Cos(angle)), float32(math.Sin(angle))} }
	person, device := f(t)
	return model.Embedding{Person: unit(person), Device: unit(device), Both: unit(person + device)}
}

func start(t timeline.Timeline) float64 { return t.Segments[0][0].Press }

func TestClocks(t *testing.T) {
	c := must.Have(CountClocks(simulatedSubjects(40, 400), 2, quiet))(t)
	if len(c.Fundamentals) != 2 || c.Fundamentals[0].Hz != 125 || c.Fundamentals[1].Hz != 60 {
		t.Errorf("got %v", c.Fundamentals)
	}
	// The paper's rule now and then takes a peak of noise for a clock's fundamental.
	near(t, "125 Hz", c.shares[125], 0.75, 0.08)
	near(t, "60 Hz", c.shares[60], 0.25, 0.03)
}

func TestClocksOfAalto(t *testing.T) {
	c := must.Have(CountClocks(corpustest.Read(t, "aalto-test"), 10, quiet))(t)
	for hz, want := range map[int]float64{125: 0.38, 60: 0.124, 250: 0.04, 100: 0.034} {
		near(t, strconv.Itoa(hz)+" Hz", c.shares[hz], want, 0.02)
	}
}

func TestSkewIdentifiesOnlyDevicesThatDiffer(t *testing.T) {
	s := must.Have(MeasureSkew(simulatedSubjects(40, 1200), []int{125, 60}, quiet))(t)
	usb, display := s.Classes[0], s.Classes[1]
	near(t, "median skew", usb.QuartilesPPM[1], -16.8, 2)
	near(t, "entropy", usb.Entropy, math.Log2(float64(usb.Devices)), 1e-9)
	if usb.Devices < 27 || usb.Devices > 30 || usb.Samples != 4*usb.Devices || usb.Information < 1.5 || display.Information > 0.5 {
		t.Errorf("got %v bits from %d devices at 125 Hz, and %v at 60 Hz", usb.Information, usb.Devices, display.Information)
	}
}

func TestScaling(t *testing.T) {
	cohort := must.Have(eval.NewCohort(simulatedSubjects(50, 80), eval.Split{Enroll: 40, Probe: 40, From: eval.Next}))(t)
	s := must.Have(MeasureScaling(t.Context(), cohort, defaultModel(t), quiet))(t)
	whole := must.Have(cohort.Typing(t.Context(), defaultModel(t), quiet))(t)
	first, last := s.Sizes[0], s.Sizes[len(s.Sizes)-1]
	if first.Size != 5 || last.Size != 50 || first.Device.Rank1 <= last.Device.Rank1 {
		t.Errorf("got %+v and then %+v", first, last)
	}
	near(t, "rank 1 of everyone", last.Both.Rank1, whole.Both.Rank1, 1e-9)
}

func TestIndependence(t *testing.T) {
	for _, related := range []bool{true, false} {
		r := must.Have(MeasureIndependence(simulatedSubjects(60, 20), angles(func(t timeline.Timeline) (float64, float64) {
			rng := rand.New(rand.NewPCG(uint64(start(t)), uint64(start(t.Tail(1)))))
			person, device := rng.Float64(), rng.Float64()
			if related {
				device = person + device/10
			}
			return person, device
		}), 20, 50, quiet))(t)
		if r.Subjects != 50 || related != (r.Rho > 0.2) || related != (r.P < 0.01) {
			t.Errorf("related is %v, and got rho %v and p %v", related, r.Rho, r.P)
		}
	}
}

func TestPermanenceSeesAVectorMove(t *testing.T) {
	samples := simulatedSubjects(10, 200)
	samples = append(samples, samples[0])
	p := must.Have(MeasurePermanence(samples, angles(func(t timeline.Timeline) (float64, float64) { return 0, start(t) / 500_000 }), 50, quiet))(t)
	if p.Subjects != 10 || p.Pairs != 33 || p.Sessions.Pairs != 1 || p.R.Device < 0.99 || p.R.Person != 0 {
		t.Errorf("got %+v", p)
	}
}

func TestProfilingLearnsOnlyWhatCarriesOverToStrangers(t *testing.T) {
	p := must.Have(Profile(simulatedSubjects(64, 600), defaultModel(t), 150, []string{"agent:os", "coin"}, quiet))(t)
	system, coin := p.Attributes[0], p.Attributes[1]
	if !slices.Equal(system.Classes, []string{"Linux", "Windows"}) || system.Baseline != 0.75 || system.Accuracy < 0.95 || system.Samples != 256 {
		t.Errorf("got %+v", system)
	}
	// A subject's other pieces would reveal the random label, if the forest were
	// trained on them.
	near(t, "accuracy on a coin", coin.Accuracy, 0.5, 0.2)
}

func TestShift(t *testing.T) {
	samples, split := simulatedSubjects(80, 600), eval.Split{Enroll: 300, Probe: 300, From: eval.Next}
	moves := angles(func(t timeline.Timeline) (float64, float64) {
		if clock.Power(streams(table.Sample{Timeline: t})[0].longest(), 60) > 100 {
			return 0, start(t) / 200_000
		}
		return 0, start(t) / 2_000_000
	})
	for label, differs := range map[string]bool{"agent:browser": true, "coin": false} {
		s := must.Have(MeasureShift(must.Have(SplitByLabel(samples, label, nil, nil))(t), split, moves, quiet))(t)
		if differs != (s.Device.P < 0.01) || s.Person.P != 1 || s.Subjects[0]+s.Subjects[1] != 80 {
			t.Errorf("%s: got p of %v and %v from %v", label, s.Device.P, s.Person.P, s.Subjects)
		}
	}
}

func TestLabelErrors(t *testing.T) {
	for _, c := range []struct {
		label, want   string
		first, second []string
	}{
		{label: "os", want: `those that do are ["agent" "coin"]`},
		{label: "agent:brand", want: `no part "brand"`},
		{label: "agent:version", first: []string{"Chrome 63"}, want: `["Chrome 62" "Firefox 120"]`},
		{label: "coin", first: []string{"0"}, second: []string{"0"}, want: "named twice"},
	} {
		if _, err := SplitByLabel(simulatedSubjects(8, 20), c.label, c.first, c.second); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.label, err, c.want)
		}
	}
}

func TestInspectKeepsKeysAndPointerApart(t *testing.T) {
	sample := simulatedSubjects(2, 300)[1]
	for i := range 600 {
		sample.Pointer = append(sample.Pointer, timeline.PointerEvent{Time: float64(i+i/30*41) * 1000 / 144, Type: timeline.Scroll})
	}
	found := Inspect(sample).Clocks
	if len(found) != 2 || found[0].Input != "pointer" || *found[0].NominalHz != 144 || found[1].Input != "keys" || found[1].Source != clock.USBPolling {
		t.Errorf("got %+v", found)
	}
}

func TestSimulatedTypistsShowNoClock(t *testing.T) {
	const subjects = 400
	alarms := 0
	for _, found := range each(upTo(subjects), quiet, func(i int) Inspection {
		return Inspect(table.Sample{Timeline: simulate.Population{Seed: 2}.SessionOn(simulate.Device{}, i, 1, 300)})
	}) {
		alarms += min(len(found.Clocks), 1)
	}
	if alarms > clock.FalseAlarmRate*subjects {
		t.Errorf("%d of %d show a clock", alarms, subjects)
	}
}
