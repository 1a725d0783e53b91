package main

import (
	"fmt"
	"iter"
	"runtime/debug"
	"slices"

	"github.com/tactus-auth/tactus/internal/table"
)

type convertCmd struct {
	files
	Output tableFile `short:"o" required:"" placeholder:"FILE" help:"A .csv, .tsv, .jsonl or .parquet file; - is standard output."`
}

func (c *convertCmd) Validate() error { return c.Output.checkNotInput(c.Files) }

func (c *convertCmd) Run(a *app) error {
	collectOften()
	samples, err := c.readAny(a.out, c.Files...)
	if err != nil {
		return err
	}
	return a.writeTable(c.Output, slices.Values(samples))
}

// collectOften saves memory in a command that holds whole tables. By default the heap
// may grow to twice their size, yet they hold few pointers and are cheap to collect.
func collectOften() { debug.SetGCPercent(10) }

// writeTable writes to a file and says so, or to standard output for "-".
func (a *app) writeTable(path tableFile, samples iter.Seq[table.Sample]) error {
	if path == "-" {
		return table.Write(a.out.stdout, a.streamFormat(), samples)
	}

	written := struct {
		Output     tableFile `json:"output"`
		Samples    int       `json:"samples"`
		Keystrokes int       `json:"keystrokes"`
		Entries    int       `json:"entries,omitempty"`
		Pointer    int       `json:"pointer_events,omitempty"`
	}{Output: path}
	err := table.WriteFile(string(path), func(yield func(table.Sample) bool) {
		written.Samples, written.Keystrokes, written.Entries, written.Pointer = 0, 0, 0, 0 // the writer goes through them twice
		for s := range samples {
			written.Samples, written.Keystrokes = written.Samples+1, written.Keystrokes+s.Timeline.Len()
			written.Entries, written.Pointer = written.Entries+len(s.Entries), written.Pointer+len(s.Pointer)
			if !yield(s) {
				return
			}
		}
	})
	if err == nil && !a.out.object(written) {
		counts := fmt.Sprintf("samples: %d, keystrokes: %d", written.Samples, written.Keystrokes)
		if written.Entries > 0 {
			counts += fmt.Sprintf(", entries: %d", written.Entries)
		}
		if written.Pointer > 0 {
			counts += fmt.Sprintf(", pointer events: %d", written.Pointer)
		}
		a.out.line("wrote %s (%s)", path, counts)
	}
	return err
}
