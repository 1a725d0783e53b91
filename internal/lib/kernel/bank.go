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
)

// Direction rounds a vector to a signed byte a value, and forgets its length.
func Direction(vector []float32) []byte {
	scale := math.MaxInt8 / float64(max(slices.Max(vector), -slices.Min(vector), math.SmallestNonzeroFloat32))
	codes := make([]byte, len(vector))
	for i, x := range vector {
		codes[i] = byte(int8(math.RoundToEven(float64(x) * scale)))
	}
	return codes
}

// Unit returns the unit vector that has a [Direction], or zeros if that is all zeros.
func Unit(direction []byte) []float32 {
	vector := make([]float32, len(direction))
	for i, code := range direction {
		vector[i] = float32(int8(code))
	}
	return Normalize(vector)
}

// A Bank stores unit vectors by their directions, as the columns of a matrix.
//
// Set and Clear must not run at the same time as any other method.
type Bank struct {
	dim     int
	used    int        // slots from here on have never been set
	columns codeMatrix // an empty slot has a step of NaN, so its score exceeds no floor
}

// NewBank returns an empty bank for vectors of dim values.
func NewBank(dim int) *Bank {
	b := &Bank{dim: dim, columns: newCodeMatrix(dim, BankSize, widePanel())}
	for slot := range BankSize {
		b.columns.steps[slot] = float32(math.NaN())
	}
	return b
}

// Set stores a [Direction]. One that is all zeros scores zero.
func (b *Bank) Set(slot int, direction []byte) {
	column, stride := b.columns.column(slot)
	var total, squares int32
	for i, code := range direction[:b.dim] {
		column[i>>2*stride+i&3] = code
		total, squares = total+int32(int8(code)), squares+int32(int8(code))*int32(int8(code))
	}
	b.columns.steps[slot], b.columns.centre[slot] = 1/sqrt(float32(max(squares, 1))), float32(-zeroCode*total)
	b.used = max(b.used, slot+1)
}

// Clear empties a slot and overwrites all that was stored in it.
func (b *Bank) Clear(slot int) {
	column, stride := b.columns.column(slot)
	for word := range b.columns.depth / 4 {
		clear(column[word*stride:][:4])
	}
	b.columns.steps[slot], b.columns.centre[slot] = float32(math.NaN()), 0
}

// Score returns the inner product of query and a slot's vector.
func (b *Bank) Score(slot int, query []float32) float32 {
	s := borrow(b.dim, 0)
	defer s.release()
	return Dot(b.Vector(slot, s.floats), query)
}

// Vector returns a slot's unit vector, in the start of room.
func (b *Bank) Vector(slot int, room []float32) []float32 {
	column, stride := b.columns.column(slot)
	for i := range b.dim {
		room[i] = float32(int8(column[i>>2*stride+i&3])) * b.columns.steps[slot]
	}
	return room[:b.dim]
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
		Floors: slices.Repeat([]float32{NoFloor}, n),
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

// Scan calls found for each query and filled slot whose inner product with the
// rounded query exceeds its floor.
func (b *Bank) Scan(q *Queries, found func(query, slot int, score float32)) {
	const stride = BankSize + 16 // off a power of two, so that rows share no cache sets
	m, n := &b.columns, len(q.steps)
	if len(q.codes) != n*m.depth {
		panic("kernel: queries do not match the bank")
	}
	s := borrow(n*stride, 0)
	defer s.release()
	columns := roundUp(b.used, m.width)
	m.multiply(s.floats, q.codes, m.centre[:columns], unitSteps[:n], stride, NoFloor)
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
