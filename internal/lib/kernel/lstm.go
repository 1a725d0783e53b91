package kernel

// An LSTM is a layer of long short-term memory cells that reads one value a step.
//
// It pads the cells to whole vectors, and keeps the four gates of each vector
// of cells side by side.
type LSTM struct {
	units, padded int

	// table holds, for each vector of gates, their biases, their weights of the
	// input, and the value of one unit of their product with the state. All three
	// are halved for a logistic gate, which is (1 + tanh(z/2)) / 2.
	table []float32

	floats *Dense     // the weights of the state, for Float32
	codes  codeMatrix // or for Int8
}

// NewLSTM copies weights, given as [1+units][4·units], and bias into a layer.
// The gates are in the order input, forget, cell, output.
func NewLSTM(weights, bias []float32, p Precision) *LSTM {
	n := len(bias) / 4
	if n == 0 || len(bias) != 4*n || len(weights) != (1+n)*4*n {
		panic("kernel: weights do not match bias")
	}
	l := &LSTM{units: n, padded: roundUp(n, vectorPanel())}
	gates := 4 * l.padded
	place := func(j int) int { return j%n/lanes()*4*lanes() + j/n*lanes() + j%n%lanes() }

	ofState := make([]float32, n*gates)
	for i, w := range weights[4*n:] {
		ofState[i/(4*n)*gates+place(i%(4*n))] = w
	}
	if p == Int8 {
		l.codes = signedMatrix(ofState, n, gates)
	} else {
		l.floats = NewDense(ofState, make([]float32, gates), false, Float32)
	}

	l.table = make([]float32, 3*gates)
	for j := range bias {
		at, gain, unit := place(j), [...]float32{0.5, 0.5, 1, 0.5}[j/n], float32(1)
		if p == Int8 {
			unit = l.codes.steps[at] * halvesUnit / maxSplit
		}
		entry := l.table[3*at-2*(at%lanes()):]
		entry[0], entry[lanes()], entry[2*lanes()] = gain*bias[j], gain*weights[j], gain*unit
	}
	return l
}

// Apply runs the cells over src, and writes their last state to dst.
func (l *LSTM) Apply(dst, src []float32) {
	n := l.padded
	s := borrow(6*n, 2*l.codes.depth)
	defer s.release()
	clear(s.floats[:6*n])
	state, memory, sums := s.floats[:n], s.floats[n:2*n], s.floats[2*n:6*n]
	for _, x := range src {
		if l.floats != nil {
			l.floats.Sum(sums, state, 1, 0)
		} else {
			halves(s.codes, s.codes[l.codes.depth:], state[:l.units], maxSplit) // the state lies within ±1
			l.codes.addHalves(sums, s.codes)
		}
		cells(state, memory, sums, l.table, x)
	}
	copy(dst[:l.units:len(dst)], state)
}

// cellsGo takes one step, given the input x and the gates' products with the
// state, which it then clears.
func cellsGo(state, memory, sums, table []float32, x float32) {
	for j, sum := range sums {
		sums[j] = tanh(table[3*j] + x*table[3*j+1] + sum*table[3*j+2])
	}
	for j := range state {
		input, forget, candidate, output := (1+sums[4*j])/2, (1+sums[4*j+1])/2, sums[4*j+2], (1+sums[4*j+3])/2
		memory[j] = forget*memory[j] + input*candidate
		state[j] = output * tanh(memory[j])
	}
	clear(sums)
}

// tanh cuts off Lambert's continued fraction at its ninth term. The error is under 1e-5.
func tanh(v float32) float32 {
	const limit = 6.29 // just before the fraction passes one
	v = min(max(v, -limit), limit)
	z := v * v
	return v * ((((z+990)*z+135135)*z+4729725)*z + 34459425) / ((((45*z+13860)*z+945945)*z+16216200)*z + 34459425)
}
