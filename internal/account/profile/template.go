package profile

import (
	"cmp"
	"slices"
	"time"

	"github.com/tactus-auth/tactus/internal/decide"
	"github.com/tactus-auth/tactus/internal/evidence"
)

// A Probe is a window of one channel's input, ready to be weighed any number of times.
type Probe struct {
	Spec     *evidence.Spec
	Mode     string
	Count    int
	Unusable decide.Reason
	Features evidence.Features // nil if the input is unusable
}

// NewProbe prepares a window.
func NewProbe(c evidence.Channel, in evidence.Input) Probe {
	p := Probe{Spec: c.Spec(), Count: in.Len()}
	if p.Mode, p.Unusable = c.Mode(in); p.Unusable == "" && p.Count < p.Spec.MinJudged {
		p.Unusable = decide.TooFewKeystrokes
	}
	if p.Unusable == "" {
		p.Features = c.Features(p.Mode, in)
	}
	return p
}

// Probes prepares the part of a sample of each channel that judges.
func Probes(channels evidence.Channels, sample evidence.Sample) (probes []Probe) {
	for c, in := range channels.In(sample) {
		if c.Judges() {
			probes = append(probes, NewProbe(c, in))
		}
	}
	return probes
}

func (p Probe) abstain(reason decide.Reason) decide.Weight {
	return decide.Weight{Channel: p.Spec.Name, Count: p.Count, Abstained: reason}
}

type reference struct {
	evidence.Reference
	channel evidence.Channel
	mode    string
	count   int
	partial bool // it was read from a cache, and cannot weigh
}

func newReference(d *Device, in evidence.Input) reference {
	return reference{Reference: d.Channel.Reference(d.Mode, in), channel: d.Channel, mode: d.Mode, count: in.Len()}
}

func (r reference) weigh(p Probe) decide.Weight {
	switch {
	case p.Unusable != "":
		return p.abstain(p.Unusable)
	case r.channel.Spec() != p.Spec:
		return p.abstain(decide.NewInputMode)
	}
	w := r.Weigh(p.Features)
	w.Channel, w.Count, w.TooShort, w.Thin = p.Spec.Name, p.Count, p.Count < p.Spec.MinMatch, 2*r.count < 3*r.channel.Spec().MinProfile
	return w
}

// A Template is a profile as the channels' models see it: a reference for each
// device that is ready. It never changes, and is safe for concurrent use.
type Template []reference

// Template returns the template of p with all its updates.
func (p *Profile) Template() (t Template) {
	for _, d := range p.Merged().Devices {
		if d.Ready() {
			t = append(t, p.reference(d))
		}
	}
	return t
}

// TemplateOf returns the template of a new profile that has learnt only a sample.
func TemplateOf(channels evidence.Channels, sample evidence.Sample) Template {
	var p Profile
	for c, in := range channels.In(sample) {
		if _, unusable := c.Mode(in); unusable == "" {
			p.Learn(c, in, time.Time{})
		}
	}
	return p.Template()
}

// Ready reports whether there is anything to judge a person against.
func (t Template) Ready() bool {
	return slices.ContainsFunc(t, func(r reference) bool { return r.channel.Judges() })
}

// Knows reports whether there is anything to judge a unit of input against.
func (t Template) Knows(unit string) bool {
	return slices.ContainsFunc(t, func(r reference) bool { return r.channel.Spec().Unit == unit })
}

// Weigh weighs a probe against the device that suits it best, or each of its groups
// against that group's own.
func (t Template) Weigh(p Probe) decide.Weight {
	best := p.abstain(cmp.Or(p.Unusable, decide.ThinProfile))
	for _, r := range t {
		if r.channel.Spec().Unit != p.Spec.Unit {
			continue
		}
		switch w := r.weigh(p); {
		case p.Spec.Group != nil && best.Compared():
			best.Evidence, _ = decide.Sum([]decide.Weight{best, w})
		case !best.Compared() || w.Compared() && better(decide.Fuse(w), decide.Fuse(best)):
			best = w
		}
	}
	return best
}

func better(a, b decide.Result) bool {
	if aMatches, bMatches := a.Verdict == decide.Match, b.Verdict == decide.Match; aMatches != bMatches {
		return aMatches
	}
	return a.Score > b.Score
}

// WeighAll weighs each of the probes of a sample.
func (t Template) WeighAll(probes []Probe) []decide.Weight {
	weights := make([]decide.Weight, len(probes))
	for i, p := range probes {
		weights[i] = t.Weigh(p)
	}
	return weights
}

// Judge returns the verdict on the probes of a sample.
func (t Template) Judge(probes []Probe) decide.Result {
	r := decide.Fuse(t.WeighAll(probes)...)
	for _, p := range probes {
		if p.Spec.Unit == evidence.Keystrokes {
			r.Keystrokes += p.Count
		}
	}
	return r
}
