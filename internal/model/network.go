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
	operands      [][][]float32 // of each step: its output, and then its inputs, with nil for a feature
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
	n.steps, weights = prune(steps, weights)
	for _, step := range n.steps {
		n.forwards = append(n.forwards, compile(step, weights, precision))
	}
	n.workspaces.New = func() any {
		w := &workspace{outputs: map[string][]float32{}}
		for _, step := range n.steps {
			w.outputs[step.Name] = make([]float32, step.Out.Size())
			operands := [][]float32{w.outputs[step.Name]}
			for _, name := range step.Inputs {
				operands = append(operands, w.outputs[name])
			}
			w.operands = append(w.operands, operands)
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
		kernel.Normalize(sum)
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
	for i, operands := range w.operands {
		var src []float32
		w.joined = w.joined[:0]
		for j, input := range operands[1:] {
			if src = input; src == nil {
				src = feature(n.steps[i].Inputs[j])
			}
			if len(operands) > 2 {
				w.joined = append(w.joined, src...)
				src = w.joined
			}
		}
		n.forwards[i](operands[0], src, &w.spare)
	}
}

func (n *Network) embedding(w *workspace) Embedding {
	person, device := w.outputs[PersonHead], w.outputs[DeviceHead]
	w.joined = append(append(w.joined[:0], person...), device...)
	for _, share := range n.blend {
		start := len(w.joined)
		w.joined = append(w.joined, w.outputs[share.Head]...)
		scale(w.joined[start:], sqrt(float32(share.Weight)))
	}
	all, p, d := slices.Clone(w.joined), len(person), len(person)+len(device)
	return Embedding{Person: all[:p:p], Device: all[p:d:d], Both: all[d:]}
}
