package table

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/format"

	"github.com/tactus-auth/tactus/internal/lib/varint"
)

// maxPadding is how far a count may exceed what a page needs. Writers round a
// bit-packed run up, some to hundreds of values.
const maxPadding = 1024

// checkCounts compares the number of values in a page with its header's, and
// the header's with the row group's. It returns the page as the library needs it.
func (p *checkedPages) checkCounts(header *format.PageHeader, page []byte) (_ []byte, err error) {
	const leastBytes = 4 // that a value counts for
	v1, v2, dictionary := &header.DataPageHeader.V, &header.DataPageHeaderV2.V, &header.DictionaryPageHeader.V
	hasNulls, data := p.RepetitionType.V == format.Optional, page
	var levels []byte
	n, encoding := int64(v1.NumValues), &v1.Encoding
	switch header.Type {
	case format.DictionaryPage:
		dictionary.Encoding = format.Plain
		n, encoding, hasNulls = int64(dictionary.NumValues), &dictionary.Encoding, false
	case format.DataPageV2:
		n, encoding, data = int64(v2.NumValues), &v2.Encoding, data[v2.RepetitionLevelsByteLength:]
		levels, data = data[:v2.DefinitionLevelsByteLength], data[v2.DefinitionLevelsByteLength:]
	default:
		if hasNulls {
			if levels, data, err = cutCounted(data); err != nil || v1.DefinitionLevelEncoding != format.RLE {
				return nil, errors.New("nulls are not run-length encoded")
			}
		}
	}
	if header.Type != format.DictionaryPage {
		p.rows -= n
	}
	if n < 0 || p.rows < 0 {
		return nil, errors.New("pages claim more rows than their row group")
	}
	err = p.file.spend(int64(max(p.width(), leastBytes)) * n)
	if err == nil && hasNulls {
		n, err = p.countPresent(levels, n)
	}
	if err != nil {
		return nil, err
	}
	if v2.NumNulls = v2.NumValues - int32(n); n == 0 {
		*encoding = format.Plain
	}
	values, err := p.checkValues(*encoding, data, n)
	return append(page[:len(page)-len(data)], values...), err
}

// countPresent returns how many of a page's rows are not null.
func (p *checkedPages) countPresent(levels []byte, rows int64) (_ int64, err error) {
	if err := checkRuns(levels, 1, rows); err != nil {
		return 0, err
	}
	if p.levels, err = (&rle.Encoding{BitWidth: 1}).DecodeLevels(p.levels, levels); err != nil {
		return 0, err
	}
	return int64(bytes.Count(p.levels[:rows], []byte{1})), nil
}

var errCount = errors.New("a page has more or fewer values than its header says")

// checkValues checks that data decodes to n values. parquet-go does not: a few
// bytes of run lengths or deltas can make it allocate gigabytes, and it makes up
// missing values. The data is returned with the padding that the library expects.
func (p *checkedPages) checkValues(encoding format.Encoding, data []byte, n int64) (_ []byte, err error) {
	rest := data
	switch encoding {
	case format.Plain, format.ByteStreamSplit:
		if p.Type.V == format.ByteArray {
			for ; n > 0 && err == nil; n-- {
				_, rest, err = cutCounted(rest)
			}
			return data[:len(data)-len(rest)], err
		}
		size := (n*max(8*int64(p.width()), 1) + 7) / 8
		if size > int64(len(data)) || encoding == format.ByteStreamSplit && size < int64(len(data)) {
			return nil, errCount
		}
		return data[:size], nil
	case format.PlainDictionary, format.RLEDictionary: //nolint:staticcheck // Older files use the deprecated name.
		data = append(data, make([]byte, 32)...) // fastparquet cuts the last eight indexes short.
		return data, checkRuns(data[1:], int(data[0]), n)
	case format.RLE:
		if rest, _, err = cutCounted(data); err == nil && p.Type.V == format.Boolean {
			return data, checkRuns(rest, 1, n)
		}
	case format.DeltaBinaryPacked, format.DeltaLengthByteArray:
		_, err = skipDeltas(data, n)
		return data, err
	case format.DeltaByteArray: // The lengths of the prefixes, and then of the suffixes.
		if rest, err = p.skipLengths(data, n); err == nil {
			_, err = p.skipLengths(rest, n)
		}
		return data, err
	}
	return nil, fmt.Errorf("values of type %d are not in encoding %d", p.Type.V, encoding)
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
func (p *checkedPages) skipLengths(data []byte, n int64) ([]byte, error) {
	rest, err := skipDeltas(data, n)
	if err != nil {
		return nil, err
	}
	lengths, err := parquet.DeltaBinaryPacked.DecodeInt32(nil, data)
	for i := 0; i < len(lengths) && err == nil; i++ {
		err = p.file.spend(int64(uint32(lengths[i])))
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
