package tactus_test

import (
	"slices"
	"testing"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/lib/must"
	"github.com/tactus-auth/tactus/internal/table"
	"github.com/tactus-auth/tactus/internal/testutil/corpustest"
	"github.com/tactus-auth/tactus/timeline"
)

// A tapper has the sessions that enrol, and the start of the one that tests.
type tapper struct {
	name     string
	enrolled []timeline.Timeline
	probe    timeline.Timeline
}

// alarms reports whether an owner's probe ever mismatches or seems forged in a live session.
func alarms(t *testing.T, engine *tactus.Engine, p tapper) bool {
	session := must.Have(engine.StartSession(t.Context(), p.name, false))(t)
	if err := engine.AddBatch(t.Context(), session.Token, tactus.Batch{Keys: slices.Concat(p.probe.Segments...), Touches: p.probe.Touches}); err != nil {
		t.Fatal(err)
	}
	_, windows, err := engine.SessionHistory(t.Context(), session.ID)
	return slices.ContainsFunc(must.Have(windows, err)(t), func(w tactus.Window) bool {
		return w.Verdict == tactus.Mismatch || slices.Contains(w.Reasons, tactus.Automation) || slices.Contains(w.Reasons, tactus.Replay)
	})
}

func TestRealTouchVerdicts(t *testing.T) {
	const probe = 300
	samples := corpustest.Read(t, "mobikey")
	keys := table.InferKeys(samples)
	var all []tapper
	for _, sessions := range table.BySubject(samples) {
		for len(sessions) > 0 && sessions[len(sessions)-1].Timeline.Len() < probe {
			sessions = sessions[:len(sessions)-1]
		}
		if len(sessions) < 2 {
			continue
		}
		p := tapper{name: sessions[0].Subject, probe: keys.Keyless(sessions[len(sessions)-1], true).Head(probe)}
		for _, s := range sessions[:len(sessions)-1] {
			p.enrolled = append(p.enrolled, keys.Keyless(s, true))
		}
		if timeline.Join(p.enrolled...).Len() >= tactus.MinProfile {
			all = append(all, p)
		}
	}

	engine := openIn(t, tactus.Config{})
	var probes []tactus.Sample
	for _, p := range all {
		for _, typing := range p.enrolled {
			must.Have(engine.Enroll(t.Context(), p.name, typing))(t)
		}
		probes = append(probes, tactus.Sample{Account: p.name, Typing: p.probe})
	}
	check := func(population string, ownersMatch float64) {
		half := crossed(secondHalf(probes), len(probes)).verified(t, engine).rates()
		t.Logf("%s: %v", population, half)
		if half.ownersMatch < ownersMatch || half.ownersMismatch > 0.1 || half.strangersMatch > 0.02 {
			t.Errorf("want %v of the owners to match, under a tenth to mismatch, and 2%% of strangers to match at most", ownersMatch)
		}
	}
	check("built in", 0.2)
	fit := fitOf(t, engine, "touch")
	t.Logf("the fit reports %.3f %.3f against %.3f", *fit.FittedEER, *fit.Interval, *fit.BuiltInEER)
	check("fitted", 0.5)
	alarmed := slices.DeleteFunc(slices.Clone(all), func(p tapper) bool { return !alarms(t, engine, p) })
	if t.Logf("%d of %d owners raise an alarm in a live session", len(alarmed), len(all)); len(alarmed) > len(all)/10 {
		t.Error("want a tenth at most")
	}
}
