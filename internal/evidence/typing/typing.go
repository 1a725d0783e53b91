// Package typing is the channel of free typing. It compares the embeddings that
// the nets make of when keys go down and up.
package typing

import (
	"sync"

	"github.com/tactus-auth/tactus/internal/decide"
	"github.com/tactus-auth/tactus/internal/evidence"
	"github.com/tactus-auth/tactus/internal/evidence/fit"
	"github.com/tactus-auth/tactus/internal/evidence/keystrokes"
	"github.com/tactus-auth/tactus/internal/lib/kernel"
	"github.com/tactus-auth/tactus/internal/lib/varint"
	"github.com/tactus-auth/tactus/internal/model"
)

// A Channel implements [evidence.Channel].
type Channel struct {
	*keystrokes.Base
	nets *model.Model
}

// New returns the channel for a model that has a calibration.
func New(nets *model.Model) Channel {
	var modes []string
	for _, mode := range model.Modes {
		modes = append(modes, string(mode))
	}
	base := keystrokes.NewBase(keystrokes.Typing, modes...)
	base.Spec().Fitting = &evidence.Fitting{Estimator: fit.Linear{Shrinkages: []float64{0.75, 0.9}}, Example: 100, Drift: 0.2, Version: nets.Hash}
	return Channel{base, nets}
}

// Mode implements [evidence.Channel].
func (Channel) Mode(in evidence.Input) (string, decide.Reason) {
	return string(model.ModeOf(keystrokes.Of(in))), keystrokes.Unusable(in)
}

type features struct {
	model.Embedding
	mode       model.Mode
	keystrokes int
}

func (f *features) Direction() []byte { return kernel.Direction(f.Both) }

func (f *features) Vectors() (person, device []float32) { return f.Person, nil }

// Features implements [evidence.Channel].
func (c Channel) Features(mode string, window evidence.Input) evidence.Features {
	return &features{c.nets.Embed(keystrokes.Of(window)), model.Mode(mode), window.Len()}
}

type reference struct {
	codes       codes
	mode        model.Mode
	keystrokes  int
	calibration model.Calibration
	fitting     *evidence.Fitting

	once     sync.Once
	embedded model.Embedding
}

// embedding is made on first use, which a search index never makes.
func (r *reference) embedding() model.Embedding {
	r.once.Do(func() { r.embedded = r.codes.embedding() })
	return r.embedded
}

// Reference implements [evidence.Channel].
func (c Channel) Reference(mode string, kept evidence.Input) evidence.Reference {
	return c.reference(mode, kept.Len(), codesOf(c.nets.Embed(keystrokes.Of(kept))))
}

// ParseReference implements [evidence.Channel].
func (c Channel) ParseReference(mode string, events int, cache *varint.Reader) evidence.Reference {
	return c.reference(mode, events, parseCodes(cache))
}

func (c Channel) reference(mode string, keystrokes int, codes codes) *reference {
	return &reference{codes: codes, mode: model.Mode(mode), keystrokes: keystrokes, calibration: c.nets.Calibration, fitting: c.Spec().Fitting}
}

func (r *reference) Direction() []byte { return r.codes.both }

func (r *reference) Vectors() (person, device []float32) {
	return r.embedding().Person, nil
}

func (r *reference) AppendCache(b []byte) []byte { return r.codes.appendTo(b) }

func (r *reference) Weigh(window evidence.Features) decide.Weight {
	f := window.(*features)
	mode, ok := r.mode.Common(f.mode)
	if !ok {
		return decide.Weight{Abstained: decide.NewInputMode}
	}
	comparison := model.Comparison{Similarity: r.embedding().Similarity(f.Embedding), Profile: r.keystrokes, Probe: f.keystrokes}
	w := decide.Weight{Evidence: r.calibration[mode].Weigh(comparison), ShowsDevice: mode.ShowsDevice()}
	if r.mode != f.mode {
		w.Notes = append(w.Notes, decide.NewInputMode)
	} else if site := r.fitting.InUse.Load(); site != nil && site.Mode == string(mode) {
		w.Evidence = evidence.Refine(w.Evidence, site.Weigh(r, f, evidence.Amounts{Reference: r.keystrokes, Window: f.keystrokes}))
	}
	if !mode.HasHolds() {
		w.Notes = append(w.Notes, decide.NoHoldTimes)
	}
	if !mode.ShowsDevice() {
		w.Notes = append(w.Notes, decide.CoarseTimer)
	}
	return w
}
