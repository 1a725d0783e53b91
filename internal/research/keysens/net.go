package keysens

import (
	"math"
	"math/rand/v2"

	"github.com/tactus-auth/tactus/internal/lib/kernel"
)

const hidden = 10

// A net has one hidden layer, and answers from -1 for a stranger to 1 for the
// owner. Its weights are a row of ten for each input, the ten biases, the ten
// weights of the output and its bias.
type net []float32

func randomNet(rng *rand.Rand, inputs int) net {
	n := make(net, (inputs+2)*hidden+1)
	for i := range n {
		n[i] = float32(rng.NormFloat64() / math.Sqrt(float64(inputs+hidden)))
	}
	return n
}

func (n net) row(i int) *[hidden]float32 { return (*[hidden]float32)(n[i*hidden:]) }

func (n net) forward(x []float32, activations *[hidden]float32) float32 {
	// Ten named sums stay in registers, where an array would not.
	b := n.row(len(x))
	s0, s1, s2, s3, s4, s5, s6, s7, s8, s9 := b[0], b[1], b[2], b[3], b[4], b[5], b[6], b[7], b[8], b[9]
	for i, v := range x {
		w := n.row(i)
		s0, s1, s2, s3, s4 = s0+v*w[0], s1+v*w[1], s2+v*w[2], s3+v*w[3], s4+v*w[4]
		s5, s6, s7, s8, s9 = s5+v*w[5], s6+v*w[6], s7+v*w[7], s8+v*w[8], s9+v*w[9]
	}
	*activations = [hidden]float32{s0, s1, s2, s3, s4, s5, s6, s7, s8, s9}
	sum := n[len(n)-1]
	for h, w := range n.row(len(x) + 1) {
		activations[h] = sigmoid(activations[h])
		sum += w * activations[h]
	}
	return sigmoid(sum)
}

// sigmoid has the shape of tanh at a fraction of its cost.
func sigmoid(x float32) float32 { return x / float32(math.Sqrt(float64(1+x*x))) }

// slope is the derivative of sigmoid where its value is y.
func slope(y float32) float32 {
	rest := max(1-y*y, 0)
	return rest * float32(math.Sqrt(float64(rest)))
}

// A batch is the owner's examples and then strangers', with room for a gradient.
type batch struct {
	inputs, owners, size int
	rows                 []float32
	columns              []float32 // the same by input, and then a column of ones
	deltas               []float32 // by hidden unit
}

func newBatch(rows []float32, owners, strangers int) *batch {
	b := &batch{owners: owners, size: owners + strangers, rows: rows}
	b.inputs = len(rows) / b.size
	b.columns, b.deltas = make([]float32, len(rows)+b.size), make([]float32, hidden*b.size)
	for e := range b.size {
		for i, x := range b.example(e) {
			b.columns[i*b.size+e] = x
		}
		b.columns[len(rows)+e] = 1
	}
	return b
}

func (b *batch) example(e int) []float32 { return b.rows[e*b.inputs:][:b.inputs] }

// target returns an example's right answer, and a weight that balances the classes.
func (b *batch) target(e int) (answer, weight float32) {
	if e < b.owners {
		return 1, 0.5 / float32(b.owners)
	}
	return -1, 0.5 / float32(b.size-b.owners)
}

// loss returns the mean squared error, and sets its gradient unless that is nil.
func (n net) loss(b *batch, gradient net) (loss float32) {
	clear(gradient)
	var activations [hidden]float32
	for e := range b.size {
		y := n.forward(b.example(e), &activations)
		answer, weight := b.target(e)
		loss += weight * (y - answer) * (y - answer)
		if gradient == nil {
			continue
		}
		delta, out := 2*weight*(y-answer)*slope(y), gradient.row(b.inputs+1)
		gradient[len(n)-1] += delta
		for h, w := range n.row(b.inputs + 1) {
			out[h] += delta * activations[h]
			b.deltas[h*b.size+e] = delta * w * slope(activations[h])
		}
	}
	for i := 0; gradient != nil && i <= b.inputs; i++ {
		for h := range hidden {
			gradient[i*hidden+h] = kernel.Dot(b.columns[i*b.size:][:b.size], b.deltas[h*b.size:][:b.size])
		}
	}
	return loss
}

func (n net) balancedError(b *batch) (wrong float64) {
	var activations [hidden]float32
	for e := range b.size {
		if answer, weight := b.target(e); answer*n.forward(b.example(e), &activations) <= 0 {
			wrong += float64(weight)
		}
	}
	return wrong
}

// train leaves n at the weights that did best on check, stopping once several
// steps in a row have done worse.
func (n net) train(train, check *batch) {
	const steps, patience = 200, 6
	least, worse := n.loss(check, nil), 0
	for weights := range descend(n, steps, func(w, gradient []float32) float32 { return net(w).loss(train, gradient) }) {
		if loss := net(weights).loss(check, nil); loss < least {
			least, worse = loss, 0
			copy(n, weights)
		} else if worse++; worse == patience {
			return
		}
	}
}
