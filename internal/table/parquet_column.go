package table

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"math"
	"slices"
	"strconv"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding"
	"github.com/parquet-go/parquet-go/format"
)

// A parquetColumn gives the rows of one column.
type parquetColumn struct {
	*parquet.Column
	stored     parquet.Type
	kind       parquet.Kind
	paddedText bool
	decimal    *format.DecimalType // Nil for any other type.
	unsigned   bool
	msPerUnit  float64 // Zero unless it holds timestamps.
	asNumber   bool

	file    *parquetFile
	group   int // The next row group to read.
	codec   format.CompressionCodec
	packed  []byte // The current group's later pages.
	unread  int64  // The rows in them.
	buffers pageBuffers

	entries column  // Of the dictionary.
	indexes []int32 // Into entries, if the page uses the dictionary.
	values  column  // Of the page, if it does not. Nulls have neither an index nor a value.
	levels  []byte  // For each row left, 1 unless it is null. Nil if the page has no nulls.
	left    int     // Rows of the page not yet taken.
	taken   int     // Rows taken that were not null.
}

func newParquetColumn(file *parquetFile, leaf *parquet.Column, element *format.SchemaElement) *parquetColumn {
	c := &parquetColumn{Column: leaf, stored: leaf.Type(), kind: leaf.Type().Kind(), file: file}
	if c.kind == parquet.ByteArray && element.Type.V == format.FixedLenByteArray { // as fastparquet writes it
		c.stored, c.kind, c.paddedText = parquet.FixedLenByteArrayType(int(element.TypeLength.V)), parquet.FixedLenByteArray, true
	}
	if c.kind == parquet.Int96 {
		c.msPerUnit = 1
	}
	if logical := leaf.Type().LogicalType(); logical != nil {
		switch t := logical.Value.(type) {
		case *format.DecimalType:
			c.decimal = t
		case *format.IntType:
			c.unsigned = !t.IsSigned
		case *format.TimestampType:
			c.msPerUnit = map[string]float64{"MILLIS": 1, "MICROS": 1e-3, "NANOS": 1e-6}[t.Unit.String()]
		}
	}
	return c
}

func (c *parquetColumn) isBytes() bool {
	return c.kind == parquet.ByteArray || c.kind == parquet.FixedLenByteArray
}

// load moves on to a page with rows left.
func (c *parquetColumn) load() (err error) {
	for err == nil && c.left == 0 {
		if c.unread == 0 {
			err = c.nextGroup()
		} else {
			err = c.nextPage()
		}
	}
	return err
}

// take moves the next n rows of the page into dst.
func (c *parquetColumn) take(dst *column, n int) {
	from := c.values
	if c.indexes != nil {
		from = c.entries
	}
	if c.asNumber {
		dst.numbers = gather(c, resized(dst.numbers, n), from.numbers, math.NaN())
	} else {
		dst.text = gather(c, resized(dst.text, n), from.text, nil)
	}
	c.left, c.levels = c.left-n, c.levels[min(n, len(c.levels)):]
}

func gather[T any](c *parquetColumn, dst, values []T, null T) []T {
	n := len(dst)
	if c.levels != nil {
		n = bytes.Count(c.levels[:n], []byte{1})
	}
	// Clipping makes too few values a panic, where a buffer's old content would be read.
	if c.indexes == nil {
		copy(dst, slices.Clip(values)[c.taken:][:n])
	} else {
		for i, index := range slices.Clip(c.indexes)[c.taken:][:n] {
			dst[i] = values[index]
		}
	}
	c.taken += n
	for row := len(dst) - 1; row >= n; row-- { // Spread the values out, to make way for the nulls.
		if c.levels[row] == 1 {
			n--
			dst[row] = dst[n]
		} else {
			dst[row] = null
		}
	}
	return dst
}

