package table

import (
	"bytes"
	"encoding/json"
	"fmt"
	"iter"
	"slices"
	"unicode/utf8"

	"github.com/tactus-auth/tactus/internal/lib/jsonescape"
)

// jsonSource reads JSON Lines. Its columns are the fields met so far.
type jsonSource struct {
	window
	columns Columns
	names   []string
	index   map[string]int
	layout  *layout
	cells   [][]byte
}

func (s *jsonSource) next(b *batch) error {
	if s.needsColumn || s.layout == nil {
		if err := s.learnFields(); err != nil {
			return err
		}
	}
	b.reset(s.layout)
	return s.fill(b, func() bool {
		line, rest, ok := cutLine(s.rest, s.atEOF)
		if !ok || s.needsColumn {
			return false
		}
		switch line = bytes.TrimSpace(line); {
		case len(line) == 0:
		case !isObject(line):
			b.broken = append(b.broken, badRow{s.line, notAnObject})
		case s.split(line):
			b.addRow(s.line, s.cells)
		default:
			s.needsColumn = true
			return false
		}
		s.rest = rest
		s.line++
		return true
	})
}

const notAnObject = "not a JSON object; each must be whole and on a line of its own"

func isObject(line []byte) bool { return len(line) > 0 && line[0] == '{' && json.Valid(line) }

// learnFields adds the fields of the lines in the window to the layout.
func (s *jsonSource) learnFields() (err error) {
	for rest := s.rest; len(rest) > 0 && len(s.names) <= maxColumns; {
		var line []byte
		line, rest, _ = cutLine(rest, s.atEOF)
		if line = bytes.TrimSpace(line); !isObject(line) {
			continue
		}
		for name := range fields(line) {
			if _, ok := s.index[string(name)]; !ok {
				s.index[string(name)] = len(s.names)
				s.names = append(s.names, string(name))
			}
		}
	}
	if len(s.names) == 0 {
		return fmt.Errorf("line %d: %s", s.line, notAnObject)
	}
	if s.layout, err = newLayout(slices.Clone(s.names), s.columns); err != nil {
		return fmt.Errorf("line %d: %w", s.line, err)
	}
	s.cells, s.needsColumn = make([][]byte, len(s.names)), false
	return nil
}

// split sets s.cells to the fields of an object, unless one of them is new.
func (s *jsonSource) split(object []byte) bool {
	clear(s.cells)
	for name, value := range fields(object) {
		i, ok := s.index[string(name)]
		if !ok {
			return false
		}
		s.cells[i] = value
	}
	return true
}

// fields yields the names and values of a valid JSON object, as text. Nulls,
// arrays and objects yield no text.
func fields(object []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(name, value []byte) bool) {
		var name []byte
		depth, start, inString := 0, 1, false
		for i := 1; i < len(object); i++ {
			switch c := object[i]; {
			case inString && c == '\\':
				i++
			case c == '"':
				inString = !inString
			case inString:
			case c == '{' || c == '[':
				depth++
			case depth > 0:
				if c == '}' || c == ']' {
					depth--
				}
			case c == ':':
				name, start = jsonText(object[start:i]), i+1
			case start > 1 && (c == ',' || c == '}'):
				if !yield(name, jsonText(object[start:i])) {
					return
				}
				start = i + 1
			}
		}
	}
}

func jsonText(value []byte) []byte {
	switch value = bytes.TrimSpace(value); value[0] {
	case 'n', '{', '[':
		return nil
	case '"':
		if bytes.IndexByte(value, '\\') < 0 {
			return value[1 : len(value)-1]
		}
		if !utf8.Valid(value) || jsonescape.HasLoneSurrogate(value) {
			// Decoding would hide the fault. A byte that UTF-8 never has keeps it visible.
			return slices.Concat(value[1:len(value)-1], []byte{0xff})
		}
		var text string
		_ = json.Unmarshal(value, &text) // The line is known to be valid.
		return []byte(text)
	}
	return value
}
