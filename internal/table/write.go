package table

import (
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"strings"

	"github.com/tactus-auth/tactus/internal/lib/atomicfile"
)

// A Format is a way to store a table.
type Format string

// The formats, each named by its usual extension.
const (
	CSV     Format = "csv"
	TSV     Format = "tsv"
	JSONL   Format = "jsonl"
	Parquet Format = "parquet"
)

// FormatOf returns the format that the extension of path stands for.
func FormatOf(path string) (Format, error) {
	switch format := Format(strings.ToLower(strings.TrimPrefix(filepath.Ext(path), "."))); format {
	case CSV, TSV, JSONL, Parquet:
		return format, nil
	case "ndjson":
		return JSONL, nil
	}
	return "", fmt.Errorf("%s: cannot tell the format; end the name with .csv, .tsv, .jsonl or .parquet", path)
}

// A Sheet is any table to write, with rows of type R.
type Sheet[R any] struct {
	Columns []*Column[R]
	Rows    iter.Seq[R]
}

// A Column has either Text or Number, which return "" and NaN for an empty cell.
type Column[R any] struct {
	Name   string
	Text   func(R) string
	Number func(R) float64
	Whole  bool // Every number is an integer.
	Single bool // Every number is a finite float32.
}

// Write writes the table.
func (t Sheet[R]) Write(w io.Writer, format Format) error {
	switch format {
	case CSV:
		return t.writeDelimited(w, ',')
	case TSV:
		return t.writeDelimited(w, '\t')
	case JSONL:
		return t.writeJSON(w)
	case Parquet:
		return t.writeParquet(w)
	}
	return fmt.Errorf("unknown format %q; use csv, tsv, jsonl or parquet", format)
}

// WriteFile writes in the format of the extension. Only its owner can read the
// new file, which replaces an old one either whole or not at all.
func (t Sheet[R]) WriteFile(path string) error { return writeFile(path, t.Write) }

func writeFile(path string, write func(io.Writer, Format) error) error {
	format, err := FormatOf(path)
	if err != nil {
		return err
	}
	if err := atomicfile.Write(path, func(file *os.File) error { return write(file, format) }); err != nil {
		return fileError(path, err)
	}
	return nil
}

// Write writes samples as a table that [ReadFile] reads back unchanged. The
// columns depend on all the samples, so it goes through them twice, holding
// one at a time. Both passes must yield the same.
func Write(w io.Writer, format Format, samples iter.Seq[Sample]) error {
	t, err := newOutput(samples)
	if err != nil {
		return err
	}
	return Sheet[*outputRow]{t.fields, t.rows()}.Write(w, format)
}

// WriteFile is like [Write], to a file as [Sheet.WriteFile] writes it.
func WriteFile(path string, samples iter.Seq[Sample]) error {
	return writeFile(path, func(w io.Writer, format Format) error { return Write(w, format, samples) })
}
