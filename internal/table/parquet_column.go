package table

import (
	"bytes"
	"encoding/hex"
	"errors"
	"io"
	"math"
	"slices"
	"strconv"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

// A parquetColumn gives the rows of one column, which parquet-go decodes.
type parquetColumn struct {
	*parquet.Column
	kind      parquet.Kind
	decimal   *format.DecimalType // Nil for any other type.
	unsigned  bool
	msPerUnit float64 // Zero unless it holds timestamps.
	asNumber  bool

	input  io.ReaderAt
	file   *parquet.File
	group  int   // The next row group to read.
	unread int64 // Rows of the current group that are in later pages.
	nulls  int64 // Of those rows, if the footer counts them.
	pages  parquet.Pages
	page   parquet.Page

	dictionary parquet.Dictionary
	entries    column  // Of the dictionary.
	indexes    []int32 // Into entries, if the page uses the dictionary.
	values     column  // Of the page, if it does not. Nulls have neither an index nor a value.
	levels     []byte  // For each row left, 1 unless it is null. Nil if the page has no nulls.
	left       int     // Rows of the page not yet taken.
	taken      int     // Rows taken that were not null.
}

func newParquetColumn(input io.ReaderAt, file *parquet.File, leaf *parquet.Column) *parquetColumn {
	c := &parquetColumn{Column: leaf, kind: leaf.Type().Kind(), input: input, file: file}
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
	return c.kind == parquet.ByteArray || c.kind == parquet.FixedLenByteArray || c.kind == parquet.Int96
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

func (c *parquetColumn) nextGroup() error {
	group := &c.file.Metadata().RowGroups[c.group]
	chunk := &group.Columns[c.Index()].MetaData
	hasType := c.kind >= 0 // A column of nothing but nulls may have none.
	if hasType && c.kind != parquet.Kind(chunk.Type) || c.Compression().CompressionCodec() != chunk.Codec {
		return errors.New("the column's type or compression changes")
	}
	c.pages = c.file.RowGroups()[c.group].ColumnChunks()[c.Index()].Pages()
	c.unread, c.nulls = group.NumRows, chunk.Statistics.NullCount
	c.group++
	return checkPages(c.input, chunk, group.NumRows)
}

func (c *parquetColumn) nextPage() (err error) {
	parquet.Release(c.page)
	if c.page, err = c.pages.ReadPage(); err != nil {
		return err
	}
	rows, nulls := c.page.NumValues(), c.page.NumNulls()
	// Where damage has lost a null, parquet-go makes up a value from an old buffer.
	if c.unread, c.nulls = c.unread-rows, c.nulls-nulls; c.nulls > c.unread {
		return errors.New("there are fewer nulls than the footer says")
	}
	c.left, c.taken, c.indexes, c.levels = int(rows), 0, nil, nil
	if nulls > 0 {
		c.levels = c.page.DefinitionLevels()
	}
	switch dictionary := c.page.Dictionary(); {
	case nulls == rows:
		return nil
	case dictionary == nil:
		c.convert(&c.values, c.page, int(rows-nulls))
		return nil
	case dictionary != c.dictionary:
		c.dictionary = dictionary
		c.convert(&c.entries, dictionary.Page(), dictionary.Len())
	}
	data := c.page.Data()
	c.indexes = data.Int32()
	return nil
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
func (c *parquetColumn) convert(dst *column, page parquet.Page, n int) {
	data, text, numbers := page.Data(), dst.text[:0], dst.numbers[:0]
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
		text = appendTexts(text[:0], text, hex.AppendEncode)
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
