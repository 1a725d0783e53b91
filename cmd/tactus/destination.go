package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/tactus-auth/tactus/internal/model"
	"github.com/tactus-auth/tactus/internal/research/report"
	"github.com/tactus-auth/tactus/internal/table"
)

// A reportFile is where a flag asks for a page, or empty. Like a tableFile, it
// is checked before the work, which a wrong name would otherwise waste.
type reportFile string

func (f reportFile) Validate() error {
	if f == "" {
		return nil
	}
	if err := report.CheckName(string(f)); err != nil {
		return err
	}
	return checkDir(string(f))
}

// write adds to the page what it was made from.
func (f reportFile) write(out *output, page report.Page) error {
	const mostInputs = 12
	if f == "" {
		return nil
	}
	if page.Inputs = out.inputs; len(out.inputs) > mostInputs { // The last may be the columns.
		more := fmt.Sprintf("… %d more …", len(out.inputs)-mostInputs)
		page.Inputs = slices.Concat(out.inputs[:mostInputs-1], []string{more}, out.inputs[len(out.inputs)-1:])
	}
	page.Model, page.Program = cmp.Or(page.Model, out.model, "none"), "tactus "+version()
	return page.WriteFile(string(f))
}

// loadNets returns the model of typing, and notes it for a report.
func (a *app) loadNets() (*model.Model, error) {
	m, err := model.Load(a.Model)
	if err == nil {
		a.out.model = fmt.Sprintf("%s (SHA-256 %s)", a.Model, m.Hash)
	}
	return m, err
}

// A tableFile is where a flag asks for a table, or "-" for standard output.
type tableFile string

func (f tableFile) Validate() error {
	if f == "" || f == "-" {
		return nil
	}
	if _, err := table.FormatOf(string(f)); err != nil {
		return err
	}
	return checkDir(string(f))
}

// checkNotInput refuses to replace a file that is read, since a written table lacks its
// keys and dropped rows.
func (f tableFile) checkNotInput(inputs []string) error {
	output, err := os.Stat(string(f))
	if err == nil && slices.ContainsFunc(inputs, func(path string) bool {
		input, err := os.Stat(path)
		if path == "-" {
			input, err = os.Stdin.Stat()
		}
		return err == nil && os.SameFile(input, output)
	}) {
		return fmt.Errorf("%s is a file that is read, whose original would be lost; choose another name", f)
	}
	return nil
}

// writeSheet writes to the file, or to standard output for "-".
func writeSheet[R any](a *app, f tableFile, sheet table.Sheet[R]) error {
	if f == "-" {
		return sheet.Write(a.out.stdout, a.streamFormat())
	}
	return sheet.WriteFile(string(f))
}

// streamFormat is that of a table on standard output.
func (a *app) streamFormat() table.Format {
	if a.JSON {
		return table.JSONL
	}
	return table.CSV
}

func checkDir(path string) error {
	if info, err := os.Stat(filepath.Dir(path)); err != nil || !info.IsDir() {
		return fmt.Errorf("cannot write %s: there is no directory %s", path, filepath.Dir(path))
	}
	return nil
}
