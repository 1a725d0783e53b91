package table

import (
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"

	"github.com/parquet-go/parquet-go/format"
)

func (l leaf) isOptional() bool { return l.RepetitionType.V == format.Optional }

// width returns the bytes in a value, or zero if they vary or are less than one.
func (l leaf) width() int {
	switch l.Type.V {
	case format.Int32, format.Float:
		return 4
	case format.Int64, format.Double:
		return 8
	case format.Int96:
		return 12
	case format.FixedLenByteArray:
		return max(int(l.TypeLength.V), 0)
	}
	return 0
}

// isBytes reports whether values are strings of bytes, and not single words.
func (l leaf) isBytes() bool {
	return l.Type.V == format.ByteArray || l.Type.V == format.FixedLenByteArray || l.Type.V == format.Int96
}

func (l leaf) isNumber() bool {
	_, isDecimal := l.decimals()
	return l.Type.V != format.Boolean && (!l.isBytes() || isDecimal)
}

// decode sets dst to the n values in data, as text or as numbers.
func (c *pageCursor) decode(dst *column, data []byte, encoding format.Encoding, n int) (err error) {
	*dst = column{dst.text[:0], dst.numbers[:0]}
	if n == 0 {
		return nil
	}
	if encoding == format.ByteStreamSplit && c.width() > 0 {
		data, encoding = joinStreams(data, c.width()), format.Plain
	}
	if c.isBytes() {
		dst.text, err = c.decodeBytes(dst.text, data, encoding, n)
	} else {
		c.words, err = c.decodeWords(data, encoding, n)
	}
	if err == nil {
		c.convert(dst)
	}
	return err
}

func (l leaf) errEncoding(encoding format.Encoding) error {
	return fmt.Errorf("values of type %d cannot have encoding %d", l.Type.V, encoding)
}

// decodeWords returns the bits of integers, floats and booleans.
func (c *pageCursor) decodeWords(data []byte, encoding format.Encoding, n int) ([]int64, error) {
	switch t := c.Type.V; {
	case encoding == format.DeltaBinaryPacked && (t == format.Int32 || t == format.Int64):
		words, _, err := decodeDeltas(c.words, data, n)
		return words, err
	case encoding == format.RLE && t == format.Boolean:
		runs, _, err := cutCounted(data)
		if err != nil {
			return nil, err
		}
		return decodeRuns(c.words, runs, 1, n)
	case encoding == format.Plain && (t == format.Boolean || c.width() > 0):
		words := resized(c.words, n)
		return words, unpack(words, data, max(8*c.width(), 1))
	}
	return nil, c.errEncoding(encoding)
}

func (c *pageCursor) decodeBytes(cells [][]byte, data []byte, encoding format.Encoding, n int) (_ [][]byte, err error) {
	switch width := c.width(); {
	case encoding == format.Plain && c.Type.V == format.ByteArray:
		cells = resized(cells, n)
		for i := 0; i < n && err == nil; i++ {
			cells[i], data, err = cutCounted(data)
		}
		return cells, err
	case encoding == format.Plain && width > 0:
		if len(data)/width < n {
			return nil, io.ErrUnexpectedEOF
		}
		return slices.AppendSeq(cells, slices.Chunk(data[:n*width], width)), nil
	case encoding == format.DeltaLengthByteArray:
		return c.cutByLengths(cells, data, n)
	case encoding == format.DeltaByteArray:
		return c.joinPrefixes(cells, data, n)
	}
	return nil, c.errEncoding(encoding)
}

// cutByLengths decodes n strings that follow the list of their lengths.
func (c *pageCursor) cutByLengths(cells [][]byte, data []byte, n int) (_ [][]byte, err error) {
	if c.words, data, err = decodeDeltas(c.words, data, n); err != nil {
		return nil, err
	}
	cells = resized(cells, n)
	for i, word := range c.words {
		length := uint(uint32(word))
		if length > uint(len(data)) {
			return nil, io.ErrUnexpectedEOF
		}
		cells[i], data = data[:length], data[length:]
	}
	return cells, nil
}

