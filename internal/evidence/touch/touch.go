// Package touch is the channel of presses on a drawn keyboard. It weighs where and
// how fingers land, and checks their timing with the typing channel's nets.
package touch

import (
	"math"

	"github.com/tactus-auth/tactus/internal/decide"
	"github.com/tactus-auth/tactus/internal/evidence"
	"github.com/tactus-auth/tactus/internal/evidence/keystrokes"
	"github.com/tactus-auth/tactus/internal/evidence/typing"
	"github.com/tactus-auth/tactus/internal/lib/varint"
	"github.com/tactus-auth/tactus/internal/model"
	"github.com/tactus-auth/tactus/timeline"
	"github.com/tactus-auth/tactus/touch"
)

// The nets never saw thumbs on glass, and find too many of them alike. So timing
// can count against the typist but never in favour, in the mode that leaves out
// the device, and at a discount since the touch model weighs holds and gaps too.
const (
	timingMode   = string(model.Coarse)
	timingWeight = 0.5
)

type channel struct {
	*keystrokes.Base
	timing     typing.Channel
	population *touch.Population
}

// New returns the channel that tells an owner's touches from a population's, or
// with nil from the default one's.
func New(nets *model.Model, population *touch.Population) evidence.Channel {
	base := keystrokes.NewBase(keystrokes.Touch, keystrokes.Touch)
	base.Spec().Uncached = true // A touch model is large, and depends on the population.
	return channel{base, typing.New(nets), population}
}

func (channel) Mode(in evidence.Input) (string, decide.Reason) {
	return keystrokes.Touch, keystrokes.Unusable(in)
}

type features struct {
	evidence.Features // of the timing
	presses           []touch.Press
}

func (c channel) Features(_ string, window evidence.Input) evidence.Features {
	return features{c.timing.Features(timingMode, window), pressesOf(keystrokes.Of(window))}
}

type reference struct {
	evidence.Reference // of the timing
	owner              *touch.Model
}

func (c channel) Reference(_ string, kept evidence.Input) evidence.Reference {
	owner := touch.NewModel(c.population)
	for _, p := range pressesOf(keystrokes.Of(kept)) {
		owner.Learn(p)
	}
	return reference{c.timing.Reference(timingMode, kept), owner}
}

func (c channel) ParseReference(_ string, events int, cache *varint.Reader) evidence.Reference {
	return reference{Reference: c.timing.ParseReference(timingMode, events, cache)}
}

func (r reference) Weigh(window evidence.Features) decide.Weight {
	f := window.(features)
	score := r.owner.Judge(f.presses).Score + timingWeight*min(r.Reference.Weigh(f.Features).Person(), 0)
	return decide.Weight{Evidence: decide.Evidence{Insider: -score, Outsider: -score}, Notes: []decide.Reason{decide.TouchKeyboard}}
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
