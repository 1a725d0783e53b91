package tactus

import (
	"cmp"

	"github.com/tactus-auth/tactus/internal/account/profile"
	"github.com/tactus-auth/tactus/internal/decide"
	"github.com/tactus-auth/tactus/internal/evidence"
	"github.com/tactus-auth/tactus/internal/evidence/channels"
	"github.com/tactus-auth/tactus/internal/model"
	"github.com/tactus-auth/tactus/timeline"
	"github.com/tactus-auth/tactus/touch"
)

// DefaultModel names the model that is built in.
const DefaultModel = model.DefaultName

// A Model turns typing into embeddings and verdicts. It is safe for concurrent use.
type Model struct {
	models channels.Models
}

// LoadModel returns [DefaultModel], or the model in the named file.
func LoadModel(name string) (*Model, error) {
	m, err := model.Load(name)
	if err != nil {
		return nil, err
	}
	return &Model{channels.Models{Nets: m}}, nil
}

// WithTouchPopulation returns a model that tells an owner's touches from those
// of a deployment's own population, in place of [touch.DefaultPopulation].
func (m *Model) WithTouchPopulation(population *touch.Population) *Model {
	return &Model{channels.Models{Nets: m.models.Nets, Touch: population}}
}

// An Embedding holds unit vectors. The dot product of two from the same model
// is high if they share a typist, or a device.
type Embedding struct {
	Person []float32 `json:"person"`
	Device []float32 `json:"device"`
	Both   []float32 `json:"both"` // for one typist on one device
}

// Embed returns the embedding of typing, or [ErrInvalid] if it has fewer than
// [MinKeystrokes].
func (m *Model) Embed(typing timeline.Timeline) (Embedding, error) {
	if err := checkTyping(typing); err != nil {
		return Embedding{}, err
	}
	if n := typing.Len(); n < MinKeystrokes {
		return Embedding{}, invalid("%d keystrokes are too few to embed; it takes %d", n, MinKeystrokes)
	}
	e := m.models.Nets.Embed(typing)
	return Embedding{e.Person, e.Device, e.Both}, nil
}

// Compare judges whether two pieces of typing are by one person on one device.
// The longer stands for the profile, and the result counts the other's keystrokes.
func (m *Model) Compare(a, b timeline.Timeline) (Result, error) {
	return m.CompareSamples(Sample{Typing: a}, Sample{Typing: b})
}

// CompareSamples is [Model.Compare] for input of any channels. In each kind of input,
// the sample that has more stands for the profile. Their accounts play no part. Only
// [Engine.CompareSamples] judges a pointer, since that takes a site's fit.
func (m *Model) CompareSamples(a, b Sample) (Result, error) {
	all, err := channels.New(m.models)
	if err != nil {
		return Result{}, err
	}
	return compare(all, a, b)
}

// CompareSamples is [Model.CompareSamples] with the fits of the engine's store.
func (e *Engine) CompareSamples(a, b Sample) (Result, error) {
	return compare(e.accounts.Channels, a, b)
}

// CheckSample is like [Sample.Check], and also checks the sample's other input.
func (m *Model) CheckSample(s Sample) error {
	all, err := channels.New(m.models)
	if err == nil {
		_, err = decodeEnrollment(all, s)
	}
	return err
}

func compare(all evidence.Channels, a, b Sample) (Result, error) {
	first, errA := decode(all, a)
	second, errB := decode(all, b)
	if err := cmp.Or(errA, errB); err != nil {
		return Result{}, err
	}
	enrolled, probe := evidence.Sample{}, evidence.Sample{}
	for _, c := range all {
		more, fewer, spec := first.Input, second.Input, c.Spec()
		if all.Count(more, spec.Unit) < all.Count(fewer, spec.Unit) {
			more, fewer = fewer, more
		}
		enrolled[spec.Name], probe[spec.Name] = more[spec.Name], fewer[spec.Name]
	}
	r := profile.TemplateOf(all, enrolled).Judge(profile.Probes(all, probe))
	if r.Verdict == decide.Learning && !all.Usable(enrolled) {
		r = decide.Abstain(decide.Insufficient, decide.TimerTooCoarse)
		r.Keystrokes = all.Count(probe, evidence.Keystrokes)
	}
	return newResult("", r), nil
}
