package table

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/tactus-auth/tactus/internal/lib/varint"
)

// maxPadding is how far a count may exceed what a page needs. Writers round a
// bit-packed run up, some to hundreds of values.
const maxPadding = 1024

var errCount = errors.New("a page has more or fewer values than its header says")

// checkValues checks that data decodes to n values, and returns it without any
// padding. parquet-go does not check: a few bytes of run lengths or deltas can
// make it allocate gigabytes.
func (c *parquetColumn) checkValues(encoding format.Encoding, data []byte, n int64) (_ []byte, err error) {
	rest := data
	switch encoding {
	case format.Plain, format.ByteStreamSplit:
		if c.kind == parquet.ByteArray {
			for ; n > 0 && err == nil; n-- {
				_, rest, err = cutCounted(rest)
			}
			return data[:len(data)-len(rest)], err
		}
		size := (n*c.bits() + 7) / 8
		if size > int64(len(data)) || encoding == format.ByteStreamSplit && size < int64(len(data)) {
			return nil, errCount
		}
		return data[:size], nil
	case format.RLE:
		if rest, _, err = cutCounted(data); err == nil && c.kind == parquet.Boolean {
			return data, checkRuns(rest, 1, n)
		}
	case format.DeltaBinaryPacked, format.DeltaLengthByteArray:
		_, err = skipDeltas(data, n)
		return data, err
	case format.DeltaByteArray: // The lengths of the prefixes, and then of the suffixes.
		if rest, err = c.skipLengths(data, n); err == nil {
			_, err = c.skipLengths(rest, n)
		}
		return data, err
	}
	return nil, fmt.Errorf("values of type %d are not in encoding %d", c.kind, encoding)
}

// bits returns the size of a value, if all have the same.
func (c *parquetColumn) bits() int64 {
	if c.kind == parquet.FixedLenByteArray {
		return 8 * int64(c.stored.Length())
	}
	return map[parquet.Kind]int64{parquet.Boolean: 1, parquet.Int32: 32, parquet.Float: 32, parquet.Int64: 64, parquet.Double: 64, parquet.Int96: 96}[c.kind]
}

// checkRuns checks that runs, each bit-packed or one value repeated, hold n values.
func checkRuns(data []byte, width int, n int64) error {
	r := varint.Reader{Rest: data}
	for len(r.Rest) > 0 {
		header := r.Number()
		count, size := header>>1, (width+7)/8
		if header&1 == 1 || count == 0 { // Packed values come in eights.
			count, size = 8*count, width*count
		}
		r.Take(size)
		n -= int64(count)
	}
	if r.Failed || n > 0 || n < -maxPadding {
		return errCount
	}
	return nil
}

// skipDeltas returns the data after n delta-encoded values.
func skipDeltas(data []byte, n int64) ([]byte, error) {
	r := varint.Reader{Rest: data}
	block, parts, total, _ := r.Number(), r.Number(), r.Number(), r.UpTo(math.MaxUint64)
	for left := total - 1; left > 0 && !r.Failed; {
		r.UpTo(math.MaxUint64) // The block's least delta.
		for _, width := range r.Take(parts) {
			if left > 0 {
				r.Take(block / parts * int(width) / 8)
				left -= block / parts
			}
		}
	}
	if r.Failed || int64(total) != n {
		return nil, errCount
	}
	return r.Rest, nil
}

// skipLengths is skipDeltas for lengths of text, which count towards the file's limit.
func (c *parquetColumn) skipLengths(data []byte, n int64) ([]byte, error) {
	rest, err := skipDeltas(data, n)
	if err != nil {
		return nil, err
	}
	lengths, err := parquet.DeltaBinaryPacked.DecodeInt32(nil, data)
	for i := 0; i < len(lengths) && err == nil; i++ {
		err = c.file.spend(int64(uint32(lengths[i])))
	}
	return rest, err
}

// cutCounted splits off bytes that follow their number.
func cutCounted(data []byte) (counted, rest []byte, err error) {
	if len(data) < 4 || uint64(binary.LittleEndian.Uint32(data)) > uint64(len(data)-4) {
		return nil, nil, io.ErrUnexpectedEOF
	}
	end := 4 + int(binary.LittleEndian.Uint32(data))
	return data[4:end], data[end:], nil
}
