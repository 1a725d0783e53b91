package profile

import (
	"math"
	"slices"

	"github.com/tactus-auth/tactus/internal/decide"
	"github.com/tactus-auth/tactus/internal/model"
	"github.com/tactus-auth/tactus/timeline"
	"github.com/tactus-auth/tactus/touch"
)

// A Model is all that judges typing: the nets, and the strangers from whom the
// owner's touches are told. A nil Population is the default one.
type Model struct {
	*model.Model
	Population *touch.Population
}

// longestGap is the pause, in ms, after which a press follows no other.
const longestGap = 2000

// pressesOf returns touch typing as presses without keys.
func pressesOf(t timeline.Timeline) []touch.Press {
	presses := make([]touch.Press, 0, len(t.Touches))
	for _, segment := range t.Segments {
		for i, k := range segment {
			p, at := touch.Unmeasured(), t.Touches[len(presses)]
			p.X, p.Y, p.DriftX, p.DriftY = float64(at.X), float64(at.Y), float64(at.DriftX), float64(at.DriftY)
			if p.Pressure, p.Size = float64(at.Pressure), float64(at.Size); k.Hold() > 0 {
				p.Hold = k.Hold()
			}
			if p.Gap = k.Press - segment[max(i-1, 0)].Release; i == 0 || math.Abs(p.Gap) > longestGap {
				p.Gap = math.NaN()
			}
			presses = append(presses, p)
		}
	}
	return presses
}

func (m Model) learnTouches(t timeline.Timeline) *touch.Model {
	owner := touch.NewModel(m.Population)
	for _, p := range pressesOf(t) {
		owner.Learn(p)
	}
	return owner
}

// Complete reports whether the template can judge any typing. A cached one leaves
// out the owner's touch model.
func (t Template) Complete() bool {
	return !slices.ContainsFunc(t.references, func(r reference) bool { return r.mode == decide.Touch && r.touches == nil })
}

// CanJudge reports whether the template has all that one probe needs.
func (t Template) CanJudge(probe Probe) bool { return probe.mode != decide.Touch || t.Complete() }
