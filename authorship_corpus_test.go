package tactus_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/lib/must"
	"github.com/tactus-auth/tactus/internal/table"
	"github.com/tactus-auth/tactus/internal/testutil/corpustest"
	"github.com/tactus-auth/tactus/timeline"
)

// realEssays returns all the typing of each subject who has enough. Of bbmas it takes
// every second subject, since the others were used to choose settings.
func realEssays(t *testing.T, name string, least int) (typists []timeline.Timeline) {
	for i, sessions := range table.BySubject(corpustest.Read(t, name)) {
		var all timeline.Timeline
		for _, s := range sessions {
			all = timeline.Join(all, s.Timeline)
		}
		if all.Len() >= least && (tactus.Sample{Account: name, Typing: all}).Check() == nil && (name != "bbmas" || i%2 == 1) {
			typists = append(typists, all)
		}
	}
	return typists
}

func enrollHeads(t *testing.T, typists []timeline.Timeline, keystrokes int, others ...tactus.Sample) *tactus.Engine {
	for i, typing := range typists {
		others = append(others, tactus.Sample{Account: nameOf(i), Typing: typing.Head(keystrokes)})
	}
	engine := openIn(t, tactus.Config{})
	must.Have(engine.EnrollAll(t.Context(), others))(t)
	return engine
}

// authorshipRates are in percent, but for the median error of the worse end, in keystrokes.
type authorshipRates struct {
	essays                                                    int
	found, endError, honestFlagged, honestMatched, wholeFound float64
}

// measureAuthorship judges the last 1,500 keystrokes of each typist: as they are, with 300
// of another's in place of some near the middle, and replaced by another's altogether.
func measureAuthorship(t *testing.T, engine *tactus.Engine, typists []timeline.Timeline, strangers int) authorshipRates {
	rng, each := rand.New(rand.NewPCG(1, 2)), 100/float64(len(typists))
	r := authorshipRates{essays: len(typists)}
	var endErrors []int
	for i, typing := range typists {
		judge := func(essay timeline.Timeline) tactus.Authorship {
			return must.Have(engine.Authorship(t.Context(), tactus.Sample{Account: nameOf(i), Typing: essay}))(t)
		}
		stranger := func() timeline.Timeline { return typists[(i+1+rng.IntN(len(typists)-1))%len(typists)].Tail(1500) }
		essay := typing.Tail(1500)
		honest := judge(essay)
		r.honestFlagged += each * math.Ceil(honest.OtherShare)
		r.honestMatched += each * float64(keystrokesIn(honest, tactus.Match, 0, 1500)) / 1500
		for range strangers {
			from := 550 + rng.IntN(100) // rarely the end of a window
			mixed := judge(splice(essay.Head(from), stranger().Slice(from, from+300), essay.Slice(from+300, 1500)))
			for _, s := range mixed.Stretches {
				if s.Verdict == tactus.Mismatch && min(s.To, from+300)-max(s.From, from) > 150 {
					r.found += each / float64(strangers)
					endErrors = append(endErrors, max(s.From-from, from-s.From, s.To-from-300, from+300-s.To))
				}
			}
			if judge(stranger()).OtherShare > 0.5 {
				r.wholeFound += each / float64(strangers)
			}
		}
	}
	slices.Sort(endErrors)
	r.endError = float64(endErrors[len(endErrors)/2])
	return r
}

func TestRealAuthorshipOnPeoplesOwnKeyboards(t *testing.T) {
	typists := realEssays(t, "klicke-test", 2400)
	r := measureAuthorship(t, enrollHeads(t, typists, 900), typists, 2)
	if t.Logf("%+.3v", r); r.found < 90 || r.endError > 75 || r.honestFlagged > 2 {
		t.Error("want 90% found, with ends within 75 keystrokes, and at most 2% of honest essays flagged")
	}
	t.Logf("with 300 enrolled: %+.3v", measureAuthorship(t, enrollHeads(t, typists, 300), typists, 1))
}

func TestRealAuthorshipOnOneKindOfKeyboard(t *testing.T) {
	typists := realEssays(t, "bbmas", 2400)
	engine := enrollHeads(t, typists, 900)
	r := measureAuthorship(t, engine, typists, 10)
	if t.Logf("%+.3v", r); r.found < 30 || r.endError > 75 || r.honestFlagged > 15 {
		t.Error("want 30% found, with ends within 75 keystrokes, and at most 15% of honest essays flagged")
	}
	fitOf(t, engine, "typing")
	t.Logf("after a fit: %+.3v", measureAuthorship(t, engine, typists, 10))
}

// plantDuplicates enrols the first 900 keystrokes of some typists, and the last 900 of
// a few of them as second accounts. It returns how many true and false pairs are listed.
func plantDuplicates(t *testing.T, typists []timeline.Timeline, planted int) (found, wrong int) {
	var seconds []tactus.Sample
	for i, typing := range typists[:planted] {
		seconds = append(seconds, tactus.Sample{Account: nameOf(i) + " again", Typing: typing.Tail(900)})
	}
	return countPlanted(must.Have(enrollHeads(t, typists, 900, seconds...).Duplicates(t.Context()))(t))
}

func TestRealDuplicates(t *testing.T) {
	const draws = 20
	for _, c := range []struct {
		table                  string
		people, planted, least int
	}{{"klicke-test", 200, 20, 16}, {"bbmas", 29, 5, 0}} {
		typists, found, wrong, all := realEssays(t, c.table, 1800), 0, 0, ""
		for seed := range uint64(draws) {
			rand.New(rand.NewPCG(seed, 1)).Shuffle(len(typists), func(i, j int) { typists[i], typists[j] = typists[j], typists[i] })
			f, w := plantDuplicates(t, typists[:c.people], c.planted)
			found, wrong, all = found+f, wrong+w, all+fmt.Sprintf(" %d/%d", f, w)
		}
		t.Logf("%s: %.1f found and %.1f false in the mean of%s", c.table, float64(found)/draws, float64(wrong)/draws, all)
		if found < c.least*draws || wrong > 3*draws {
			t.Errorf("want at least %d found, and at most 3 false", c.least)
		}
	}
}
