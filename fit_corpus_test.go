package tactus_test

import (
	"testing"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/lib/must"
	"github.com/tactus-auth/tactus/internal/table"
	"github.com/tactus-auth/tactus/internal/testutil/corpustest"
	"github.com/tactus-auth/tactus/timeline"
)

// splitTable returns each subject's first 900 keystrokes, and their last 300.
func splitTable(t *testing.T, name string) (enrolments, probes []tactus.Sample) {
	for _, sessions := range table.BySubject(corpustest.Read(t, name)) {
		var all timeline.Timeline
		for _, s := range sessions {
			all = timeline.Join(all, s.Timeline)
		}
		if n := all.Len(); n >= 1200 && (tactus.Sample{Account: name, Typing: all}).Check() == nil {
			enrolments = append(enrolments, tactus.Sample{Account: sessions[0].Subject, Typing: all.Head(900)})
			probes = append(probes, tactus.Sample{Account: sessions[0].Subject, Typing: all.Slice(n-300, n)})
		}
	}
	return enrolments, probes
}

func enrollTable(t *testing.T, name string) (*tactus.Engine, []tactus.Sample) {
	enrolments, probes := splitTable(t, name)
	engine := openIn(t, tactus.Config{})
	must.Have(engine.EnrollAll(t.Context(), enrolments))(t)
	return engine, probes
}

func TestRealFitOnOneKindOfKeyboard(t *testing.T) {
	engine, probes := enrollTable(t, "bbmas")
	all, heldOut := crossed(probes, 57), crossed(secondHalf(probes), 28)
	t.Logf("before, held out: %v", heldOut.verified(t, engine).rates())
	typing, after := fitOf(t, engine, "typing"), all.verified(t, engine).rates()
	t.Logf("after, held out: %v", heldOut.verified(t, engine).rates())
	t.Logf("after, all: %v; the fit reports %.3f %.3f", after, *typing.EER, *typing.Interval)
	if !typing.Adopted || after.eer > 0.095 || after.ownersMatch < 0.4 || after.ownersMismatch > 0.05 || after.strangersMatch > 0.02 {
		t.Error("want a fit with an EER of at most 9.5%, two owners in five matching, and few errors")
	}
}

func TestRealFitOnPeoplesOwnKeyboards(t *testing.T) {
	engine, probes := enrollTable(t, "klicke-test")
	all := crossed(probes, 4)
	before := all.verified(t, engine).rates()
	typing, after := fitOf(t, engine, "typing"), all.verified(t, engine).rates()
	t.Logf("before: %v", before)
	t.Logf("after: %v; adopted: %t, at %.3f against %.3f", after, typing.Adopted, *typing.FittedEER, *typing.BuiltInEER)
	if after.eer > before.eer {
		t.Error("the fit made it worse")
	}
}
