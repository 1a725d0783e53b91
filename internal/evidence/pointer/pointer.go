// Package pointer is the channel of a mouse or a trackpad. It knows the times, lengths
// and turns of steps, and never where the pointer is or which way it goes.
package pointer

import (
	"sync"

	"github.com/tactus-auth/tactus/internal/decide"
	"github.com/tactus-auth/tactus/internal/evidence"
	"github.com/tactus-auth/tactus/internal/evidence/fit"
	"github.com/tactus-auth/tactus/internal/evidence/forgery"
	"github.com/tactus-auth/tactus/internal/lib/varint"
)

// Name is that of the channel, of its only mode, and of its field in a request.
const Name = "pointer"

// MinProfile is the fewest steps that can be judged against.
const MinProfile = 1200

type channel struct{ spec evidence.Spec }

// New returns the channel, which judges nothing until it is given a site's fit.
func New() evidence.Channel {
	return &channel{evidence.Spec{
		Name: Name, Unit: forgery.PointerEvents, Modes: []string{Name}, Empty: Input{}, Field: Name, Decode: decode,
		Uncached:  true, // Features take a few milliseconds to make again, and as much room as 1,000 steps.
		Windows:   decide.Windows{Stride: 150, Short: 600, Long: 1800},
		MinMatch:  400, // A shorter copy may hold no whole replay mark.
		MinJudged: 100, MinProfile: MinProfile, MaxBatch: 5000,
		Devices: 3, PerDevice: 12_000, Total: 12_000, Run: 300, MaxMatched: 1200, Confounded: true,
		Fitting: &evidence.Fitting{
			Estimator: fit.Linear{Shrinkages: []float64{0.1}, Damping: 0.3},
			Example:   cropLength, Drift: 0.25, Version: "3",
		},
	}}
}

func (c *channel) Spec() *evidence.Spec { return &c.spec }

func (c *channel) Judges() bool { return c.spec.Fitting.InUse.Load() != nil }

func (*channel) Parse(data []byte) (evidence.Input, error) { return parse(data) }

// Anonymize has nothing to do, since steps have no time of day.
func (*channel) Anonymize(segment evidence.Input) evidence.Input { return segment }

// Mode has no use for input that is mostly from assistive technology. It lets a script
// through, so that it is screened and reported.
func (c *channel) Mode(in evidence.Input) (string, decide.Reason) {
	if 2*len(byHand(in.(Input))) <= in.Len() && !c.Automated(in, in.Len()) {
		return Name, decide.TooFewKeystrokes
	}
	return Name, ""
}

func (*channel) Features(_ string, in evidence.Input) evidence.Features {
	return featuresOf(in.(Input))
}

type reference struct {
	features func() features // made on first use, which never comes without a fit
	spec     *evidence.Spec
}

func (c *channel) Reference(_ string, kept evidence.Input) evidence.Reference {
	return reference{sync.OnceValue(func() features { return featuresOf(kept.(Input)) }), &c.spec}
}

func (*channel) ParseReference(string, int, *varint.Reader) evidence.Reference { return reference{} }

func (reference) AppendCache(b []byte) []byte { return b }

func (reference) Direction() []byte { return nil }

func (r reference) Vectors() (person, device []float32) { return r.features().Vectors() }

func (r reference) Weigh(window evidence.Features) decide.Weight {
	f, steps := r.spec.Fitting.InUse.Load(), window.(features).steps
	switch {
	case f == nil, r.features().steps < r.spec.MinJudged:
		return decide.Weight{Abstained: decide.ThinProfile}
	case steps < r.spec.MinJudged:
		return decide.Weight{Abstained: decide.TooFewKeystrokes}
	}
	e := f.Weigh(r, window, evidence.Amounts{Reference: r.features().steps, Window: steps})
	return decide.Weight{Evidence: bounded(e, steps), ShowsDevice: true}
}

// bounded scales down the evidence against an owner, so that a short window cannot
// mismatch alone. A long session has hundreds, and one odd task would end most.
func bounded(e decide.Evidence, steps int) decide.Evidence {
	const stepsForEach = 200
	limit := float64(steps) / stepsForEach
	scale := limit / max(e.Insider, e.Outsider, limit)
	return decide.Evidence{NewDevice: scale * e.NewDevice, Insider: scale * e.Insider, Outsider: scale * e.Outsider}
}
