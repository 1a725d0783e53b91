package train

import (
	"context"
	"fmt"
	"slices"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/tactus-auth/tactus/internal/model"
)

// A tripletMethod trains nets that read pieces, as the paper does: on two
// pieces from each subject, with the semi-hard triplet loss and plain Adam.
//
// A batch's activations need not fit in memory. One pass embeds it chunk by
// chunk, which gives the loss's gradient for each embedding, and a second pass
// takes those back through the net, again chunk by chunk.
type tripletMethod struct {
	run
	events    int
	pieces    [][]float64 // those of one subject lie side by side
	extractor model.Extractor

	chunk     int
	feature   string
	input     model.Tensor // a chunk's features
	output    model.Tensor // its embeddings, and later their gradients
	forward   *program
	backward  *differentiator
	gradients model.Weights // summed over the chunks
}

const upstreamInput = "/upstream"

func newTripletMethod(r run, events int) (m *tripletMethod, err error) {
	first, head := r.steps[0], r.steps[len(r.steps)-1]
	if len(r.steps) != 2 || first.Op != model.Conv && first.Op != model.LSTM || first.Dropout+head.Dropout > 0 || !slices.Equal(head.Inputs, []string{first.Name}) {
		return nil, fmt.Errorf("a net that reads pieces can be trained only as one %s or %s layer and a head, without dropout", model.Conv, model.LSTM)
	}
	// The limits keep the paper's two nets under 3 GB together.
	const mostRows, mostValues = 32, 1 << 19
	m = &tripletMethod{run: r, events: events, pieces: make([][]float64, 2*r.Pairs), feature: first.Inputs[0], gradients: r.state.weights.Clone()}
	m.chunk = min(max(mostValues/first.In.Size(), 1), mostRows)
	for len(m.pieces)%m.chunk != 0 {
		m.chunk--
	}
	m.input, m.output = model.NewTensor(m.chunk, first.In.Size()), model.NewTensor(m.chunk, head.Units)

	arguments := merge(r.state.weights, model.Weights{m.feature: m.input})
	m.forward, err = newProgram(r.Backend, arguments, model.Weights{head.Name: m.output}, func(n nodes) nodes {
		n.forward(r.steps)
		return n
	})
	if err != nil {
		return nil, err
	}
	m.backward, err = newDifferentiator(r.Backend, objective{
		r.steps, r.state.weights, model.Weights{m.feature: m.input, upstreamInput: m.output},
		func(n nodes) *graph.Node { return graph.ReduceAllSum(graph.Mul(n[head.Name], n[upstreamInput])) },
	})
	return m, err
}

func (m *tripletMethod) step(ctx context.Context, check bool) (float64, error) {
	const rate = 0.001
	m.draw()
	embeddings, err := m.embed(ctx)
	if err != nil {
		return 0, err
	}
	loss, upstream := tripletLoss(embeddings, semiHard(embeddings))
	if err = m.propagate(ctx, upstream); err == nil && check {
		err = m.backward.checkOnCPU()
	}
	if err == nil {
		m.state.update(adam{beta2: 0.999, epsilon: 1e-7}, m.gradients, nil, m.Rate*rate)
	}
	return loss, err
}

// draw picks the pieces for the next step.
func (m *tripletMethod) draw() {
	rng, keystrokes := stream(m.Seed, m.state.step, -1), (m.events+1)/2
	for i, subject := range rng.Perm(len(m.subjects))[:m.Pairs] {
		a, b := m.subjects[subject].crops(rng, lengths{keystrokes, keystrokes})
		m.pieces[2*i], m.pieces[2*i+1] = model.Pieces(a, m.events)[0], model.Pieces(b, m.events)[0]
	}
}

// eachChunk calls do once the input holds the features of the pieces from first on.
func (m *tripletMethod) eachChunk(ctx context.Context, do func(first int) error) error {
	for first := 0; first < len(m.pieces); first += m.chunk {
		if err := ctx.Err(); err != nil { // a step can take minutes
			return err
		}
		for i, piece := range m.pieces[first:][:m.chunk] {
			m.extractor.LoadPiece(piece)
			copy(m.input.Values[i*m.input.Shape[1]:], m.extractor.Feature(m.feature))
		}
		if err := do(first); err != nil {
			return err
		}
	}
	return nil
}

func (m *tripletMethod) embed(ctx context.Context) (embeddings [][]float32, err error) {
	err = m.eachChunk(ctx, func(int) error {
		err := m.forward.run()
		embeddings = slices.AppendSeq(embeddings, slices.Chunk(slices.Clone(m.output.Values), m.output.Shape[1]))
		return err
	})
	return embeddings, err
}

// propagate turns the gradient of each embedding into those of the weights.
func (m *tripletMethod) propagate(ctx context.Context, upstream [][]float32) error {
	for _, sum := range m.gradients {
		clear(sum.Values)
	}
	return m.eachChunk(ctx, func(first int) error {
		copy(m.output.Values, slices.Concat(upstream[first:][:m.chunk]...))
		_, err := m.backward.run()
		for name, sum := range m.gradients {
			for i, g := range m.backward.gradients[name].Values {
				sum.Values[i] += g
			}
		}
		return err
	})
}
