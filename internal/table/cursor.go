package table

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/parquet-go/parquet-go/format"
)

// A pageCursor walks the rows of one column.
type pageCursor struct {
	leaf
	pages    pageReader
	column   int
	asNumber bool

	dictionary, values column // The values are the page's, without its nulls.
	indexes            []int32
	isIndexed          bool   // The page has indexes into the dictionary, and no values.
	present            []byte // For each row, zero for a null; empty if there are none.
	left               int    // Rows of the page not yet taken.
	taken              int    // Values so far.
	words              []int64
}

func (c *pageCursor) start(group *format.RowGroup) {
	c.pages.start(&group.Columns[c.chunk].MetaData)
	c.dictionary = column{}
}

// load moves on to a page with rows left, of which the group has at most rows.
func (c *pageCursor) load(rows int64) error {
	for c.left == 0 {
		header, data, err := c.pages.next()
		if err != nil {
			return err
		}
		var levels []byte
		switch v1, v2 := &header.DataPageHeader, &header.DataPageHeaderV2; {
		case header.Type == format.DictionaryPage && header.DictionaryPageHeader.Valid:
			n := header.DictionaryPageHeader.V.NumValues
			if err = c.admit(n, 8*int64(len(data))); err == nil {
				err = c.decode(&c.dictionary, bytes.Clone(data), format.Plain, int(n))
			}
		case header.Type == format.DataPage && v1.Valid:
			if c.isOptional() {
				if levels, data, err = cutCounted(data); v1.V.DefinitionLevelEncoding != format.RLE {
					return errors.New("nulls are not run-length encoded")
				}
			}
			if err = cmp.Or(err, c.admit(v1.V.NumValues, rows)); err == nil {
				err = c.loadRows(levels, data, v1.V.Encoding, int(v1.V.NumValues))
			}
		case header.Type == format.DataPageV2 && v2.Valid:
			data = data[v2.V.RepetitionLevelsByteLength:]
			levels, data = data[:v2.V.DefinitionLevelsByteLength], data[v2.V.DefinitionLevelsByteLength:]
			if err = c.admit(v2.V.NumValues, rows); err == nil {
				err = c.loadRows(levels, data, v2.V.Encoding, int(v2.V.NumValues))
			}
		default:
			err = fmt.Errorf("a page of type %d lacks its header", header.Type)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// admit checks a page's number of values before anything is sized by it.
func (c *pageCursor) admit(n int32, most int64) error {
	const leastBytes = 4 // that a value counts for
	if n < 0 || int64(n) > most {
		return fmt.Errorf("a page claims %d values where at most %d fit", n, most)
	}
	return c.pages.file.spend(leastBytes * int64(n))
}

func (c *pageCursor) loadRows(levels, data []byte, encoding format.Encoding, rows int) (err error) {
	n := rows
	if c.isOptional() {
		if c.present, err = decodeRuns(c.present, levels, 1, rows); err != nil {
			return err
		}
		n -= bytes.Count(c.present, []byte{0})
	}
	if n == rows {
		c.present = c.present[:0]
	}
	c.left, c.taken = rows, 0
	//nolint:staticcheck // Older files use the deprecated name.
	if c.isIndexed = encoding == format.PlainDictionary || encoding == format.RLEDictionary; c.isIndexed {
		return c.loadIndexes(data, n)
	}
	return c.decode(&c.values, data, encoding, n)
}

func (c *pageCursor) loadIndexes(data []byte, n int) (err error) {
	if n == 0 {
		return nil
	}
	if len(data) == 0 || data[0] > 32 {
		return errors.New("indexes have no valid width")
	}
	if c.indexes, err = decodeRuns(c.indexes, data[1:], int(data[0]), n); err != nil {
		return err
	}
	// Text counts each time it is used, since it may be compared or copied as often.
	texts, size := c.dictionary.text, int64(0)
	entries := uint(len(texts) + len(c.dictionary.numbers))
	for _, i := range c.indexes {
		if uint(i) >= entries {
			return errors.New("an index is not in the dictionary")
		}
		if len(texts) > 0 {
			size += int64(len(texts[i]))
		}
	}
	return c.pages.file.spend(size)
}

// take moves the next n rows of the page into dst.
func (c *pageCursor) take(dst *column, n int) {
	from := &c.values
	if c.isIndexed {
		from = &c.dictionary
	}
	if c.asNumber {
		dst.numbers = gather(c, dst.numbers, from.numbers, n, math.NaN())
	} else {
		dst.text = gather(c, dst.text, from.text, n, nil)
	}
	c.left -= n
}

func gather[T any](c *pageCursor, dst, values []T, n int, null T) []T {
	dst = resized(dst, n)
	switch {
	case len(c.present) > 0:
		for i, present := range c.present[len(c.present)-c.left:][:n] {
			switch {
			case present == 0:
				dst[i] = null
				continue
			case c.isIndexed:
				dst[i] = values[c.indexes[c.taken]]
			default:
				dst[i] = values[c.taken]
			}
			c.taken++
		}
		return dst
	case c.isIndexed:
		for i, index := range c.indexes[c.taken:][:n] {
			dst[i] = values[index]
		}
	default:
		copy(dst, values[c.taken:])
	}
	c.taken += n
	return dst
}
