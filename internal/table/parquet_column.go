package table

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"math"
	"slices"
	"strconv"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// A parquetColumn gives the rows of one column, which parquet-go decodes.
type parquetColumn struct {
	leaf
	position int // In the layout.
	asNumber bool

	checked checkedPages
	chunk   *parquet.FileColumnChunk
	pages   parquet.Pages
	page    parquet.Page

	dictionary parquet.Dictionary
	entries    column  // Of the dictionary.
	indexes    []int32 // Into entries, if the page uses the dictionary.
	values     column  // Of the page, if it does not. Nulls have neither an index nor a value.
	levels     []byte  // For each row left, 1 unless it is null. Nil if the page has no nulls.
	left       int     // Rows of the page not yet taken.
	taken      int     // Rows taken that were not null.
}

// open sets up parquet-go's reader. It will be given pages that are already
// decompressed, so it opens a footer of ours, which has just this column's type.
func (c *parquetColumn) open() error {
	footer, err := thrift.Marshal(new(thrift.CompactProtocol), &format.FileMetaData{
		Schema: []format.SchemaElement{
			{NumChildren: thrift.New[int32](1)},
			{Name: "values", Type: c.Type, TypeLength: c.TypeLength, RepetitionType: c.RepetitionType},
		},
		RowGroups: []format.RowGroup{{Columns: []format.ColumnChunk{{MetaData: format.ColumnMetaData{TotalCompressedSize: math.MaxInt64}}}}},
	})
	if err != nil {
		return err
	}
	data := slices.Concat([]byte(parquetMagic), footer, binary.LittleEndian.AppendUint32(nil, uint32(len(footer))), []byte(parquetMagic))
	file, err := parquet.OpenFile(bytes.NewReader(data), int64(len(data)))
	if err == nil {
		c.chunk = file.RowGroups()[0].ColumnChunks()[0].(*parquet.FileColumnChunk)
	}
	return err
}

func (c *parquetColumn) start(group *format.RowGroup) error {
	c.pages = c.chunk.PagesFrom(&c.checked)
	return c.checked.start(group)
}

// load moves on to a page with rows left.
func (c *parquetColumn) load() (err error) {
	for err == nil && c.left == 0 {
		parquet.Release(c.page)
		if c.page, err = c.pages.ReadPage(); err == nil {
			err = c.usePage()
		}
	}
	return err
}

func (c *parquetColumn) usePage() error {
	rows, nulls := c.page.NumValues(), c.page.NumNulls()
	c.left, c.taken, c.indexes, c.levels = int(rows), 0, nil, nil
	if nulls > 0 {
		c.levels = c.page.DefinitionLevels()
	}
	switch dictionary := c.page.Dictionary(); {
	case dictionary == nil:
		c.convert(&c.values, c.page, int(rows-nulls))
		return nil
	case dictionary != c.dictionary:
		c.dictionary = dictionary
		c.convert(&c.entries, dictionary.Page(), dictionary.Len())
	}
	data := c.page.Data()
	c.indexes = data.Int32()

	// Text counts each time it is used, since it may be compared or copied as often.
	entries, texts, size := uint(c.dictionary.Len()), c.entries.text, int64(0)
	for _, i := range c.indexes {
		if uint(i) >= entries {
			return errors.New("an index is not in the dictionary")
		}
		if uint(i) < uint(len(texts)) {
			size += int64(len(texts[i]))
		}
	}
	return c.checked.file.spend(size)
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
	if c.indexes == nil {
		copy(dst, values[c.taken:][:n])
	} else {
		for i, index := range c.indexes[c.taken:][:n] {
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
	digits, isDecimal := c.decimals()
	switch t := c.Type.V; {
	case t == format.Boolean:
		for i := range n {
			text = append(text, strconv.AppendBool(nil, raw[i/8]>>(i%8)&1 == 1))
		}
	case t == format.Int64 && c.isUnsigned() && !c.asNumber: // A float would merge long IDs.
		text = appendTexts(text, data.Int64(), func(text []byte, v int64) []byte { return strconv.AppendUint(text, uint64(v), 10) })
	case t == format.Int64 && !isDecimal && !c.asNumber:
		text = appendTexts(text, data.Int64(), func(text []byte, v int64) []byte { return strconv.AppendInt(text, v, 10) })
	case t == format.Int32 && c.isUnsigned():
		numbers = toFloats(numbers, data.Uint32())
	case t == format.Int32:
		numbers = toFloats(numbers, data.Int32())
	case t == format.Int64 && c.isUnsigned():
		numbers = toFloats(numbers, data.Uint64())
	case t == format.Int64:
		numbers = toFloats(numbers, data.Int64())
	case t == format.Float:
		numbers = toFloats(numbers, data.Float())
	case t == format.Double:
		numbers = append(numbers, data.Double()...)
	case t == format.ByteArray:
		text = resized(text, n)
		for i := range text {
			text[i] = raw[offsets[i]:offsets[i+1]]
		}
	default:
		text = slices.AppendSeq(slices.Grow(text, n), slices.Chunk(raw[:n*c.width()], c.width()))
	}
	if c.isBytes() && isDecimal {
		text, numbers = text[:0], appendBigEndian(numbers, text)
	} else if c.isBytes() && c.Type.V != format.ByteArray {
		text = appendTexts(text[:0], text, hex.AppendEncode)
	}
	for i := 0; isDecimal && i < len(numbers); i++ {
		numbers[i] /= math.Pow10(digits)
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
