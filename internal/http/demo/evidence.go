package demo

import (
	"fmt"
	"math"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/decide"
	"github.com/tactus-auth/tactus/internal/evidence/entry"
	"github.com/tactus-auth/tactus/internal/evidence/pointer"
	"github.com/tactus-auth/tactus/internal/http/ui"
)

// A row says what one kind of evidence found, or why it has nothing to say.
type row struct {
	Name, Words string
	Bar         *bar // nil without a score
}

// A bar reaches from the middle of a row: rightward for the owner.
type bar struct {
	Score    float64
	Verdict  decide.Verdict
	X, Width ui.Percent
}

// longestOdds is where the words stop counting. No model is calibrated beyond it.
const longestOdds = 1000

// odds puts a score in words.
func odds(score float64) string {
	ratio, side := math.Exp(math.Abs(score)), "for the owner"
	if score < 0 {
		side = "against"
	}
	switch {
	case ratio < 1.5:
		return "About even"
	case ratio >= longestOdds:
		return "1,000+ to 1 " + side
	case ratio >= 100:
		ratio = 10 * math.Floor(ratio/10)
	}
	return fmt.Sprintf("%.0f to 1 %s", ratio, side)
}

func scored(name string, score float64) row {
	reach := min(math.Abs(score)/math.Log(longestOdds), 1) / 2
	b := &bar{Score: score, Verdict: decide.Classify(score), X: 50, Width: ui.Share(reach)}
	if score < 0 {
		b.X -= b.Width
	}
	return row{name, odds(score), b}
}

// Rows returns one for each channel, and one for their sum.
func (v view) Rows() (rows []row) {
	judged := len(v.State.Evidence) > 0 && obstacle(v.State) == ""
	for _, c := range []struct{ channel, name, silent string }{
		{entry.Name, "Sign-in", v.entrySilence()}, {pointer.Name, "Mouse", v.pointerSilence()}, {"typing", "Typing", v.typingSilence()},
	} {
		if part, ok := v.State.Evidence[c.channel]; ok && judged {
			rows = append(rows, scored(c.name, part.Score))
		} else if obstacle(v.State) != "" {
			rows = append(rows, row{Name: c.name, Words: "Cannot be judged"})
		} else {
			rows = append(rows, row{Name: c.name, Words: c.silent})
		}
	}
	rows = append(rows, row{Name: "Browser", Words: map[string]string{
		"":      "Shows its key at sign-in",
		"known": "Known, but anyone may be at it",
		"new":   "New to this account",
		"none":  "Has shown no key so far",
	}[v.State.Browser]})
	if !judged {
		return append(rows, row{Name: "Together", Words: "Nothing is judged yet"})
	}
	return append(rows, scored("Together", v.State.Score))
}

func (v view) entrySilence() string {
	switch {
	case v.Habits != nil:
		return "None in this session"
	case v.SignIns < tactus.MinEntries && !v.Simulated:
		return "Judged from the third sign-in"
	case v.Vouched:
		return "Learning"
	}
	return fmt.Sprintf("%d learnt, ready to judge the next", v.SignIns)
}

func (v view) pointerSilence() string {
	switch {
	case !v.Simulated && v.Steps > 0:
		return fmt.Sprintf("%d steps; silent until fitted to a site", v.Steps)
	case !v.Simulated:
		return "Silent until fitted to a site's users"
	case v.Vouched:
		return "Learning"
	}
	return "Too little movement so far"
}

func (v view) typingSilence() string {
	switch {
	case v.Habits == nil && !v.Simulated:
		return "Needs longer writing, in step 3"
	case v.State.Verdict == tactus.Learning:
		return "Learning"
	}
	return "Too few keystrokes so far"
}
