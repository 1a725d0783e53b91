package ui

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/tactus-auth/tactus"
)

func TestEveryCodeHasWords(t *testing.T) {
	source, err := os.ReadFile("../../decide/result.go")
	if err != nil {
		t.Fatal(err)
	}
	codes := regexp.MustCompile(`(Reason|Verdict) += "(\w+)"`).FindAllStringSubmatch(string(source), -1)
	if len(codes) != len(reasons)+len(verdicts) {
		t.Errorf("there are %d codes, and words for %d", len(codes), len(reasons)+len(verdicts))
	}
	for _, code := range codes {
		if reasons[tactus.Reason(code[2])] == "" && verdicts[tactus.Verdict(code[2])] == "" {
			t.Errorf("%s has no words", code[2])
		}
	}
}

func TestEvidenceStaysInsideItsChart(t *testing.T) {
	var windows []tactus.Window
	for i, s := range []float64{400, 5, 0, -5, -400} {
		windows = append(windows, tactus.Window{Result: tactus.Result{Verdict: tactus.Match, Score: s, Keystrokes: 90_025 + 25*i}})
	}
	c := Evidence(windows, 200, 90_060)
	for i, p := range c.Points[1:] {
		if before := c.Points[i]; p.X <= before.X || p.Y <= before.Y || p.X > 100 {
			t.Errorf("%v follows %v", p, before)
		}
	}
	if c.Points[0].Y != 0 || c.Points[2].Y != 50 || c.Points[4].Y != 100 || len(c.XTicks) > 7 {
		t.Errorf("got %+v", c)
	}
	var drawn strings.Builder
	if err := Templates().ExecuteTemplate(&drawn, "evidence", c); err != nil || !strings.Contains(drawn.String(), `d="M0.00 0.0H100.00 V50.0H0.00Z"`) {
		t.Errorf("got %s, %v", &drawn, err)
	}
}

func TestCount(t *testing.T) {
	for n, want := range map[int]string{0: "0", 999: "999", 1000: "1,000", 12_003_045: "12,003,045"} {
		if got := count(n); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestExplanationsAgreeWithTheirScores(t *testing.T) {
	for _, c := range []struct {
		state        tactus.SessionState
		want, refuse string
	}{
		{tactus.SessionState{Result: tactus.Result{
			Verdict: tactus.Mismatch, Score: -6, Person: tactus.Finding{Verdict: tactus.Uncertain, Score: -0.01}, Reasons: []tactus.Reason{tactus.DifferentPerson},
		}}, "the rhythm alone does not show", "−0.0"},
		{tactus.SessionState{Result: tactus.Result{Verdict: tactus.Uncertain, Score: 6.4, Reasons: []tactus.Reason{tactus.WeakEvidence}}}, "is like the owner", "either way"},
		{tactus.SessionState{Result: tactus.Result{Verdict: tactus.Uncertain, Score: 0.4, Reasons: []tactus.Reason{tactus.WeakEvidence}}}, "either way", "like the owner"},
		{tactus.SessionState{Action: tactus.Allow, Recommended: tactus.Deny}, "<dd>Allow", "<dd>Deny"},
	} {
		var page strings.Builder
		for _, name := range []string{"reasons", "findings"} {
			if err := Templates().ExecuteTemplate(&page, name, c.state); err != nil {
				t.Fatal(err)
			}
		}
		if !strings.Contains(page.String(), c.want) || strings.Contains(page.String(), c.refuse) {
			t.Errorf("%+v is explained as %s", c.state, &page)
		}
	}
}