// convert sets dst to the n values of a page, as text or as numbers.
func (c *parquetColumn) convert(dst *column, data encoding.Values, n int) {
	text, numbers := dst.text[:0], dst.numbers[:0]
	raw, offsets := data.Data()
	isDecimal := c.decimal != nil
	switch t := c.kind; {
	case t == parquet.Boolean:
		for i := range n {
			text = append(text, strconv.AppendBool(nil, raw[i/8]>>(i%8)&1 == 1))
		}
	case t == parquet.Int64 && c.unsigned && !c.asNumber: // A float would merge long IDs.
		text = appendTexts(text, data.Int64(), func(text []byte, v int64) []byte { return strconv.AppendUint(text, uint64(v), 10) })
	case t == parquet.Int64 && !isDecimal && !c.asNumber:
		text = appendTexts(text, data.Int64(), func(text []byte, v int64) []byte { return strconv.AppendInt(text, v, 10) })
	case t == parquet.Int32 && c.unsigned:
		numbers = toFloats(numbers, data.Uint32())
	case t == parquet.Int32:
		numbers = toFloats(numbers, data.Int32())
	case t == parquet.Int64 && c.unsigned:
		numbers = toFloats(numbers, data.Uint64())
	case t == parquet.Int64:
		numbers = toFloats(numbers, data.Int64())
	case t == parquet.Float:
		numbers = toFloats(numbers, data.Float())
	case t == parquet.Double:
		numbers = append(numbers, data.Double()...)
	case t == parquet.Int96: // Spark's timestamp: nanoseconds of the day, and then the Julian day.
		const julian1970, msPerDay = 2_440_588, 86_400_000
		for v := range slices.Chunk(raw, 12) {
			days := float64(binary.LittleEndian.Uint32(v[8:])) - julian1970
			numbers = append(numbers, days*msPerDay+float64(int64(binary.LittleEndian.Uint64(v))/1e3)/1e3)
		}
	case t == parquet.ByteArray:
		text = resized(text, n)
		for i := range text {
			text[i] = raw[offsets[i]:offsets[i+1]]
		}
	default:
		text = slices.AppendSeq(slices.Grow(text, n), slices.Chunk(raw, len(raw)/n))
	}
	if c.isBytes() && isDecimal {
		text, numbers = text[:0], appendBigEndian(numbers, text)
	} else if c.isBytes() && c.kind != parquet.ByteArray {
		text = appendTexts(text[:0], text, c.appendFixed)
	}
	for i := 0; isDecimal && i < len(numbers); i++ {
		numbers[i] /= math.Pow10(int(c.decimal.Scale))
	}
	if !c.asNumber {
		text = appendTexts(text, numbers, appendNumber)
	}
	*dst = column{text, numbers}
}

func toFloats[T int32 | uint32 | int64 | uint64 | float32](numbers []float64, values []T) []float64 {
	numbers = resized(numbers, len(values))
	for i, v := range values {
		numbers[i] = float64(v)
	}
	return numbers
}

// appendFixed appends a value of fixed length: text, or else bytes such as a UUID's.
func (c *parquetColumn) appendFixed(text, value []byte) []byte {
	if c.paddedText {
		return append(text, bytes.TrimRight(value, "\x00")...)
	}
	return hex.AppendEncode(text, value)
}

// appendBigEndian appends integers of any length, written in two's complement.
func appendBigEndian(numbers []float64, cells [][]byte) []float64 {
	for _, cell := range cells {
		number := 0.0
		for i, digit := range cell {
			if number = 256*number + float64(digit); i == 0 {
				number = float64(int8(digit))
			}
		}
		numbers = append(numbers, number)
	}
	return numbers
}

// appendTexts appends a cell for each value.
func appendTexts[T any](cells [][]byte, values []T, appendText func([]byte, T) []byte) [][]byte {
	var text []byte
	cells = slices.Grow(cells, len(values))
	for _, v := range values {
		start := len(text)
		text = appendText(text, v)
		cells = append(cells, text[start:])
	}
	return cells
}
