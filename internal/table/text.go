package table

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A window is the part of a text that has been read and not yet parsed.
type window struct {
	input  io.Reader
	buffer []byte
	rest   []byte
	atEOF  bool
	line   int    // The number of the line that rest starts with.
	unit   string // What that counts: lines, or the elements of a JSON array.

	// shared means that another window still needs the text in the buffer.
	shared bool

	// needsColumn means that the next row has a column which the batch lacks.
	needsColumn bool
}

// slide reads more text, which invalidates every slice of the buffer.
func (w *window) slide() error {
	if len(w.rest) == len(w.buffer) {
		if len(w.buffer) >= maxLineBytes {
			return fmt.Errorf("%s %d: longer than 1 MiB, or a quotation mark is never closed", w.unit, w.line)
		}
		w.buffer = make([]byte, max(2*len(w.buffer), 1<<16))
	} else if w.shared {
		w.buffer = make([]byte, len(w.buffer))
	}
	w.shared = false
	n := copy(w.buffer, w.rest)
	for n < len(w.buffer) && !w.atEOF {
		read, err := w.input.Read(w.buffer[n:])
		n += read
		if w.atEOF = errors.Is(err, io.EOF); err != nil && !w.atEOF {
			return err
		}
	}
	w.rest = w.buffer[:n]
	return nil
}

// fill calls parse until it has filled b or the window is used up. Parse takes
// one row off w.rest, or returns false if not all of the row is there yet.
func (w *window) fill(b *batch, parse func() bool) error {
	b.unit = w.unit
	for len(b.positions)+len(b.broken) < batchRows {
		switch {
		case len(w.rest) > 0 && parse():
		case len(b.positions)+len(b.broken) > 0 || w.needsColumn:
			return nil
		case w.atEOF:
			return io.EOF
		default:
			if err := w.slide(); err != nil {
				return err
			}
		}
	}
	return nil
}

// endOfLine returns where the next line starts, given the index of a CR, an LF
// or the end of the text. It returns false if that depends on text to come.
func endOfLine(text []byte, i int, atEOF bool) (int, bool) {
	switch {
	case i == len(text):
		return i, atEOF
	case text[i] == '\n':
		return i + 1, true
	case i+1 == len(text):
		return i + 1, atEOF
	case text[i+1] == '\n':
		return i + 2, true
	}
	return i + 1, true
}

// cutLine splits text after its first line, if all of that line is there.
func cutLine(text []byte, atEOF bool) (line, rest []byte, ok bool) {
	i := 0
	for i < len(text) && text[i] != '\n' && text[i] != '\r' {
		i++
	}
	next, ok := endOfLine(text, i, atEOF)
	return text[:i], text[next:], ok
}

// startsWithObjects reports whether text is JSON Lines, perhaps below a title.
func startsWithObjects(text []byte) bool {
	_, rest, _ := cutLine(text, true)
	second, _, _ := cutLine(rest, true)
	return text[0] == '{' || text[0] != '[' && isObject(second)
}

// startsWithArray tells a JSON array from a title in brackets.
func startsWithArray(text []byte) bool {
	text, ok := bytes.CutPrefix(bytes.TrimSpace(text), []byte("["))
	return ok && bytes.IndexAny(bytes.TrimSpace(text), "{[]") == 0
}

func openText(stream io.Reader) (input, error) {
	w := window{input: transform.NewReader(stream, unicode.BOMOverride(transform.Nop)), line: 1, unit: "line"}
	for whole := false; !whole && !startsWithArray(w.rest); _, _, whole = cutLine(w.rest, w.atEOF) {
		if err := w.slide(); err != nil {
			return input{}, err
		}
	}
	text := bytes.TrimSpace(w.rest)
	first, below, _ := cutLine(text, true)
	switch {
	case len(text) == 0:
		return input{}, errors.New("the file is empty")
	case bytes.IndexByte(first[:min(len(first), 32)], 0) >= 0:
		return input{}, errors.New("this is a binary file, or UTF-16 without a byte-order mark; save it as UTF-8 CSV, TSV or JSON Lines, or as Parquet")
	}
	open := openDelimited
	// An array too may be below a title.
	if isArray := startsWithArray(text) || startsWithArray(below) && !bytes.ContainsAny(first, "[{"); isArray || startsWithObjects(text) {
		open = func(w window, columns Columns) (source, error) { //nolint:unparam // as openDelimited
			return newJSONSource(w, columns, isArray), nil
		}
	}
	w.shared = true
	head := w
	head.atEOF = true
	return input{
		whole: func(columns Columns) (source, error) { return open(w, columns) },
		head:  func(columns Columns) (source, error) { return open(head, columns) },
	}, nil
}
