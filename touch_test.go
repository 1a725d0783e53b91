package tactus_test

import (
	"slices"
	"testing"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/lib/must"
	"github.com/tactus-auth/tactus/internal/table"
	"github.com/tactus-auth/tactus/internal/testutil/corpustest"
	"github.com/tactus-auth/tactus/timeline"
	"github.com/tactus-auth/tactus/touch"
)

// A tapper has the sessions that enrol, and the start of the one that tests.
type tapper struct {
	name     string
	enrolled []timeline.Timeline
	probe    timeline.Timeline
	typist   touch.Typist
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
	const probe, folds = 300, 5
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
			p.enrolled, p.typist = append(p.enrolled, keys.Keyless(s, true)), append(p.typist, keys.Presses(s))
		}
		if timeline.Join(p.enrolled...).Len() >= tactus.MinProfile {
			all = append(all, p)
		}
	}

	for _, refitted := range []bool{false, true} {
		counts := map[bool]map[tactus.Verdict]float64{false: {}, true: {}}
		alarmed := 0
		for fold := range folds {
			m := must.Have(tactus.LoadModel(tactus.DefaultModel))(t)
			var others []touch.Typist
			for i, p := range all {
				if i%folds != fold {
					others = append(others, p.typist)
				}
			}
			if refitted {
				m = m.WithTouchPopulation(must.Have(touch.Fit(slices.DeleteFunc(others, func(t touch.Typist) bool { return !t.Usable() })))(t))
			}
			engine := must.Have(tactus.Open(t.Context(), tactus.Config{Dir: t.TempDir(), Model: m}))(t)
			for i := fold; i < len(all); i += folds {
				for _, typing := range all[i].enrolled {
					must.Have(engine.Enroll(t.Context(), all[i].name, typing))(t)
				}
				for j, p := range all {
					counts[i == j][must.Have(engine.Verify(t.Context(), all[i].name, p.probe))(t).Verdict]++
				}
				if alarms(t, engine, all[i]) {
					alarmed++
				}
			}
			if err := engine.Close(); err != nil {
				t.Fatal(err)
			}
		}
		n := float64(len(all))
		owners, strangers := counts[true], counts[false]
		t.Logf("refitted %v: %v owners %v, %d alarmed live; %v strangers %v", refitted, n, owners, alarmed, n*(n-1), strangers)
		if owners[tactus.Match] < n/2 || owners[tactus.Mismatch] > n/10 || strangers[tactus.Match] > n*(n-1)/10 {
			t.Error("want half of the owners to match, and errors of either kind under a tenth")
		}
	}
}
