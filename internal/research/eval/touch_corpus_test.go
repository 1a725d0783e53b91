package eval

import (
	"maps"
	"testing"

	"github.com/tactus-auth/tactus/internal/testutil/corpustest"
)

// The default model's settings were chosen on the first, third, fifth and later
// odd subjects of MOBIKEY, so the even ones show what to expect of other people.
func TestTouchOnHeldOutSubjects(t *testing.T) {
	subjects, _ := touchSubjects(corpustest.Read(t, "mobikey"))
	for _, c := range []struct {
		window        int
		frr, paperFAR float64
	}{{5, 0.046, 0.323}, {15, 0.022, 0.14}} {
		for _, model := range TouchModels {
			settings := TouchSettings{model, c.window, c.frr}
			for _, v := range touchVariants(model, subjects) {
				scores, err := scoreTouch(t.Context(), v.apply(subjects), settings, v.shipped, func(int, int) {})
				if err != nil {
					t.Fatal(err)
				}
				rates := touchRates(amongEven(scores), settings)
				t.Logf("%d presses, %s: median FAR %s, EER %s", c.window, v.title, Percent(rates.MedianFAR), Percent(rates.EER))
				if rates.Owners != nil {
					t.Logf("    owners %+.3v, strangers %+.3v", *rates.Owners, *rates.Strangers)
				}
				if v.shipped && rates.Strangers.Match > 0.02 {
					t.Errorf("%d presses, %s: %s of strangers match", c.window, v.title, Percent(rates.Strangers.Match))
				}
				if v.title == TouchModel && rates.MedianFAR > c.paperFAR {
					t.Errorf("%d presses: median FAR %.3f is worse than the paper's %.3f", c.window, rates.MedianFAR, c.paperFAR)
				}
			}
		}
	}
}

// amongEven keeps every second subject, as owner and as stranger.
func amongEven(scores []touchScores) (even []touchScores) {
	for i := 1; i < len(scores); i += 2 {
		maps.DeleteFunc(scores[i].strangers, func(other int, _ []float64) bool { return other%2 == 0 })
		even = append(even, scores[i])
	}
	return even
}
