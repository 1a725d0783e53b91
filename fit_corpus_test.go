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

// verdictRates are shares of the results of verifying probes against accounts.
type verdictRates struct {
	eer                               float64
	ownersMatch, ownersMismatch       float64
	strangersMatch, strangersMismatch float64
}

// verifyAll tries each account with its owner's probe, and those of up to 60 other subjects.
func verifyAll(t *testing.T, engine *tactus.Engine, probes []tactus.Sample) (r verdictRates) {
	results := map[bool][]tactus.Result{}
	for i, owner := range probes {
		for step := range min(61, len(probes)) {
			result := must.Have(engine.Verify(t.Context(), owner.Account, probes[(i+step)%len(probes)].Typing))(t)
			results[step == 0] = append(results[step == 0], result)
		}
	}
	share := func(owners bool, counts func(tactus.Result) bool) (sum float64) {
		for _, result := range results[owners] {
			if counts(result) {
				sum++
			}
		}
		return sum / float64(len(results[owners]))
	}
	r.eer = 1
	for _, threshold := range results[true] {
		below := func(result tactus.Result) bool { return result.Score < threshold.Score }
		r.eer = min(r.eer, max(share(true, below), 1-share(false, below)))
	}
	match := func(result tactus.Result) bool { return result.Verdict == tactus.Match }
	mismatch := func(result tactus.Result) bool { return result.Verdict == tactus.Mismatch }
	return verdictRates{r.eer, share(true, match), share(true, mismatch), share(false, match), share(false, mismatch)}
}

// enrollTable enrols each subject's first 900 keystrokes, and returns their last 300.
func enrollTable(t *testing.T, name string) (_ *tactus.Engine, probes []tactus.Sample) {
	var enrolments []tactus.Sample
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
	engine := openIn(t, tactus.Config{})
	must.Have(engine.EnrollAll(t.Context(), enrolments))(t)
	return engine, probes
}

// The settings were chosen on the probes of the first, third and later odd subjects.
func TestRealFitOnOneKindOfKeyboard(t *testing.T) {
	engine, probes := enrollTable(t, "bbmas")
	var heldOut []tactus.Sample
	for pair := range slices.Chunk(probes, 2) {
		heldOut = append(heldOut, pair[1:]...)
	}
	t.Logf("before: all %+.3v, held out %+.3v", verifyAll(t, engine, probes), verifyAll(t, engine, heldOut))
	typing, after := fitOf(t, engine, "typing"), verifyAll(t, engine, probes)
	t.Logf("after:  all %+.3v, held out %+.3v; the fit reports %.3f %.3f", after, verifyAll(t, engine, heldOut), *typing.EER, *typing.Interval)
	if !typing.Adopted || after.eer > 0.095 || after.ownersMatch < 0.5 || after.ownersMismatch > 0.05 || after.strangersMatch > 0.02 {
		t.Error("want a fit with an EER of at most 9.5%, half of the owners matching, and few errors")
	}
}

func TestRealFitOnPeoplesOwnKeyboards(t *testing.T) {
	engine, probes := enrollTable(t, "klicke-test")
	before := verifyAll(t, engine, probes)
	typing, after := fitOf(t, engine, "typing"), verifyAll(t, engine, probes)
	t.Logf("%d subjects: before %+.3v, after %+.3v; the fit reports %.3f against %.3f", len(probes), before, after, *typing.FittedEER, *typing.BuiltInEER)
	if after.eer > before.eer {
		t.Error("the fit made it worse")
	}
}
