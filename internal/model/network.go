package model

import (
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/tactus-auth/tactus/internal/lib/kernel"
	"github.com/tactus-auth/tactus/timeline"
)

// An Embedding places one timeline in three spaces, each as a unit vector.
type Embedding struct {
	Person []float32 // near for one typist, on any device
	Device []float32 // near for one device, whoever types
	Both   []float32 // near for one typist on one device
}

// Similarity returns the cosines between two embeddings of the same model.
func (e Embedding) Similarity(other Embedding) Similarity {
	return Similarity{
		Person: float64(kernel.Dot(e.Person, other.Person)),
		Device: float64(kernel.Dot(e.Device, other.Device)),
		Both:   float64(kernel.Dot(e.Both, other.Both)),
	}
}

// A Network is an architecture and its weights, prepared for inference. It is
// safe for concurrent use.
type Network struct {
	steps      []Step
	forwards   []forward
	blend      []Share // with weights that sum to one
	events     int     // in a piece, or zero
	workspaces sync.Pool
}

// workspace is the memory of one pass through a network.
type workspace struct {
	Extractor
	outputs       map[string][]float32
	joined, spare []float32
}

// NewNetwork checks that the weights fit the architecture, and prepares them.
func NewNetwork(a Architecture, weights Weights, precision kernel.Precision) (*Network, error) {
	steps, err := a.Plan(a.Person, a.Device)
	if err != nil {
		return nil, err
	}
	n := &Network{steps: steps, blend: slices.Clone(a.Blend), events: a.Events}
	if err := n.checkHeads(); err != nil {
		return nil, err
	}
	for _, step := range steps {
		for _, p := range step.Parameters() {
			if got := weights[p.Name].Shape; !slices.Equal(got, p.Shape) {
				return nil, fmt.Errorf("tensor %q has shape %v, but the architecture needs %v", p.Name, got, p.Shape)
			}
		}
	}
	for i := range steps {
		n.forwards = append(n.forwards, compile(steps[i:], weights, precision))
	}
	n.workspaces.New = func() any {
		w := &workspace{outputs: map[string][]float32{}}
		for _, step := range steps {
			w.outputs[step.Name] = make([]float32, step.Out.Size())
		}
		return w
	}
	return n, nil
}

func (n *Network) checkHeads() error {
	heads, total := []string{PersonHead, DeviceHead}, 0.0
	for _, share := range n.blend {
		if share.Weight <= 0 {
			return fmt.Errorf("head %q needs a positive weight in the blend", share.Head)
		}
		heads, total = append(heads, share.Head), total+share.Weight
	}
	if len(n.blend) == 0 || len(n.blend) > len(n.steps) || math.IsInf(total, 0) {
		return fmt.Errorf("cannot blend %d heads of total weight %g", len(n.blend), total)
	}
	for i := range n.blend {
		n.blend[i].Weight /= total
	}
	for _, name := range heads {
		if n.headWidth(name) == 0 {
			return fmt.Errorf("the architecture has no head named %q", name)
		}
	}
	return nil
}

// Dimensions returns the lengths of an embedding's vectors.
func (n *Network) Dimensions() (person, device, both int) {
	for _, share := range n.blend {
		both += n.headWidth(share.Head)
	}
	return n.headWidth(PersonHead), n.headWidth(DeviceHead), both
}

// headWidth returns zero if there is no such head.
func (n *Network) headWidth(name string) int {
	for _, s := range n.steps {
		if s.Name == name && s.Op == Head {
			return s.Units
		}
	}
	return 0
}

// Embed runs the nets on t. The result means little below
// [MinKeystrokes].
func (n *Network) Embed(t timeline.Timeline) Embedding {
	w := n.workspaces.Get().(*workspace)
	defer n.workspaces.Put(w)
	w.Load(t)
	if n.events == 0 {
		n.pass(w, w.Feature)
	} else {
		n.passPieces(w, t)
	}
	return n.embedding(w)
}

// passPieces leaves in each head its normalised mean over the pieces of t.
func (n *Network) passPieces(w *workspace, t timeline.Timeline) {
	sums := map[string][]float32{}
	for _, step := range n.steps {
		if step.Op == Head {
			sums[step.Name] = make([]float32, step.Units)
		}
	}
	for _, piece := range Pieces(t, n.events) {
		w.LoadPiece(piece)
		n.pass(w, w.Feature)
		for head, sum := range sums {
			for i, x := range w.outputs[head] {
				sum[i] += x
			}
		}
	}
	for head, sum := range sums {
		Normalize(sum)
		copy(w.outputs[head], sum)
	}
}

// Run runs the nets on features that are already worked out.
func (n *Network) Run(feature func(name string) []float32) Embedding {
	w := n.workspaces.Get().(*workspace)
	defer n.workspaces.Put(w)
	n.pass(w, feature)
	return n.embedding(w)
}

func (n *Network) pass(w *workspace, feature func(name string) []float32) {
	value := func(name string) []float32 {
		if output, ok := w.outputs[name]; ok {
			return output
		}
		return feature(name)
	}
	for i, step := range n.steps {
		src := value(step.Inputs[0])
		if len(step.Inputs) > 1 {
			w.joined = append(w.joined[:0], src...)
			for _, name := range step.Inputs[1:] {
				w.joined = append(w.joined, value(name)...)
			}
			src = w.joined
		}
		n.forwards[i](w.outputs[step.Name], src, &w.spare)
	}
}

func (n *Network) embedding(w *workspace) Embedding {
	w.joined = w.joined[:0]
	for _, share := range n.blend {
		start := len(w.joined)
		w.joined = append(w.joined, w.outputs[share.Head]...)
		scale(w.joined[start:], sqrt(float32(share.Weight)))
	}
	return Embedding{
		Person: slices.Clone(w.outputs[PersonHead]),
		Device: slices.Clone(w.outputs[DeviceHead]),
		Both:   slices.Clone(w.joined),
	}
}
