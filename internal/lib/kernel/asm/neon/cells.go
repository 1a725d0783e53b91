package main

// cells applies the gates' activations in one pass and combines them in another. In a
// single pass, the chain of work on each vector is too long to overlap the next.
func cells() {
	function("cellsNEON", "func(state, memory, sums, table []float32, x float32)", func() {
		const limit, constantTerm = 6.29, 34459425
		x, one, half, high, low := broadcast("x"), constant(1), constant(0.5), constant(limit), constant(-limit)
		series := func(terms ...float32) (coefficients []vector) {
			for _, term := range terms {
				coefficients = append(coefficients, constant(term/constantTerm))
			}
			return append(coefficients, one)
		}
		numerator, denominator := series(1, 990, 135135, 4729725), series(45, 13860, 945945, 16216200)
		tanh := func(v vector) {
			z := newVector()
			fmin(v, v, high)
			fmax(v, v, low)
			fmul(z, v, v)
			fmul(v, v, polynomial(z, numerator))
			fdiv(v, v, polynomial(z, denominator))
		}

		sums, table := base("sums"), base("table")
		each(length("sums"), lanes, func() {
			gate, weight, unit, sum := newVector(), newVector(), newVector(), newVector()
			loadNext(table, gate, weight, unit)
			load(sums, sum)
			fmla(gate, x, weight)
			fmla(gate, sum, unit)
			tanh(gate)
			storeNext(sums, gate)
		})

		state, memory, sums, cleared := base("state"), base("memory"), base("sums"), bits(0)
		each(length("state"), lanes, func() {
			input, forget, v, output, kept := newVector(), newVector(), newVector(), newVector(), newVector()
			load(sums, input, forget, v, output)
			storeNext(sums, cleared, cleared, cleared, cleared)
			load(memory, kept)
			fmla(v, v, input)
			fmla(kept, kept, forget)
			fadd(v, v, kept)
			fmul(v, v, half)
			storeNext(memory, v)
			tanh(v)
			fmla(v, v, output)
			fmul(v, v, half)
			storeNext(state, v)
		})
	})
}