// joinPrefixes decodes n strings that each start with part of the one before.
func (c *pageCursor) joinPrefixes(cells [][]byte, data []byte, n int) ([][]byte, error) {
	prefixes, data, err := decodeDeltas(nil, data, n)
	if err != nil {
		return nil, err
	}
	if cells, err = c.cutByLengths(cells, data, n); err != nil {
		return nil, err
	}
	var last []byte
	for i, word := range prefixes {
		shared := uint(uint32(word))
		if shared > uint(len(last)) {
			return nil, errors.New("a prefix is longer than its string")
		}
		if err := c.pages.file.spend(int64(shared)); err != nil {
			return nil, err
		}
		last = append(last[:shared:shared], cells[i]...)
		cells[i] = last
	}
	return cells, nil
}

// convert turns c.words, or the bytes in dst, into what the column is read as.
func (c *pageCursor) convert(dst *column) {
	digits, isDecimal := c.decimals()
	switch t := c.Type.V; {
	case t == format.Boolean:
		dst.text = appendTexts(dst.text, c.words, func(text []byte, w int64) []byte { return strconv.AppendBool(text, w != 0) })
	case t == format.Int64 && c.isUnsigned() && !c.asNumber: // A float would merge long IDs.
		dst.text = appendTexts(dst.text, c.words, func(text []byte, w int64) []byte { return strconv.AppendUint(text, uint64(w), 10) })
	case t == format.Int64 && !isDecimal && !c.asNumber:
		dst.text = appendTexts(dst.text, c.words, func(text []byte, w int64) []byte { return strconv.AppendInt(text, w, 10) })
	case c.isNumber():
		numbers := c.appendNumbers(dst.numbers, dst.text)
		for i := 0; isDecimal && i < len(numbers); i++ {
			numbers[i] /= math.Pow10(digits)
		}
		if *dst = (column{dst.text[:0], numbers}); !c.asNumber {
			*dst = column{appendTexts(dst.text, numbers, appendNumber), numbers[:0]}
		}
	case t != format.ByteArray:
		dst.text = appendTexts(dst.text[:0], dst.text, hex.AppendEncode)
	}
}

func (c *pageCursor) appendNumbers(numbers []float64, cells [][]byte) []float64 {
	switch t := c.Type.V; {
	case t == format.Int32 && c.isUnsigned():
		return appendEach(numbers, c.words, func(w int64) float64 { return float64(uint32(w)) })
	case t == format.Int32:
		return appendEach(numbers, c.words, func(w int64) float64 { return float64(int32(w)) })
	case t == format.Int64 && c.isUnsigned():
		return appendEach(numbers, c.words, func(w int64) float64 { return float64(uint64(w)) })
	case t == format.Int64:
		return appendEach(numbers, c.words, func(w int64) float64 { return float64(w) })
	case t == format.Float:
		return appendEach(numbers, c.words, func(w int64) float64 { return float64(math.Float32frombits(uint32(w))) })
	case t == format.Double:
		return appendEach(numbers, c.words, func(w int64) float64 { return math.Float64frombits(uint64(w)) })
	}
	return appendEach(numbers, cells, func(digits []byte) (number float64) { // Big-endian two's complement.
		for i, digit := range digits {
			if number = 256*number + float64(digit); i == 0 {
				number = float64(int8(digit))
			}
		}
		return number
	})
}

func appendEach[From, To any](dst []To, values []From, convert func(From) To) []To {
	dst = slices.Grow(dst, len(values))
	for _, v := range values {
		dst = append(dst, convert(v))
	}
	return dst
}

// appendTexts appends a cell for each value.
func appendTexts[T any](cells [][]byte, values []T, appendText func([]byte, T) []byte) [][]byte {
	var text []byte
	return appendEach(cells, values, func(v T) []byte {
		start := len(text)
		text = appendText(text, v)
		return text[start:]
	})
}

// cutCounted splits off bytes that follow their number.
func cutCounted(data []byte) (counted, rest []byte, err error) {
	if len(data) < 4 || uint64(binary.LittleEndian.Uint32(data)) > uint64(len(data)-4) {
		return nil, nil, io.ErrUnexpectedEOF
	}
	end := 4 + int(binary.LittleEndian.Uint32(data))
	return data[4:end], data[end:], nil
}
