package tactus

import (
	"cmp"

	"github.com/tactus-auth/tactus/internal/account/profile"
	"github.com/tactus-auth/tactus/internal/decide"
	"github.com/tactus-auth/tactus/internal/evidence/channels"
	"github.com/tactus-auth/tactus/internal/evidence/keystrokes"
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
	return Embedding{e.Person, e.Device}, nil
}

// Compare judges whether two pieces of typing are by one person on one device.
// The longer stands for the profile, and the result counts the other's keystrokes.
func (m *Model) Compare(a, b timeline.Timeline) (Result, error) {
	if a.Len() < b.Len() {
		a, b = b, a
	}
	all, err := channels.New(m.models)
	if err = cmp.Or(err, checkTyping(b), checkTyping(a)); err != nil {
		return Result{}, err
	}
	r := profile.TemplateOf(all, keystrokes.Split(a)).Judge(profile.Probes(all, keystrokes.Split(b)))
	if r.Verdict == decide.Learning && model.TooCoarse(a) {
		r = decide.Abstain(decide.Insufficient, decide.TimerTooCoarse)
		r.Keystrokes = b.Len()
	}
	return newResult("", r), nil
}
