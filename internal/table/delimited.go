package table

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// delimitedSource reads CSV and its kin. It differs from encoding/csv in making
// no garbage, and in taking the bare and backslashed quotation marks that key
// loggers write.
type delimitedSource struct {
	window
	layout    *layout
	separator byte
	ends      [256]bool // The bytes that end a plain field.
	width     int       // Of the header.
	cells     [][]byte
	unquoted  []byte
}

func (s *delimitedSource) next(b *batch) error {
	b.reset(s.layout)
	s.unquoted = s.unquoted[:0]
	return s.fill(b, func() bool {
		size, lines, ok := s.split(s.rest, s.atEOF)
		if !ok {
			return false
		}
		s.addRow(b)
		s.rest = s.rest[size:]
		s.line += lines
		return true
	})
}

func filled(cell []byte) bool { return len(cell) > 0 }

func (s *delimitedSource) addRow(b *batch) {
	cells := s.cells
	if !slices.ContainsFunc(cells, filled) || s.isHeader(cells) {
		return
	}
	if len(cells) == s.width+1 && s.layout.hasKeys() {
		cells = joinTypedSeparator(cells)
	}
	if len(cells) > s.width && slices.ContainsFunc(cells[s.width:], filled) {
		b.broken = append(b.broken, badRow{s.line, fmt.Sprintf(
			"more fields than the %d of the header; put quotation marks around values that contain %q", s.width, s.separator)})
		return
	}
	b.addRow(s.line, cells)
}

// isHeader recognises the header again, where files were joined end to end.
func (s *delimitedSource) isHeader(cells [][]byte) bool {
	i := s.layout.index[s.layout.clock()]
	return i >= 0 && i < len(cells) && string(cells[i]) == s.layout.names[i]
}

// joinTypedSeparator rejoins the two empty cells that a logger leaves when the
// key it writes, unquoted, is the separator.
func joinTypedSeparator(cells [][]byte) [][]byte {
	for i := 1; i < len(cells) && filled(cells[len(cells)-1]); i++ {
		if !filled(cells[i-1]) && !filled(cells[i]) {
			return slices.Delete(cells, i, i+1)
		}
	}
	return cells
}

// split sets s.cells to the first row of text, and returns its size in bytes
// and lines. It returns false if the row may go on in text yet to be read.
func (s *delimitedSource) split(text []byte, atEOF bool) (size, lines int, ok bool) {
	cells := s.cells[:0]
	for i := 0; ; i++ {
		i = skipSpaces(text, i)
		var cell []byte
		length := 0
		if i < len(text) && text[i] == '"' {
			if cell, length, ok = s.quoted(text[i:], atEOF); !ok {
				return 0, 0, false
			}
			lines += bytes.Count(cell, []byte{'\n'})
			cell, i = unescapeFormula(cell), i+length
		}
		if length == 0 {
			start := i
			for i < len(text) && !s.ends[text[i]] {
				i++
			}
			if cell = text[start:i]; i > start && (!isPlain(cell[0]) || !isPlain(text[i-1])) {
				cell = unescapeFormula(bytes.TrimSpace(cell))
			}
		}
		if len(cells) <= maxColumns {
			cells = append(cells, cell)
		}
		if i == len(text) || text[i] != s.separator {
			s.cells = cells
			size, ok = endOfLine(text, i, atEOF)
			return size, lines + 1, ok
		}
	}
}

// isPlain reports whether c is neither part of a space nor the apostrophe that
// escapes a formula.
func isPlain(c byte) bool { return c > '\'' && c < utf8.RuneSelf }

func skipSpaces(text []byte, i int) int {
	for i < len(text) && text[i] == ' ' {
		i++
	}
	return i
}

// quoted parses the field that starts with the quotation mark at text[0]. It
// returns a length of zero if that mark is just a character.
func (s *delimitedSource) quoted(text []byte, atEOF bool) (cell []byte, length int, ok bool) {
	for _, escape := range []byte{'"', '\\'} {
		end, escaped := s.closingQuote(text, escape)
		if end < 0 {
			continue
		}
		if length = min(end+1, len(text)); s.separator != ' ' {
			length = skipSpaces(text, length)
		}
		if length == len(text) && !atEOF {
			return nil, 0, false
		}
		if end == len(text) || length < len(text) && !s.ends[text[length]] {
			continue
		}
		if cell = text[1:end]; !escaped {
			return cell, length, true
		}
		start := len(s.unquoted)
		for i := 0; i < len(cell); i++ {
			if cell[i] == escape && i+1 < len(cell) && cell[i+1] == '"' {
				i++
			}
			s.unquoted = append(s.unquoted, cell[i])
		}
		return s.unquoted[start:], length, true
	}
	return nil, 0, true
}

// closingQuote returns the index of the first quotation mark after text[0] that
// is not escaped, or len(text) if there is none so far. It returns -1 if the
// field cannot be a quoted one.
func (s *delimitedSource) closingQuote(text []byte, escape byte) (end int, escaped bool) {
	// A quotation mark alone in its field is a typed key, if the next one is a whole
	// row or more away.
	alone := len(text) > 1 && s.ends[text[1]]
	separators, multiline := 0, false
	for i := 1; i < len(text); i++ {
		switch c := text[i]; {
		case c == escape && i+1 < len(text) && text[i+1] == '"':
			escaped = true
			i++
		case c == '"':
			return i, escaped
		case s.ends[c]:
			if c == s.separator {
				separators++
			} else {
				multiline = true
			}
			if multiline && (escape == '\\' || alone && separators >= s.width-1) {
				return -1, false
			}
		}
	}
	return len(text), escaped
}

// A spreadsheet runs a cell that starts like a formula, unless an apostrophe
// comes first. A leading apostrophe is escaped too, so that escaping can be undone.
const formulaStarts = "=+-@\t\r\n'"

func needsEscape(text string) bool {
	text = strings.TrimLeft(text, " ")
	return text != "" && strings.IndexByte(formulaStarts, text[0]) >= 0
}

func unescapeFormula(cell []byte) []byte {
	if len(cell) > 1 && cell[0] == '\'' && needsEscape(string(cell[1:])) {
		return cell[1:]
	}
	return cell
}
