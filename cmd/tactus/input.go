package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/lib/parallel"
	"github.com/tactus-auth/tactus/internal/table"
)

// inputFlags holds the flags of every command that reads tables.
type inputFlags struct {
	Columns table.Columns `env:"TACTUS_COLUMNS" placeholder:"SPEC" help:"Map the files' own columns, by name or number, with units and values: subject=user,time_ms=#3:s,type=state:0=down:1=up."`
}

// files is the argument of a command that reads any number of tables.
type files struct {
	Files []string `arg:"" name:"file" help:"CSV, TSV, JSON or Parquet; - is standard input."`
	inputFlags
}

func (f files) samples(out *output) ([]table.Sample, error) { return f.read(out, f.Files...) }

// read returns the samples of all the files, for a command that needs typing.
func (r inputFlags) read(out *output, paths ...string) ([]table.Sample, error) {
	return r.readFiles(out, paths, true)
}

// readAny is like read, but also takes files with only a pointer's events.
func (r inputFlags) readAny(out *output, paths ...string) ([]table.Sample, error) {
	return r.readFiles(out, paths, false)
}

// readFiles notes any rows dropped.
func (r inputFlags) readFiles(out *output, paths []string, needsTyping bool) ([]table.Sample, error) {
	if err := checkStdin(paths...); err != nil {
		return nil, err
	}
	type file struct {
		samples []table.Sample
		report  table.Report
	}
	parsed, err := parallel.TryMap(paths, func(path string) (f file, err error) {
		f.samples, f.report, err = table.ReadFile(path, table.Options{Columns: r.Columns})
		if err == nil && needsTyping && f.report.Keystrokes+f.report.Entries == 0 && f.report.PointerEvents > 0 {
			err = fmt.Errorf("%s has only pointer events, and this needs keystrokes; use enroll, verify, inspect or eval --model pointer, "+
				"or, if its down and up events are keys, name them keydown and keyup", path)
		}
		return f, err
	})
	var samples []table.Sample
	fileOf, shared := map[source]string{}, false
	for i, f := range parsed {
		out.inputs = append(out.inputs, fmt.Sprintf("%s: %s, %s", paths[i], counted(len(f.samples), "sample"), f.report))
		if samples = append(samples, f.samples...); f.report.Dropped() > 0 || f.report.Doubt != "" {
			out.note("%s: %s", paths[i], f.report)
		}
		// Files such as ann/log.csv and bob/log.csv would silently be one person.
		for j := 0; j < len(f.samples) && len(paths) > 1 && !shared; j++ {
			name := sourceOf(f.samples[j])
			if shared = fileOf[name] != ""; shared {
				out.note("%s and %s both hold the sample %s, so they count as one subject; "+
					"if they are different people, give them other file names or subjects", fileOf[name], paths[i], name)
			}
			fileOf[name] = paths[i]
		}
	}
	if columns := r.Columns.String(); columns != "" {
		out.inputs = append(out.inputs, "read with --columns "+columns)
	}
	return samples, err
}

func checkStdin(paths ...string) error {
	if i := slices.Index(paths, "-"); i >= 0 && slices.Contains(paths[i+1:], "-") {
		return errors.New("standard input can be read only once")
	}
	return nil
}

// sampleOf returns all of a table's sample that the channels can use, as the service would get it.
func sampleOf(account string, s table.Sample) tactus.Sample {
	sample := tactus.Sample{Account: account, Typing: s.Timeline, Pastes: s.Pastes}
	if len(s.Entries) > 0 {
		sample.Input = sample.Input.WithEntries(s.Entries...)
	}
	if hasMouse(s) {
		sample.Input = sample.Input.WithPointer(s.Pointer)
	}
	return sample
}

// hasMouse is false for a drawn keyboard's sample, whose pointer events are fingers.
func hasMouse(s table.Sample) bool { return len(s.Pointer) > 0 && s.Touches == nil }

// source names the sample that a line of output is about.
type source struct {
	Subject string `json:"subject"`
	Session string `json:"session"`
}

func sourceOf(s table.Sample) source { return source{s.Subject, s.Session} }

func (s source) String() string {
	if s.Session == "" {
		return s.Subject
	}
	return s.Subject + "/" + s.Session
}

// eachSample runs work on all cores and prints its results in order. A sample
// that fails is noted and does not stop the rest, but the command then fails.
func eachSample[T any](out *output, samples []table.Sample, work func(table.Sample) (T, error), show func(source, T)) error {
	return eachOf(out, samples, sourceOf, work, show)
}

// eachOf is [eachSample] for anything that comes from a sample.
func eachOf[S, T any](out *output, samples []S, sourceOf func(S) source, work func(S) (T, error), show func(source, T)) error {
	const inFlight, mostNotes = 256, 10
	type outcome struct {
		value T
		err   error
	}
	progress, done, failed := out.progress("samples"), 0, 0
	for chunk := range slices.Chunk(samples, inFlight) {
		outcomes := parallel.Map(chunk, func(s S) (o outcome) {
			o.value, o.err = work(s)
			return o
		})
		for i, o := range outcomes {
			switch {
			case o.err == nil:
				show(sourceOf(chunk[i]), o.value)
			case len(samples) == 1:
				return o.err
			default:
				if failed++; failed <= mostNotes {
					out.note("sample %s: %v", sourceOf(chunk[i]), o.err)
				}
			}
		}
		done += len(chunk)
		progress(done, len(samples))
	}
	if failed > 0 {
		return fmt.Errorf("%d of %d samples were left out", failed, len(samples))
	}
	return nil
}
