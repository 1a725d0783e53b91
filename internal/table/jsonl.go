package table

import (
	"bytes"
	"encoding/json"
	"fmt"
	"iter"
	"regexp"
	"slices"
	"unicode/utf8"

	"github.com/tactus-auth/tactus/internal/lib/jsonescape"
)

// jsonSource reads JSON Lines, or an array of rows. Its columns are the fields met so far.
type jsonSource struct {
	window
	cut     func(text []byte, atEOF bool) (row, rest []byte, ok bool)
	columns Columns
	names   []string
	index   map[string]int
	layout  *layout
	cells   [][]byte
}

func newJSONSource(w window, columns Columns, isArray bool) *jsonSource {
	s := &jsonSource{window: w, cut: cutLine, columns: columns, index: map[string]int{}}
	if isArray {
		_, s.rest, _ = bytes.Cut(w.rest, []byte("["))
		s.cut, s.unit = cutElement, "element"
	}
	return s
}

// cutElement splits the inside of an array after its first element, if all of that is there.
func cutElement(text []byte, atEOF bool) (element, rest []byte, ok bool) {
	for i := range separators(text) {
		return text[:i], text[i+1:], true
	}
	return text, nil, atEOF
}

// separators yields the index of each colon, comma and closing bracket that is
// not inside a value.
func separators(text []byte) iter.Seq[int] {
	return func(yield func(int) bool) {
		depth, inString := 0, false
		for i := 0; i < len(text); i++ {
			switch c := text[i]; {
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
			case c == ':' || c == ',' || c == '}' || c == ']':
				if !yield(i) {
					return
				}
			}
		}
	}
}

func (s *jsonSource) next(b *batch) error {
	if s.needsColumn || s.layout == nil {
		if err := s.learnFields(); err != nil {
			return err
		}
	}
	b.reset(s.layout)
	return s.fill(b, func() bool {
		line, rest, ok := s.cut(s.rest, s.atEOF)
		if !ok || s.needsColumn {
			return false
		}
		switch line = bytes.TrimSpace(line); {
		case len(line) == 0:
		case !s.isRow(line):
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

const notAnObject = "not a JSON object; the rows must be one array, or one object a line (jq .NAME takes an array out of a document)"

// isRow accepts an object or, in an array, an array of values.
func (s *jsonSource) isRow(text []byte) bool {
	return isObject(text) || s.unit != "line" && bytes.HasPrefix(text, []byte("[")) && !startsWithArray(text) && json.Valid(text)
}

func isObject(line []byte) bool { return len(line) > 0 && line[0] == '{' && json.Valid(line) }

var arrayOfObjects = regexp.MustCompile(`"(\w{1,40})"\s*:\s*\[\s*\{`)

// learnFields adds the fields of the lines in the window to the layout.
func (s *jsonSource) learnFields() (err error) {
	for rest := s.rest; len(rest) > 0 && len(s.names) <= maxColumns; {
		var line []byte
		line, rest, _ = s.cut(rest, s.atEOF)
		if line = bytes.TrimSpace(line); !s.isRow(line) {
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
		return fmt.Errorf("%s %d: %s", s.unit, s.line, notAnObject)
	}
	if s.layout, err = newLayout(slices.Clone(s.names), s.columns); err != nil {
		if inner := arrayOfObjects.FindSubmatch(s.rest); inner != nil {
			return fmt.Errorf("the rows seem to be inside %q; take them out, as with jq '.%[1]s'", inner[1])
		}
		return err
	}
	s.cells, s.needsColumn = make([][]byte, len(s.names)), false
	return nil
}

// split sets s.cells to the fields of an object, unless one of them is new.
func (s *jsonSource) split(object []byte) bool {
	clear(s.cells)
	i := 0
	for name, value := range fields(object) {
		if i == len(s.names) || s.names[i] != string(name) { // They mostly come in the same order.
			var ok bool
			if i, ok = s.index[string(name)]; !ok {
				return false
			}
		}
		s.cells[i] = value
		i++
	}
	return true
}

// fields yields the names and values of a valid JSON object, as text. Nulls,
// arrays and objects yield no text. The values of an array are named by number.
func fields(row []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(name, value []byte) bool) {
		var name []byte
		inside, start, n := row[1:], 0, 0
		for i := range separators(inside) {
			text := bytes.TrimSpace(inside[start:i])
			start = i + 1
			if inside[i] == ':' {
				name = jsonText(text)
				continue
			}
			if row[0] == '[' {
				name, n = []byte(numberedName(n)), n+1
			}
			if len(text) > 0 && !yield(name, jsonText(text)) {
				return
			}
		}
	}
}

func jsonText(value []byte) []byte {
	switch value[0] {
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
