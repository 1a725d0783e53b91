package table

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/parquet-go/parquet-go"
)

// A textCache encodes each column's text only when it changes.
type textCache[R any] struct {
	encode  func(string) []byte
	text    []string
	encoded [][]byte
}

func (t Sheet[R]) newCache(encode func(string) []byte) *textCache[R] {
	return &textCache[R]{encode, make([]string, len(t.Columns)), make([][]byte, len(t.Columns))}
}

// appendCell appends the value of f in the given column of r, or nothing if
// the cell is empty.
func (c *textCache[R]) appendCell(line []byte, column int, f *Column[R], r R) []byte {
	if f.Single {
		return strconv.AppendFloat(line, f.Number(r), 'f', -1, 32)
	}
	if f.Number != nil {
		return appendNumber(line, f.Number(r))
	}
	return append(line, c.get(column, f.Text(r))...)
}

func (c *textCache[R]) get(column int, text string) []byte {
	if text == "" {
		return nil
	}
	if text != c.text[column] {
		c.text[column], c.encoded[column] = text, c.encode(text)
	}
	return c.encoded[column]
}

// delimitedCell quotes text that has any of the usual separators, since a
// spreadsheet may split at another than ours and so start a formula mid-cell.
func delimitedCell(text string) []byte {
	if text = escapeControls(text); needsEscape(text) {
		text = "'" + text
	}
	if strings.ContainsAny(text, "\",;|\t\r\n") || text != strings.TrimSpace(text) {
		text = `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
	}
	return []byte(text)
}

// escapeControls spells out, as \x1b, the characters that would drive a terminal or
// make other programs take the file for binary. CSV has no way to quote them.
func escapeControls(text string) string {
	return controls.ReplaceAllStringFunc(text, func(c string) string { return fmt.Sprintf(`\x%02x`, []rune(c)[0]) })
}

var controls = regexp.MustCompile(`[^\P{Cc}\t\r\n]`)

func (t Sheet[R]) writeDelimited(w io.Writer, separator byte) error {
	var header []byte
	for _, f := range t.Columns {
		header = append(append(header, delimitedCell(f.Name)...), separator)
	}
	header[len(header)-1] = '\n'
	cache := t.newCache(delimitedCell)
	return t.writeLines(w, header, func(line []byte, r R) []byte {
		for i, f := range t.Columns {
			line = append(cache.appendCell(line, i, f, r), separator)
		}
		return line[:len(line)-1]
	})
}

func jsonString(text string) []byte {
	encoded, _ := json.Marshal(text) // A string always can be.
	// That leaves DEL and the controls above it as they are.
	return controls.ReplaceAllFunc(encoded, func(c []byte) []byte { return fmt.Appendf(nil, `\u%04x`, bytes.Runes(c)[0]) })
}

func (t Sheet[R]) writeJSON(w io.Writer) error {
	names := make([][]byte, len(t.Columns))
	for i, f := range t.Columns {
		names[i] = append(jsonString(f.Name), ':')
	}
	cache := t.newCache(jsonString)
	return t.writeLines(w, nil, func(line []byte, r R) []byte {
		line = append(line, '{')
		for i, f := range t.Columns {
			start := len(line)
			line = append(line, names[i]...)
			if line = cache.appendCell(line, i, f, r); len(line) == start+len(names[i]) {
				line = line[:start]
			} else {
				line = append(line, ',')
			}
		}
		return append(line[:len(line)-1], '}')
	})
}

func (t Sheet[R]) writeLines(w io.Writer, header []byte, appendRow func([]byte, R) []byte) error {
	out := bufio.NewWriterSize(w, 1<<16)
	if _, err := out.Write(header); err != nil {
		return err
	}
	var line []byte
	for r := range t.Rows {
		line = append(appendRow(line[:0], r), '\n')
		if _, err := out.Write(line); err != nil {
			return err
		}
	}
	return out.Flush()
}

// orderedGroup keeps columns in our order, where a group would sort them.
type orderedGroup struct {
	parquet.Group
	fields []parquet.Field
}

func (g orderedGroup) Fields() []parquet.Field { return g.fields }

func (t Sheet[R]) parquetSchema() *parquet.Schema {
	root := orderedGroup{Group: parquet.Group{}}
	for _, f := range t.Columns {
		node := parquet.Optional(parquet.Leaf(parquet.DoubleType))
		switch {
		case f.Text != nil:
			node = parquet.Optional(parquet.Encoded(parquet.String(), &parquet.RLEDictionary))
		case f.Single:
			node = parquet.Optional(parquet.Leaf(parquet.FloatType))
		case f.Whole:
			node = parquet.Optional(parquet.Encoded(parquet.Int(64), &parquet.DeltaBinaryPacked))
		}
		root.Group[f.Name] = node
		root.fields = append(root.fields, parquet.Group{f.Name: node}.Fields()...)
	}
	return parquet.NewSchema("typing", root)
}

func (t Sheet[R]) writeParquet(w io.Writer) error {
	groupRows := int64(min(1<<20, 1<<25/len(t.Columns))) // A group is held in memory.
	out := parquet.NewWriter(w, t.parquetSchema(), parquet.Compression(&parquet.Zstd), parquet.MaxRowsPerRowGroup(groupRows))
	cache := t.newCache(func(text string) []byte { return []byte(text) })
	rows, n := make([]parquet.Row, batchRows), 0
	for r := range t.Rows {
		rows[n] = slices.Grow(rows[n][:0], len(t.Columns))
		for i, f := range t.Columns {
			value, defined := parquetValue(f, r, i, cache), 1
			if value.IsNull() {
				defined = 0
			}
			rows[n] = append(rows[n], value.Level(0, defined, i))
		}
		if n++; n == len(rows) {
			if _, err := out.WriteRows(rows); err != nil {
				return err
			}
			n = 0
		}
	}
	if _, err := out.WriteRows(rows[:n]); err != nil {
		return err
	}
	return out.Close()
}

func parquetValue[R any](f *Column[R], r R, column int, cache *textCache[R]) parquet.Value {
	if f.Text != nil {
		if text := cache.get(column, f.Text(r)); len(text) > 0 {
			return parquet.ByteArrayValue(text)
		}
	} else if v := f.Number(r); !math.IsNaN(v) {
		if f.Single {
			return parquet.FloatValue(float32(v))
		}
		if f.Whole {
			return parquet.Int64Value(int64(v))
		}
		return parquet.DoubleValue(v)
	}
	return parquet.NullValue()
}
