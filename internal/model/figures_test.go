package model_test

import (
	"math"
	"testing"

	"github.com/tactus-auth/tactus/internal/model"
	"github.com/tactus-auth/tactus/internal/research/eval"
	"github.com/tactus-auth/tactus/internal/testutil/corpustest"
)

// The figures are those of the implementation that trained the weights.
func TestPaperReproducesTheReferenceFigures(t *testing.T) {
	m, err := model.Load(corpustest.Path(t, "reference", "paper.safetensors"))
	if err != nil {
		t.Fatal(err)
	}
	cohort, err := eval.NewCohort(corpustest.Read(t, "aalto-test")[:200], eval.Split{Enroll: 300, Probe: 300, From: eval.Next})
	if err != nil {
		t.Fatal(err)
	}
	figures, err := cohort.Typing(t.Context(), m, func(int, int) {})
	if err != nil {
		t.Fatal(err)
	}
	const oneSubject = 1.01 / 200
	for kind, want := range map[eval.Kind]eval.Metrics{
		eval.Device: {EER: 0.021, Rank1: 0.835}, eval.Person: {EER: 0.031, Rank1: 0.8}, eval.Both: {EER: 0.009, Rank1: 0.93},
	} {
		got := figures.Of(kind)
		t.Logf("%s of %d: EER %.4f, rank-1 %.3f", kind, cohort.Subjects, got.EER, got.Rank1)
		if math.Abs(got.EER-want.EER) > oneSubject/2 || math.Abs(got.Rank1-want.Rank1) > 2*oneSubject {
			t.Errorf("%s: want an EER of %g and a rank-1 of %g", kind, want.EER, want.Rank1)
		}
	}
}
