// Package touch is the channel of presses on a drawn keyboard. It weighs where and
// how fingers land, and checks their timing with the typing channel's nets.
package touch

import (
	"math"
	"sync"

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
	// Touches change more from one sitting to the next than other input does.
	base.Spec().Fitting = &evidence.Fitting{Estimator: estimator{}, Example: 100, Drift: 0.3, Version: nets.Hash}
	return channel{base, typing.New(nets), population}
}

func (channel) Mode(in evidence.Input) (string, decide.Reason) {
	return keystrokes.Touch, keystrokes.Unusable(in)
}

type features struct {
	evidence.Features // of the timing
	typing            timeline.Timeline
}

func (c channel) Features(_ string, window evidence.Input) evidence.Features {
	return features{c.timing.Features(timingMode, window), keystrokes.Of(window)}
}

type reference struct {
	evidence.Reference // of the timing
	kept               timeline.Timeline
	channel            channel

	// The owner's model is made on first use, and again if the population changes.
	mu         sync.Mutex
	owner      *touch.Model
	population *touch.Population
}

func (c channel) Reference(_ string, kept evidence.Input) evidence.Reference {
	return &reference{Reference: c.timing.Reference(timingMode, kept), kept: keystrokes.Of(kept), channel: c}
}

func (c channel) ParseReference(_ string, events int, cache *varint.Reader) evidence.Reference {
	return &reference{Reference: c.timing.ParseReference(timingMode, events, cache)}
}

func (r *reference) Weigh(window evidence.Features) decide.Weight {
	w, f := decide.Weight{Notes: []decide.Reason{decide.TouchKeyboard}}, window.(features)
	if site := r.channel.Spec().Fitting.InUse.Load(); site != nil {
		w.Insider = site.Weigh(r, f, evidence.Amounts{Reference: r.kept.Len(), Window: f.typing.Len()}).Insider
	} else {
		w.Insider = -r.score(r.channel.population, f)
	}
	w.Outsider = w.Insider
	return w
}

func (r *reference) score(population *touch.Population, f features) float64 {
	return r.model(population).Judge(pressesOf(f.typing)).Score + timingWeight*min(r.Reference.Weigh(f.Features).Person(), 0)
}

func (r *reference) model(population *touch.Population) *touch.Model {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.owner == nil || r.population != population {
		r.owner, r.population = touch.NewModel(population), population
		for _, p := range pressesOf(r.kept) {
			r.owner.Learn(p)
		}
	}
	return r.owner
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
