// Package table reads and writes typing as CSV, TSV, JSON Lines and Parquet.
package table

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/tactus-auth/tactus/timeline"
)

// Limits on one file.
const (
	maxLineBytes    = 1 << 20
	maxColumns      = 1024
	maxRows         = 500_000_000
	maxSamples      = 5_000_000
	maxKeyNames     = 100_000
	maxPipedParquet = 1 << 30

	// Parquet takes about three bytes for a row of typing, a tenth of its size unpacked.
	maxRowsPerByte = 100
	maxExpansion   = 1000
)

// A Sample is the input of one subject in one session.
type Sample struct {
	Subject, Session string

	// Labels are the other columns that have one value throughout the sample.
	Labels map[string]string

	Timeline timeline.Timeline

	// Touches is nil for a keyboard. For a drawn one, it has an entry for each
	// keystroke of Timeline, in order.
	Touches []Touch

	// Entries are the rows that have a field and an entry, in order of first appearance.
	Entries []timeline.Entry

	// Pointer is the move, scroll and button events, in order.
	Pointer []timeline.PointerEvent

	// Pastes are the rows that have a count of pasted characters.
	Pastes []timeline.Paste
}

// A Touch is where and how a finger landed. What was not measured is NaN.
type Touch struct {
	Key                          string
	X, Y, Pressure, Size         float64
	GravityX, GravityY, GravityZ float64
}

// measures lists the numbers of a touch in the order of their roles.
func (t *Touch) measures() [measureCount]*float64 {
	return [...]*float64{&t.X, &t.Y, &t.Pressure, &t.Size, &t.GravityX, &t.GravityY, &t.GravityZ}
}

// Options say how to read a file. The zero value reads the standard columns.
type Options struct {
	Columns Columns

	// Stdin is read for the path "-". It defaults to [os.Stdin].
	Stdin io.Reader
}

// ReadFile returns the samples of a file in order of first appearance. The
// format is told from the content, and the path "-" is standard input. A
// directory of Parquet files is read as one table.
func ReadFile(path string, opts Options) ([]Sample, Report, error) {
	name, parts := path, []string{path}
	if path == "-" {
		name = "standard input"
	} else if info, err := os.Stat(path); err == nil && info.IsDir() {
		if parts, err = partsOf(path); err != nil {
			return nil, Report{}, fileError(path, err)
		}
	}
	r := newReader()
	var samples []Sample
	for i, part := range parts {
		subject := baseName(part)
		if path == "-" {
			subject = "stdin"
		} else if strings.EqualFold(filepath.Ext(filepath.Clean(path)), ".parquet") {
			subject = baseName(path)
		}
		columns := opts.Columns
		columns.partitions = partitionsOf(part)
		err := withInput(part, opts.Stdin, func(file input) error {
			err := r.add(file.whole, columns, subject)
			if err != nil && part != path {
				name = part
			}
			if err == nil && i == len(parts)-1 {
				if samples, err = r.finish(); err == nil {
					r.doubtHolds(file)
				}
			}
			return advise(err, file, columns)
		})
		if err != nil {
			return nil, r.report, fileError(name, err)
		}
	}
	return samples, r.report, nil
}

func baseName(path string) string {
	name := filepath.Base(path)
	return strings.TrimSuffix(name, filepath.Ext(name))
}

// An input is a file whose format is known, but not yet its layout.
type input struct {
	whole opener // It can be used once.
	head  opener // It gives at least the first rows, as often as needed.
}

type opener func(Columns) (source, error)

func withInput(path string, stream io.Reader, use func(input) error) error {
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer func() { _ = file.Close() }()
		stream = file
	} else if stream == nil {
		stream = os.Stdin
	}
	file, err := openInput(stream)
	if err != nil {
		return err
	}
	return use(file)
}

// fileError names the file once, whether or not err already does.
func fileError(name string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("%s: %w", name, err)
}

// A source fills batches with the rows of one format.
type source interface {
	// next fills b, and returns io.EOF in place of a batch after the last.
	next(b *batch) error
}

// batchRows is the most rows that a batch holds.
const batchRows = 1024

// A batch is some rows of a table, by column. Its cells are valid until the
// next batch is read.
type batch struct {
	layout  *layout
	columns []column

	// unit is what positions count: "line" or "row".
	unit      string
	positions []int

	// broken are the rows that could not be split into cells.
	broken []badRow

	// packedIn is the Parquet file that the rows are from, or nil.
	packedIn *parquetFile
}

// A column holds text, or numbers if its source has them ready.
type column struct {
	text    [][]byte
	numbers []float64
}

// reset empties the batch for rows of the given layout.
func (b *batch) reset(l *layout) {
	b.layout, b.positions, b.broken = l, b.positions[:0], b.broken[:0]
	for len(b.columns) < len(l.names) {
		b.columns = append(b.columns, column{})
	}
	for i, c := range b.columns {
		b.columns[i] = column{c.text[:0], c.numbers[:0]}
	}
}

// addRow adds a row of text, which may lack its last cells.
func (b *batch) addRow(position int, cells [][]byte) {
	b.positions = append(b.positions, position)
	for _, i := range b.layout.used {
		var cell []byte
		if i < len(cells) {
			cell = cells[i]
		}
		b.columns[i].text = append(b.columns[i].text, cell)
	}
}

// foreignFormats are files that people mistake for tables, by their first bytes.
var foreignFormats = []struct{ magic, advice string }{
	{"PK\x03\x04", "this is an Excel workbook or a zip archive; save the sheet as CSV, or unpack it"},
	{"\xd0\xcf\x11\xe0", "this is an Excel workbook; save the sheet as CSV"},
	{"\x1f\x8b", "this is compressed with gzip; unpack it, or pipe it through gunzip"},
}

func openInput(stream io.Reader) (input, error) {
	buffered := bufio.NewReaderSize(stream, 16)
	magic, err := buffered.Peek(4)
	if err != nil && !errors.Is(err, io.EOF) {
		return input{}, err
	}
	for _, format := range foreignFormats {
		if bytes.HasPrefix(magic, []byte(format.magic)) {
			return input{}, errors.New(format.advice)
		}
	}
	if string(magic) != parquetMagic {
		return openText(buffered)
	}
	if file, ok := stream.(*os.File); ok {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			return parquetInput(file, info.Size()), nil
		}
	}
	// Parquet keeps its index at the end, so a pipe must be read whole.
	data, err := io.ReadAll(io.LimitReader(buffered, maxPipedParquet+1))
	if err != nil {
		return input{}, err
	}
	if len(data) > maxPipedParquet {
		return input{}, errors.New("piped Parquet is limited to 1 GiB; give the file's name instead")
	}
	return parquetInput(bytes.NewReader(data), int64(len(data))), nil
}
