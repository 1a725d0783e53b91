package main

func butterflies() {
	function("butterfliesNEON", "func(dstRe, dstIm, re, im, cos, sin []float32, span int)", func() {
		p := pass{cos: base("cos"), sin: base("sin"), half: length("cos"), span: integer("span")}
		p.dst, p.first = [2]register{base("dstRe"), base("dstIm")}, [2]register{base("re"), base("im")}
		p.second = beyond(p.first, p.half)
		branch(p.span, 1, func() { p.interleave("S4") }, func() {
			branch(p.span, 2, func() { p.interleave("D2") }, p.runs)
		})
	})
}

// A pass is the state of one pass of a transform. Its arrays hold a real part
// and an imaginary one.
type pass struct {
	dst, first, second   [2]register
	cos, sin, half, span register
}

// beyond returns the addresses that lie n values further on.
func beyond(from [2]register, n register) (to [2]register) {
	for part := range to {
		to[part] = newRegister()
		emit("ADD %v<<2, %v, %v", n, from[part], to[part])
	}
	return to
}

// next computes the next vector of butterflies.
func (p pass) next(cos, sin vector) (sums, rotated []vector) {
	sums, rotated = newVectors(2), newVectors(2)
	differences := newVectors(2)
	for part, difference := range differences {
		a, b := newVector(), newVector()
		loadNext(p.first[part], a)
		loadNext(p.second[part], b)
		fadd(sums[part], a, b)
		fsub(difference, a, b)
		fmul(rotated[part], difference, cos)
	}
	fmls(rotated[0], differences[1], sin)
	fmla(rotated[1], differences[0], sin)
	return sums, rotated
}

// interleave serves a span shorter than a vector: one element of the arrangement.
func (p pass) interleave(arrangement string) {
	zip1, zip2 := native("VZIP1", arrangement), native("VZIP2", arrangement)
	each(p.half, lanes, func() {
		cos, sin := newVector(), newVector()
		loadNext(p.cos, cos)
		loadNext(p.sin, sin)
		sums, rotated := p.next(cos, sin)
		for part, dst := range p.dst {
			low, high := newVector(), newVector()
			zip1(low, sums[part], rotated[part])
			zip2(high, sums[part], rotated[part])
			storeNext(dst, low, high)
		}
	})
}

// ofRun fills a vector with a table's next value, and moves on by a run.
func (p pass) ofRun(table register) vector {
	v := newVector()
	emit("VLD1R (%v), [V%d.S4]", table, v)
	emit("ADD %v<<2, %v, %v", p.span, table, table)
	return v
}

// runs serves a span of whole vectors.
func (p pass) runs() {
	each(p.half, p.span, func() {
		later, cos, sin := beyond(p.dst, p.span), p.ofRun(p.cos), p.ofRun(p.sin)
		each(copied(p.span), lanes, func() {
			sums, rotated := p.next(cos, sin)
			for part, dst := range p.dst {
				storeNext(dst, sums[part])
				storeNext(later[part], rotated[part])
			}
		})
		for part, dst := range p.dst {
			emit("MOVD %v, %v", later[part], dst)
		}
	})
}
