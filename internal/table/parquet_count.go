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

// checkCounts compares the numbers of values in a page with its header's, and
// the header's with the row group's.
func (p *checkedPages) checkCounts(header *format.PageHeader, data []byte) (err error) {
	const leastBytes = 4 // that a value counts for
	const padding = 1024 // Writers round a bit-packed run up, some to hundreds of values.
	var levels []byte
	encoding, isDictionary := format.Plain, false
	switch v1, v2 := &header.DataPageHeader.V, &header.DataPageHeaderV2.V; header.Type {
	case format.DataPage:
		p.declared, encoding = int64(v1.NumValues), v1.Encoding
		if p.RepetitionType.V == format.Optional {
			if levels, data, err = cutCounted(data); err != nil || v1.DefinitionLevelEncoding != format.RLE {
				return errors.New("nulls are not run-length encoded")
			}
		}
	case format.DataPageV2:
		p.declared, encoding, data = int64(v2.NumValues), v2.Encoding, data[v2.RepetitionLevelsByteLength:]
		levels, data = data[:v2.DefinitionLevelsByteLength], data[v2.DefinitionLevelsByteLength:]
	default:
		p.declared, isDictionary = int64(header.DictionaryPageHeader.V.NumValues), true
	}
	if !isDictionary {
		p.rows -= p.declared
	}
	if p.declared < 0 || p.rows < 0 {
		return errors.New("pages claim more rows than their row group")
	}
	if err := p.file.spend(int64(max(p.width(), leastBytes)) * p.declared); err != nil {
		return err
	}
	rows, err := countRuns(levels, 1)
	if err == nil {
		p.values, err = p.count(encoding, data)
	}
	if err == nil && (max(rows, p.values) > p.declared+padding || isDictionary && p.values < p.declared) {
		err = fmt.Errorf("a page claims %d values and has %d", p.declared, max(rows, p.values))
	}
	return err
}

// count returns how many values data will decode to. A few bytes of run lengths
// or deltas can ask for gigabytes, and parquet-go does not compare that with
// the page's header.
func (p *checkedPages) count(encoding format.Encoding, data []byte) (n int64, err error) {
	switch t := p.Type.V; encoding {
	case format.Plain, format.ByteStreamSplit:
		if t != format.ByteArray {
			return 8 * int64(len(data)) / max(8*int64(p.width()), 1), nil
		}
		for ; len(data) > 0 && err == nil; n++ {
			_, data, err = cutCounted(data)
		}
		return n, err
	case format.PlainDictionary, format.RLEDictionary: //nolint:staticcheck // Older files use the deprecated name.
		if len(data) == 0 {
			return 0, nil
		}
		return countRuns(data[1:], int(data[0]))
	case format.RLE:
		if data, _, err = cutCounted(data); err != nil || t != format.Boolean {
			break
		}
		return countRuns(data, 1)
	case format.DeltaBinaryPacked, format.DeltaLengthByteArray:
		n, _, err = p.countDeltas(data)
		return n, err
	case format.DeltaByteArray: // The lengths of the prefixes, and then of the suffixes.
		if _, data, err = p.countLengths(data); err == nil {
			n, _, err = p.countLengths(data)
		}
		return n, err
	}
	return 0, fmt.Errorf("values of type %d are not in encoding %d", p.Type.V, encoding)
}

// countRuns counts values in runs, each either bit-packed or one value repeated.
func countRuns(data []byte, width int) (n int64, _ error) {
	r := varint.Reader{Rest: data}
	for len(r.Rest) > 0 {
		header := r.Number()
		count, size := header>>1, (width+7)/8
		if header&1 == 1 || count == 0 { // Packed values come in eights.
			count, size = 8*count, width*count
		}
		r.Take(size)
		n += int64(count)
	}
	if r.Failed {
		return 0, io.ErrUnexpectedEOF
	}
	return n, nil
}

// countDeltas counts delta-encoded values, and returns the data after them.
func (p *checkedPages) countDeltas(data []byte) (n int64, rest []byte, _ error) {
	r := varint.Reader{Rest: data}
	block, parts, n, _ := r.Number(), r.Number(), int64(r.UpTo(uint64(p.declared))), r.UpTo(math.MaxUint64)
	for left := int(n) - 1; left > 0 && !r.Failed; {
		r.UpTo(math.MaxUint64) // The block's least delta.
		for _, width := range r.Take(parts) {
			if left > 0 {
				r.Take(block / parts * int(width) / 8)
				left -= block / parts
			}
		}
	}
	if r.Failed {
		return 0, nil, errors.New("deltas are badly packed")
	}
	return n, r.Rest, nil
}

// countLengths is countDeltas for lengths of text, which count towards the
// file's limit.
func (p *checkedPages) countLengths(data []byte) (n int64, rest []byte, err error) {
	if n, rest, err = p.countDeltas(data); err != nil {
		return 0, nil, err
	}
	lengths, err := parquet.DeltaBinaryPacked.DecodeInt32(nil, data)
	for i := 0; i < len(lengths) && err == nil; i++ {
		err = p.file.spend(int64(uint32(lengths[i])))
	}
	return n, rest, err
}

// cutCounted splits off bytes that follow their number.
func cutCounted(data []byte) (counted, rest []byte, err error) {
	if len(data) < 4 || uint64(binary.LittleEndian.Uint32(data)) > uint64(len(data)-4) {
		return nil, nil, io.ErrUnexpectedEOF
	}
	end := 4 + int(binary.LittleEndian.Uint32(data))
	return data[4:end], data[end:], nil
}
