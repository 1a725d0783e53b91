package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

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

func (f reportFile) write(page report.Page) error {
	if f == "" {
		return nil
	}
	return page.WriteFile(string(f))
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
		return errors.New("--output names a file that is read, whose original would be lost; choose another name")
	}
	return nil
}

func checkDir(path string) error {
	if info, err := os.Stat(filepath.Dir(path)); err != nil || !info.IsDir() {
		return fmt.Errorf("cannot write %s: there is no directory %s", path, filepath.Dir(path))
	}
	return nil
}
