package kernel

import (
	"math"
	"slices"
)

const (
	// BankSize is the number of slots in a Bank.
	BankSize = 512
	// MaxQueries is the number of queries that one Scan can serve.
	MaxQueries = rowBlock

	// residualSteps divides one coarse step, so that an int8 spans it.
	residualSteps = 2 * math.MaxInt8
)

// A Bank stores vectors in two bytes a value. Scan reads only the first, as the
// columns of a matrix; Score adds the second, which holds what rounding lost.
//
// Set and Clear must not run at the same time as any other method.
type Bank struct {
	dim       int
	used      int        // slots from here on have never been set
	coarse    codeMatrix // an empty slot has a step of NaN, so its score exceeds no floor
	residuals []int8     // [slot][dim]
}

// NewBank returns an empty bank for vectors of dim values.
func NewBank(dim int) *Bank {
	b := &Bank{dim: dim, coarse: newCodeMatrix(dim, BankSize, widePanel()), residuals: make([]int8, BankSize*dim)}
	for slot := range BankSize {
		b.coarse.steps[slot] = float32(math.NaN())
	}
	return b
}

// Set stores v, and returns the distance between v and what Scan sees of it.
func (b *Bank) Set(slot int, v []float32) (loss float32) {
	need(v, 1, 0, b.dim)
	v = v[:b.dim]
	step := peak(v) / math.MaxInt8
	inverse := 1 / step
	column, stride := b.coarse.column(slot)
	residuals := b.residuals[slot*b.dim:][:b.dim]
	var total int32
	for i, x := range v {
		code := nearest(x * inverse)
		lost := x*inverse - float32(code)
		column[i>>2*stride+i&3], residuals[i] = byte(code), int8(nearest(lost*residualSteps))
		total += code
		loss += lost * lost
	}
	b.coarse.steps[slot], b.coarse.centre[slot] = step, float32(-zeroCode*total)
	b.used = max(b.used, slot+1)
	return step * sqrt(loss)
}

// Clear empties a slot and overwrites all that was stored in it.
func (b *Bank) Clear(slot int) {
	column, stride := b.coarse.column(slot)
	for word := range b.coarse.depth / 4 {
		clear(column[word*stride:][:4])
	}
	clear(b.residuals[slot*b.dim:][:b.dim])
	b.coarse.steps[slot], b.coarse.centre[slot] = float32(math.NaN()), 0
}

// Score returns the inner product of query and a slot's vector, which is known
// to sixteen bits.
func (b *Bank) Score(slot int, query []float32) float32 {
	s := borrow(b.dim, 0)
	defer s.release()
	v := s.floats[:b.dim]
	b.fineCodes(v, slot)
	return Dot(v, query) * b.coarse.steps[slot] / residualSteps
}

// Vector returns a slot's vector, to sixteen bits.
func (b *Bank) Vector(slot int) []float32 {
	v := make([]float32, b.dim)
	b.fineCodes(v, slot)
	for i := range v {
		v[i] *= b.coarse.steps[slot] / residualSteps
	}
	return v
}

func (b *Bank) fineCodes(dst []float32, slot int) {
	column, stride := b.coarse.column(slot)
	for i, residual := range b.residuals[slot*b.dim:][:b.dim] {
		dst[i] = float32(int32(int8(column[i>>2*stride+i&3]))*residualSteps + int32(residual))
	}
}

// Queries are vectors rounded to seven bits for a Scan.
type Queries struct {
	// Losses holds the distance between each query and what Scan sees of it.
	Losses []float32
	// Floors holds, for each query, the score that a slot must exceed to be
	// reported. It starts at minus infinity, and may be raised during a scan.
	Floors []float32

	steps []float32
	codes []byte
}

// NewQueries rounds at most MaxQueries vectors of dim values.
func NewQueries(dim int, vectors [][]float32) *Queries {
	n, depth := len(vectors), roundUp(dim, 4)
	q := &Queries{
		Losses: make([]float32, n),
		Floors: slices.Repeat([]float32{noFloor}, n),
		steps:  make([]float32, n),
		codes:  make([]byte, n*depth),
	}
	for r, v := range vectors {
		if len(v) != dim {
			panic("kernel: query has the wrong dimension")
		}
		step := peak(v) / (maxCode - zeroCode)
		var loss float32
		for i, x := range v {
			code := nearest(x / step)
			q.codes[r*depth+i] = byte(code+zeroCode) & maxCode
			lost := x - float32(code)*step
			loss += lost * lost
		}
		q.steps[r], q.Losses[r] = step, sqrt(loss)
	}
	return q
}

var unitSteps = slices.Repeat([]float32{1}, MaxQueries)

// Scan calls found for each query and filled slot whose coarse inner product
// exceeds the query's floor.
func (b *Bank) Scan(q *Queries, found func(query, slot int, score float32)) {
	const stride = BankSize + 16 // off a power of two, so that rows share no cache sets
	m, n := &b.coarse, len(q.steps)
	if len(q.codes) != n*m.depth {
		panic("kernel: queries do not match the bank")
	}
	s := borrow(n*stride, 0)
	defer s.release()
	columns := roundUp(b.used, m.width)
	m.multiply(s.floats, q.codes, m.centre[:columns], unitSteps[:n], stride, noFloor)
	for r, step := range q.steps {
		products := s.floats[r*stride:][:columns]
		for slot := 0; ; slot++ {
			slot += firstAbove(products[slot:], m.steps[slot:], q.Floors[r]/step)
			if slot == columns {
				break
			}
			found(r, slot, products[slot]*m.steps[slot]*step)
		}
	}
}
