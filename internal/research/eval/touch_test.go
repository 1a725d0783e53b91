package eval

import (
	"math"
	"slices"
	"testing"

	"github.com/tactus-auth/tactus/internal/research/keysens"
	"github.com/tactus-auth/tactus/internal/simulate"
	"github.com/tactus-auth/tactus/touch"
)

func TestTouchRatesByHand(t *testing.T) {
	subject := func(strangers ...float64) touchScores {
		return touchScores{owner: []float64{5, 1, 2, 3, 4}, strangers: map[int][]float64{0: strangers}}
	}
	// One owner's window in four falls under 2.
	got := touchRates([]touchScores{subject(0, 0, 0, 0, 0), subject(0, 0, 0, 1.5, 2.5), subject(0, 0, 0, 2.5, 9)}, TouchSettings{FRR: 0.25})
	if math.Abs(got.MedianFAR-0.2) > 1e-9 || math.Abs(got.EER-0.2) > 1e-9 {
		t.Errorf("median FAR %v, EER %v", got.MedianFAR, got.EER)
	}
}

func TestTheLastLongSessionIsTheProbe(t *testing.T) {
	sitting := func(n int) []touch.Press { return make([]touch.Press, n) }
	if s, ok := newTouchSubject("", touch.Typist{sitting(400), sitting(20), sitting(300), sitting(299)}); !ok || len(s.enroll) != 2 || len(s.test) != 300 {
		t.Errorf("%d sessions enrol and %d presses test", len(s.enroll), len(s.test))
	}
	if _, ok := newTouchSubject("", touch.Typist{sitting(20), sitting(900)}); ok {
		t.Error("a subject with nothing to enrol was kept")
	}
}

func TestNegativesAreNotStrangers(t *testing.T) {
	people, subjects := simulate.Population{Seed: 1}, make([]touchSubject, minTouchSubjects)
	for i := range subjects {
		subjects[i] = touchSubject{enroll: touch.Typist{people.Presses(i, 0, 600)}, test: people.Presses(i, 1, 304)}
	}
	scores, err := scoreTouch(t.Context(), subjects, TouchSettings{Model: KeySensGenerative, Window: 5}, false, func(int, int) {})
	if err != nil || slices.ContainsFunc(scores, func(s touchScores) bool {
		return len(s.owner) != 60 || len(s.strangers) != len(subjects)-1-keysens.Negatives
	}) {
		t.Errorf("wrong numbers of windows or strangers, or %v", err)
	}
}
