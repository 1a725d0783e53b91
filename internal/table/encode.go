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
	"strings"

	"github.com/parquet-go/parquet-go"
)

// A textCache encodes each column's text only when it changes.
type textCache struct {
	encode  func(string) []byte
	text    [maxColumns]string
	encoded [maxColumns][]byte
}

// appendCell appends the value of f in the given column of r, or nothing if
// the cell is empty.
func (c *textCache) appendCell(line []byte, column int, f *field, r *outputRow) []byte {
	if f.number != nil {
		return appendNumber(line, f.number(r))
	}
	return append(line, c.get(column, f.text(r))...)
}

func (c *textCache) get(column int, text string) []byte {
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

func (t *output) writeDelimited(w io.Writer, separator byte) error {
	var header []byte
	for _, f := range t.fields {
		header = append(append(header, delimitedCell(f.name)...), separator)
	}
	header[len(header)-1] = '\n'
	cache := textCache{encode: delimitedCell}
	return t.writeLines(w, header, func(line []byte, r *outputRow) []byte {
		for i, f := range t.fields {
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

func (t *output) writeJSON(w io.Writer) error {
	names := make([][]byte, len(t.fields))
	for i, f := range t.fields {
		names[i] = append(jsonString(f.name), ':')
	}
	cache := textCache{encode: jsonString}
	return t.writeLines(w, nil, func(line []byte, r *outputRow) []byte {
		line = append(line, '{')
		for i, f := range t.fields {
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

func (t *output) writeLines(w io.Writer, header []byte, appendRow func([]byte, *outputRow) []byte) error {
	out := bufio.NewWriterSize(w, 1<<16)
	if _, err := out.Write(header); err != nil {
		return err
	}
	var line []byte
	for r := range t.rows() {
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

func (t *output) parquetSchema() *parquet.Schema {
	root := orderedGroup{Group: parquet.Group{}}
	for _, f := range t.fields {
		node := parquet.Optional(parquet.Leaf(parquet.DoubleType))
		if f.text != nil {
			node = parquet.Optional(parquet.Encoded(parquet.String(), &parquet.RLEDictionary))
		} else if f.whole {
			node = parquet.Optional(parquet.Encoded(parquet.Int(64), &parquet.DeltaBinaryPacked))
		}
		root.Group[f.name] = node
		root.fields = append(root.fields, parquet.Group{f.name: node}.Fields()...)
	}
	return parquet.NewSchema("typing", root)
}

func (t *output) writeParquet(w io.Writer) error {
	out := parquet.NewWriter(w, t.parquetSchema(), parquet.Compression(&parquet.Zstd), parquet.MaxRowsPerRowGroup(1<<20))
	cache := textCache{encode: func(text string) []byte { return []byte(text) }}
	rows, n := make([]parquet.Row, batchRows), 0
	for r := range t.rows() {
		rows[n] = slices.Grow(rows[n][:0], len(t.fields))
		for i, f := range t.fields {
			value, defined := parquetValue(f, r, i, &cache), 1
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

func parquetValue(f *field, r *outputRow, column int, cache *textCache) parquet.Value {
	if f.text != nil {
		if text := cache.get(column, f.text(r)); len(text) > 0 {
			return parquet.ByteArrayValue(text)
		}
	} else if v := f.number(r); !math.IsNaN(v) {
		if f.whole {
			return parquet.Int64Value(int64(v))
		}
		return parquet.DoubleValue(v)
	}
	return parquet.NullValue()
}
