package profile

import (
	"github.com/tactus-auth/tactus/internal/decide"
	"github.com/tactus-auth/tactus/internal/model"
	"github.com/tactus-auth/tactus/timeline"
	"github.com/tactus-auth/tactus/touch"
)

// A Probe is typing as one model sees it, ready to be judged any number of times.
type Probe struct {
	model.Embedding // zero if the typing is unusable

	mode       decide.Mode
	keystrokes int
	unusable   decide.Reason
	presses    []touch.Press // in Touch mode
}

// NewProbe embeds t.
func NewProbe(m *model.Model, t timeline.Timeline) Probe {
	t = t.Unmixed()
	if reason, unusable := decide.Unusable(t); unusable {
		return Probe{keystrokes: t.Len(), unusable: reason}
	}
	probe := Probe{Embedding: m.Embed(t), mode: decide.ModeOf(t), keystrokes: t.Len()}
	if probe.mode == decide.Touch {
		probe.presses = pressesOf(t)
	}
	return probe
}

// A reference is the owner's typing on one device, as one model sees it.
type reference struct {
	model.Embedding // made from the codes

	codes      codes
	mode       decide.Mode
	keystrokes int
	touches    *touch.Model // in Touch mode
}

func (d *Device) reference(m Model) reference {
	typing := d.AllTyping()
	c := codesOf(m.Embed(typing))
	r := reference{Embedding: c.embedding(), codes: c, mode: d.Mode, keystrokes: typing.Len()}
	if d.Mode == decide.Touch {
		r.touches = m.learnTouches(typing)
	}
	return r
}

func (r reference) judge(m Model, probe Probe) decide.Result {
	comparison := decide.Comparison{Similarity: r.Similarity(probe.Embedding), Profile: r.keystrokes, Probe: probe.keystrokes}
	if r.mode == decide.Touch && probe.mode == decide.Touch {
		return m.Calibration.JudgeTouch(r.touches.Judge(probe.presses).Score, comparison)
	}
	return m.Calibration.Judge(comparison, r.mode, probe.mode)
}

// A Template is a profile as one model sees it. It never changes, and is safe
// for concurrent use.
type Template struct {
	model      Model
	references []reference
}

// Template embeds each device that has enough typing to be judged against.
func (p *Profile) Template(m Model) Template {
	t := Template{model: m}
	for _, d := range p.Merged().Devices {
		if d.Keystrokes() >= decide.MinProfile {
			t.references = append(t.references, d.reference(m))
		}
	}
	return t
}

// TemplateOf returns the template of a new profile that has learnt only typing.
func TemplateOf(m *model.Model, typing timeline.Timeline) Template {
	return Of(typing).Template(Model{Model: m})
}

// Of returns a new profile that has learnt only typing.
func Of(typing timeline.Timeline) *Profile {
	typing = typing.Unmixed()
	if _, unusable := decide.Unusable(typing); unusable {
		return &Profile{}
	}
	d := &Device{Mode: decide.ModeOf(typing)}
	d.add(typing)
	p := &Profile{Devices: []*Device{d}}
	p.trim()
	return p
}

// Ready reports whether there is anything to judge against.
func (t Template) Ready() bool { return len(t.references) > 0 }

// Judge returns the verdict on typing.
func (t Template) Judge(typing timeline.Timeline) decide.Result {
	return t.JudgeProbe(NewProbe(t.model.Model, typing))
}

// JudgeProbe returns the verdict against the device that suits the probe best.
func (t Template) JudgeProbe(probe Probe) decide.Result {
	switch {
	case probe.unusable != "":
		return decide.Abstain(decide.Insufficient, probe.unusable, probe.keystrokes)
	case !t.Ready():
		return decide.Abstain(decide.Learning, decide.ThinProfile, probe.keystrokes)
	}
	best := decide.Abstain(decide.Uncertain, decide.NewInputMode, probe.keystrokes)
	compared := false
	for _, r := range t.references {
		if _, ok := r.mode.Common(probe.mode); !ok {
			continue
		}
		if result := r.judge(t.model, probe); !compared || better(result, best) {
			best, compared = result, true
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
