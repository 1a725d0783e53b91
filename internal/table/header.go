package table

import (
	"bytes"
	"iter"
	"slices"
	"strconv"
)

// maxTitleLines is how far down a file its header may be.
const maxTitleLines = 100

// openDelimited finds where a table starts and what separates its fields.
func openDelimited(w window, columns Columns) (source, error) {
	s := &delimitedSource{window: w}
	if !columns.preview && !columns.numbered() && s.findByNames(columns) {
		return s, nil
	}
	names := s.findByShape()
	layout, err := newLayout(names, columns)
	s.layout, s.width = layout, len(names)
	return s, err
}

// firstLines yields the first lines of the window, and what follows each.
func (w window) firstLines(most int) iter.Seq2[[]byte, window] {
	return func(yield func([]byte, window) bool) {
		for len(w.rest) > 0 && w.line <= most {
			line, rest, ok := cutLine(w.rest, w.atEOF)
			if w.rest, w.line = rest, w.line+1; !ok || !yield(line, w) {
				return
			}
		}
	}
}

// splitAt sets the separator, and returns the cells of one line.
func (s *delimitedSource) splitAt(separator byte, line []byte) [][]byte {
	s.ends = [256]bool{'\n': true, '\r': true}
	s.separator, s.ends[separator], s.unquoted = separator, true, s.unquoted[:0]
	s.split(line, true)
	return s.cells
}

func texts(cells [][]byte) []string {
	texts := make([]string, len(cells))
	for i, cell := range cells {
		texts[i] = string(cell)
	}
	return texts
}

// findByNames looks for the first line that names the needed columns when split
// at one of the usual separators.
func (s *delimitedSource) findByNames(columns Columns) bool {
	for line, rest := range s.firstLines(maxTitleLines) {
		for _, separator := range []byte("\t,;|") {
			names := texts(s.splitAt(separator, line))
			if layout, err := newLayout(names, columns); err == nil {
				s.layout, s.width, s.window = layout, len(names), rest
				return true
			}
		}
	}
	return false
}

// findByShape takes for the table the most lines that one separator splits into
// as many fields. It returns the header, or numbers if there is none.
func (s *delimitedSource) findByShape() (names []string) {
	best, width, most := byte(','), 1, 0
	for _, separator := range []byte("\t;|, ") { // A comma may be in a number, and a space anywhere.
		counts, lines := map[int]int{}, 0
		for line := range s.firstLines(2 * maxTitleLines) {
			if cells := s.splitAt(separator, bytes.TrimRight(line, " ")); slices.ContainsFunc(cells, filled) {
				counts[len(cells)]++
				lines++
			}
		}
		for w := 2; w <= maxColumns+1; w++ {
			if counts[w] > most && 3*counts[w] > lines {
				best, width, most = separator, w, counts[w]
			}
		}
	}
	for line, rest := range s.firstLines(maxTitleLines) {
		cells := s.splitAt(best, bytes.TrimRight(line, " "))
		// A spreadsheet pads a title with empty cells.
		if len(cells) == width && slices.ContainsFunc(cells[min(1, width-1):], filled) {
			if !isData(cells) {
				s.window = rest
				return texts(cells)
			}
			break
		}
		s.window = rest
	}
	for i := range width {
		names = append(names, numberedName(i))
	}
	return names
}

// isData reports whether a row has a number or a date. The names 0, 1, 2 and so
// on are pandas's header.
func isData(cells [][]byte) bool {
	numbers, counts := 0, true
	for _, cell := range texts(cells) {
		if numbersIn([]string{cell}) != nil {
			numbers, counts = numbers+1, counts && cell == strconv.Itoa(numbers)
		}
	}
	return numbers == 1 || !counts
}
