package eval

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/tactus-auth/tactus/internal/simulate"
	"github.com/tactus-auth/tactus/internal/table"
	"github.com/tactus-auth/tactus/timeline"
)

func measurePointer(t *testing.T, stream func(subject, session int) []timeline.PointerEvent) Pointer {
	t.Helper()
	var samples []table.Sample
	for subject := range 40 {
		for _, session := range []int{2, 1} {
			samples = append(samples, table.Sample{Subject: strconv.Itoa(subject), Session: strconv.Itoa(session), Pointer: stream(subject, session)})
		}
	}
	p, err := MeasurePointer(t.Context(), samples, func(int, int) {})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestPointerRecognisesSimulatedSubjects(t *testing.T) {
	people := simulate.Population{Seed: 1}
	p := measurePointer(t, func(subject, session int) []timeline.PointerEvent {
		return people.Pointer(subject, session, 3000/session)
	})
	if p.Probes != 80 || p.Gallery != 40 || p.Both.EER > 0.06 || p.Person.EER > 0.15 || p.Device.EER > 0.15 {
		t.Errorf("%d probes among %d: EER of person %.3f, device %.3f, both %.3f", p.Probes, p.Gallery, p.Person.EER, p.Device.EER, p.Both.EER)
	}
}

// A fit that had seen the probes would learn even that these sessions belong together.
func TestPointerNeverFitsOnWhatItJudges(t *testing.T) {
	people := simulate.Population{Seed: 1}
	p := measurePointer(t, func(subject, session int) []timeline.PointerEvent {
		return people.Pointer(2*subject+session, 1, 2400/session)
	})
	if p.Both.EER < 0.35 {
		t.Errorf("unrelated sessions have an EER of %.3f", p.Both.EER)
	}
}

func TestAttemptsAgreeWithVectors(t *testing.T) {
	const n = 60
	rng := rand.New(rand.NewPCG(3, 4))
	profiles, probes, attempts := make([][]float32, n), make([][]float32, n), make([]attempt, n)
	for i := range n {
		profiles[i], probes[i] = make([]float32, n), make([]float32, n)
		for j := range n {
			probes[i][j] = float32(rng.IntN(20))
		}
		profiles[i][i], probes[i][i] = 1, probes[i][i]+10
		for j := range n {
			attempts[i].profiles, attempts[i].scores = append(attempts[i].profiles, (i+j)%n), append(attempts[i].scores, probes[i][(i+j)%n])
		}
	}
	want, err := Measure(t.Context(), profiles, probes, nil)
	if err != nil {
		t.Fatal(err)
	}
	got, curves, err := measureAttempts(t.Context(), attempts, n)
	if err != nil {
		t.Fatal(err)
	}
	for i, f := range got.figures() {
		if w := *want.figures()[i].value; math.Abs(*f.value-w) > 1e-9 {
			t.Errorf("figure %d is %v, want %v", i, *f.value, w)
		}
	}
	if ranks := curves.Ranks; math.Abs(ranks.Y[0]-want.Rank1) > 1e-9 || ranks.X[len(ranks.X)-1] != n || ranks.Y[len(ranks.Y)-1] != 1 {
		t.Errorf("the ranks are %v", ranks)
	}
	for i, fmr := range curves.DET.X {
		if fnmr := curves.DET.Y[i]; (fmr-want.EER)*(fnmr-want.EER) > 0 {
			t.Errorf("the DET curve has (%v, %v), and so misses the EER of %v", fmr, fnmr, want.EER)
		}
	}
}

func TestAverage(t *testing.T) {
	got := Average(Metrics{EER: 10, EERInterval: Interval{7, 16}}, Metrics{EER: 20, EERInterval: Interval{16, 28}})
	if want := (Metrics{EER: 15, EERInterval: Interval{12.5, 20}}); got != want {
		t.Errorf("got %+v", got)
	}
}
