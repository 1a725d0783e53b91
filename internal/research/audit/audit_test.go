package audit

import (
	"cmp"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"testing"

	"github.com/tactus-auth/tactus/internal/model"
	"github.com/tactus-auth/tactus/internal/research/eval"
	"github.com/tactus-auth/tactus/internal/simulate"
	"github.com/tactus-auth/tactus/internal/table"
	"github.com/tactus-auth/tactus/internal/testutil/corpustest"
	"github.com/tactus-auth/tactus/timeline"
)

var people = simulate.Population{Seed: 77}

func TestParsing(t *testing.T) {
	for _, want := range append(Defaults(), Defense{Round, 16.67}) {
		var got Defense
		if err := got.UnmarshalText([]byte(want.String())); err != nil || got != want {
			t.Errorf("%v: got %v, %v", want, got, err)
		}
	}
	for _, text := range []string{"", "blur=3", "delay", "delay=0", "round=-1", "jitter=NaN", "delay=1e9", "none=1"} {
		if new(Defense).UnmarshalText([]byte(text)) == nil {
			t.Errorf("took %q", text)
		}
	}
}

func TestDefensesHoldEventsBackWithinTheirBounds(t *testing.T) {
	typing := people.Session(1, 1, 3000)
	original := typing.Map(func(k timeline.Keystroke) timeline.Keystroke { return k })
	for d, want := range map[Defense][2]float64{{Round, 100}: {48, 51}, {Jitter, 20}: {9.5, 10.5}, {Delay, 100}: {51, 65}} {
		defended, latency := d.Apply(1, typing)
		if latency < want[0] || latency > want[1] {
			t.Errorf("%v adds %.1f ms, want %v", d, latency, want)
		}
		keys := defended.Segments[0]
		for i, k := range keys {
			if lag := k.Press - typing.Segments[0][i].Press; lag < 0 || lag > d.Bound || k.Hold() < 0 || k.Press < keys[max(i-1, 0)].Press {
				t.Fatalf("%v turns %v into %v", d, typing.Segments[0][i], k)
			}
			if d.Method == Round && math.Mod(k.Press, d.Bound)+math.Mod(k.Release, d.Bound) != 0 {
				t.Fatalf("%v leaves %v", d, k)
			}
		}
		if again, _ := d.Apply(1, typing); !reflect.DeepEqual(again, defended) || !reflect.DeepEqual(typing, original) {
			t.Errorf("%v is not repeatable, or changes its input", d)
		}
		if phone, _ := d.Apply(1, typing.WithoutHolds()); !reflect.DeepEqual(phone, phone.WithoutHolds()) {
			t.Errorf("%v makes up holds", d)
		}
	}
}

func TestOnlyDelayKeepsTheOrderOfEvents(t *testing.T) {
	before := people.Session(2, 1, 500).Segments[0]
	for method, want := range map[Method]bool{Delay: true, Jitter: false} {
		after := slices.Clone(before)
		Defense{method, 100}.holdBack(rand.New(rand.NewPCG(1, 1)), after)
		var events [][2]float64
		for i, k := range before {
			events = append(events, [2]float64{k.Press, after[i].Press}, [2]float64{k.Release, after[i].Release})
		}
		slices.SortStableFunc(events, func(a, b [2]float64) int { return cmp.Compare(a[0], b[0]) })
		if got := slices.IsSortedFunc(events, func(a, b [2]float64) int { return cmp.Compare(a[1], b[1]) }); got != want {
			t.Errorf("%s keeps order: %v", method, got)
		}
	}
}

func measure(t *testing.T, samples []table.Sample, d Defense) Result {
	t.Helper()
	m, err := model.Load(model.DefaultName)
	if err != nil {
		t.Fatal(err)
	}
	cohort, err := eval.NewCohort(samples, eval.Split{Enroll: 300, Probe: 300, From: eval.Next})
	if err != nil {
		t.Fatal(err)
	}
	r, err := Measure(t.Context(), m, cohort, d, func(int, int) {})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func simulatedSubjects(n int, typing func(subject int) timeline.Timeline) []table.Sample {
	samples := make([]table.Sample, n)
	for i := range samples {
		samples[i] = table.Sample{Subject: strconv.Itoa(i), Timeline: typing(i)}
	}
	return samples
}

func TestRefitLowersTheErrorBehindADefense(t *testing.T) {
	samples := simulatedSubjects(300, func(i int) timeline.Timeline { return people.Session(i, 1, 600) })
	bare := measure(t, samples, Defense{Method: None})
	r := measure(t, samples, Defense{Delay, 100})
	if r.Device.EER < 2*bare.Device.EER || r.Refit.Device.EER > 0.95*r.Device.EER {
		t.Errorf("device EER is %.3f bare, %.3f defended and %.3f refitted", bare.Device.EER, r.Device.EER, r.Refit.Device.EER)
	}
}

// A tracker that had seen a subject would learn even that these halves belong together.
func TestRefitNeverFitsOnThoseItJudges(t *testing.T) {
	r := measure(t, simulatedSubjects(100, func(i int) timeline.Timeline {
		return timeline.Join(people.Session(2*i, 1, 300), people.Session(2*i+1, 1, 300))
	}), Defense{Jitter, 20})
	for _, kind := range eval.Kinds {
		if eer := r.Refit.Of(kind).EER; eer < 0.4 {
			t.Errorf("unrelated typing has a %s EER of %.3f", kind, eer)
		}
	}
}

func TestRefitOnAalto(t *testing.T) {
	r := measure(t, corpustest.Read(t, "aalto-train"), Defense{Delay, 100})
	for _, kind := range eval.Kinds {
		if asIs, refitted := r.Of(kind).EER, r.Refit.Of(kind).EER; refitted >= asIs {
			t.Errorf("refitting takes the %s EER from %.3f to %.3f", kind, asIs, refitted)
		}
	}
}
