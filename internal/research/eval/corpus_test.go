package eval

import (
	"math"
	"testing"

	"github.com/tactus-auth/tactus/internal/lib/must"
	"github.com/tactus-auth/tactus/internal/model"
	"github.com/tactus-auth/tactus/internal/table"
	"github.com/tactus-auth/tactus/internal/testutil/corpustest"
	"github.com/tactus-auth/tactus/timeline"
)

// A change to the features, the kernels, the weights or the thresholds must
// keep what the model card promises.
func TestShippedModelsOnRealTyping(t *testing.T) {
	aalto, klicke, bbmas := corpustest.Read(t, "aalto-test"), corpustest.Read(t, "klicke-test"), corpustest.Read(t, "bbmas")
	ctx, builtIn, research := t.Context(), must.Get(model.Load(model.DefaultName)), must.Get(model.Load("../../../models/research.safetensors"))
	atMost := func(what string, got, limit float64) {
		if t.Logf("%s: %.2f%%", what, 100*got); got > limit {
			t.Errorf("%s is over %.2f%%", what, 100*limit)
		}
	}

	paperProtocol := must.Get(NewCohort(aalto, Split{300, 300, Next}))
	atMost("aalto, EER", must.Get(paperProtocol.Typing(ctx, builtIn, quietly)).Both.EER, 0.007)
	figures := must.Get(paperProtocol.Typing(ctx, research, quietly))
	atMost("aalto, research model, device EER", figures.Device.EER, 0.0099)
	atMost("aalto, research model, EER", figures.Both.EER, 0.003)

	short, long := must.Get(NewCohort(klicke, Split{300, 300, End})), must.Get(NewCohort(klicke, Split{900, 300, End}))
	atMost("klicke, EER", must.Get(short.Typing(ctx, builtIn, quietly)).Both.EER, 0.03)
	atMost("bbmas, person EER", must.Get(must.Get(NewCohort(bbmas, Split{300, 300, End})).Typing(ctx, builtIn, quietly)).Person.EER, 0.12)

	for _, c := range []struct {
		name                                  string
		cohort                                Cohort
		unmatched, mismatched, strangersMatch float64
	}{
		{"klicke, 900 enrolled", long, 0.15, 0.02, 0.01},
		{"klicke, 300 enrolled", short, 0.25, 0.02, 0.01},
		{"bbmas", must.Get(NewCohort(bbmas, Split{900, 300, End})), 0.6, 0.1, 0.05},
	} {
		v := must.Get(c.cohort.Verdicts(ctx, builtIn, quietly))
		atMost(c.name+", owners who do not match", 1-v.Owners.Match, c.unmatched)
		atMost(c.name+", owners who mismatch", v.Owners.Mismatch, c.mismatched)
		atMost(c.name+", strangers who match", v.Strangers.Match, c.strangersMatch)
	}

	takeover := must.Get(must.Get(NewCohort(klicke, Split{900, 1000, Next})).Takeover(ctx, builtIn, quietly))
	atMost("owners alarmed", takeover.OwnersAlarmed, 0.02)
	atMost("strangers not caught by 100", 1-takeover.CaughtBy[100], 0.1)

	for _, c := range []struct {
		name              string
		samples           []table.Sample
		strangers, owners float64
	}{{"klicke", klicke, 0.005, 0.93}, {"bbmas", bbmas, 0.065, 0.6}} {
		live := must.Get(must.Get(NewCohort(c.samples, Split{900, 1000, End})).Takeover(ctx, builtIn, quietly))
		atMost(c.name+", strangers ever allowed", live.StrangersAllowed, c.strangers)
		atMost(c.name+", owners not allowed by 300", 1-live.OwnersAllowedBy[300], 1-c.owners)
	}
}

func TestRealTypingOnACoarseTimer(t *testing.T) {
	const step = 1000.0 / 60
	samples := corpustest.Read(t, "klicke-test")
	for i, s := range samples {
		samples[i].Timeline = s.Timeline.Map(func(k timeline.Keystroke) timeline.Keystroke {
			return timeline.Keystroke{Press: step * math.Floor(k.Press/step), Release: step * math.Floor(k.Release/step)}
		})
		samples[i].Timeline.TimerStep = step
	}
	v := must.Get(must.Get(NewCohort(samples, Split{900, 300, End})).Verdicts(t.Context(), must.Get(model.Load(model.DefaultName)), quietly))
	if t.Logf("owners %+.4v, strangers %+.4v", v.Owners, v.Strangers); v.Owners.Match < 0.8 || v.Owners.Mismatch > 0.02 || v.Strangers.Match > 0.01 {
		t.Error("want 80% of owners to match, 2% at most to mismatch, and 1% of strangers at most to match")
	}
}
