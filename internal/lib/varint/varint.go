// Package varint reads and writes binary formats made of unsigned varints and
// length-prefixed bytes.
package varint

import (
	"encoding/binary"
	"math"
	"slices"
)

// A Reader gives only zeros and empty slices once it has failed, so its caller
// need check only at the end.
type Reader struct {
	Rest   []byte
	Failed bool
}

// Fail ends the reading.
func (r *Reader) Fail() { *r = Reader{Failed: true} }

// UpTo reads a number of at most limit.
func (r *Reader) UpTo(limit uint64) uint64 {
	v, n := binary.Uvarint(r.Rest)
	if n <= 0 || v > limit {
		r.Fail()
		return 0
	}
	r.Rest = r.Rest[n:]
	return v
}

// Number reads one that fits an int on any system.
func (r *Reader) Number() int { return int(r.UpTo(math.MaxInt32)) }

// Count reads the number of some items that follow, each at least a byte long.
func (r *Reader) Count() int { return int(r.UpTo(uint64(len(r.Rest)))) }

// Take reads n bytes.
func (r *Reader) Take(n int) (taken []byte) {
	if n > len(r.Rest) {
		r.Fail()
		return nil
	}
	taken, r.Rest = r.Rest[:n], r.Rest[n:]
	return taken
}

// Bytes reads a number, and then that many bytes.
func (r *Reader) Bytes() []byte { return r.Take(r.Number()) }

// AppendNumbers appends what [Reader.Number] reads.
func AppendNumbers(b []byte, numbers ...int) []byte {
	for _, n := range numbers {
		b = binary.AppendUvarint(b, uint64(n))
	}
	return b
}

// AppendBytes appends what [Reader.Bytes] reads.
func AppendBytes[T string | []byte](b []byte, fields ...T) []byte {
	for _, field := range fields {
		b = append(AppendNumbers(b, len(field)), field...)
	}
	return b
}

// AppendPart is [AppendBytes] for the bytes that write appends.
func AppendPart(b []byte, write func([]byte) []byte) []byte {
	start := len(b)
	b = write(b)
	var length [binary.MaxVarintLen64]byte
	return slices.Insert(b, start, AppendNumbers(length[:0], len(b)-start)...)
}
