package profile

import (
	"bytes"
	"io"
	"slices"
	"sync"

	"github.com/klauspost/compress/flate"

	"github.com/tactus-auth/tactus/internal/lib/varint"
)

// The binary form of typing is varints, alternately intervals and holds. The
// first byte of each kind and its later bytes have four distributions, so apart
// from one another they take a quarter less room under a Huffman code.
const planes = 4

// nextPlane returns the plane of the byte that follows b.
func nextPlane(plane int, b byte) int {
	if b >= 0x80 {
		return plane | 1
	}
	return plane&2 ^ 2
}

// splitPlanes reuses the room in split.
func splitPlanes(split *[planes][]byte, data []byte) {
	for i := range split {
		split[i] = split[i][:0]
	}
	plane := 0
	for _, b := range data {
		split[plane], plane = append(split[plane], b), nextPlane(plane, b)
	}
}

// joinPlanes stops at the first plane to run out.
func joinPlanes(split [planes][]byte) []byte {
	data := make([]byte, 0, len(split[0])+len(split[1])+len(split[2])+len(split[3]))
	for plane := 0; len(split[plane]) > 0; {
		b := split[plane][0]
		data, split[plane], plane = append(data, b), split[plane][1:], nextPlane(plane, b)
	}
	return data
}

var (
	deflaters = sync.Pool{New: func() any {
		w, _ := flate.NewWriter(nil, flate.HuffmanOnly) // the level is valid
		return w
	}}
	inflaters = sync.Pool{New: func() any { return flate.NewReader(nil) }}
)

// A part holds one device after another, and a code that suits one channel wastes room on
// the next. So each block of this many bytes has its own.
const blockSize = 2048

// appendPacked adds the parts' lengths, and then the parts.
func appendPacked(data []byte, parts ...[]byte) []byte {
	for _, part := range parts {
		data = varint.AppendNumbers(data, len(part))
	}
	packed, w := bytes.NewBuffer(data), deflaters.Get().(*flate.Writer)
	defer deflaters.Put(w)
	w.Reset(packed)
	for _, part := range parts {
		for block := range slices.Chunk(part, blockSize) {
			_, _ = w.Write(block) // a buffer takes everything
			_ = w.Flush()
		}
	}
	return packed.Bytes()
}

// unpack reads n parts.
func unpack(data []byte, n int) (parts [][]byte, ok bool) {
	in, lengths, total := varint.Reader{Rest: data}, make([]int, n), 0
	for i := range lengths {
		lengths[i] = in.Number()
		total += lengths[i]
	}
	if in.Failed || total > 8*len(in.Rest) { // no code is shorter than a bit
		return nil, false
	}
	r, all := inflaters.Get().(io.Reader), make([]byte, total)
	defer inflaters.Put(r)
	_ = r.(flate.Resetter).Reset(bytes.NewReader(in.Rest), nil) // it never fails
	if _, err := io.ReadFull(r, all); err != nil {
		return nil, false
	}
	for _, length := range lengths {
		parts, all = append(parts, all[:length:length]), all[length:]
	}
	return parts, true
}
