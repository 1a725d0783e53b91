package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/model"
	"github.com/tactus-auth/tactus/internal/research/eval"
	"github.com/tactus-auth/tactus/internal/table"
)

type embedCmd struct {
	files
	Output tableFile `short:"o" placeholder:"FILE" help:"Write a .csv, .tsv, .jsonl or .parquet table, with labels and a column for each number; - is standard output."`
	Window int       `placeholder:"N" help:"Embed every N keystrokes, in place of whole samples."`
	Stride int       `placeholder:"N" help:"Start a window every N keystrokes (default: the window's length)."`
	Split  bool      `help:"Embed each subject's enrolment and probe, as eval cuts them with the next three flags."`
	splitFlags
}

func (c *embedCmd) Validate() error {
	switch {
	case c.Stride < 0 || c.Stride > 0 && c.Window == 0:
		return errors.New("--stride must be at least 1, and needs --window")
	case c.Window != 0 && c.Window < tactus.MinKeystrokes:
		return fmt.Errorf("--window must be at least %d", tactus.MinKeystrokes)
	case c.Split && c.Window > 0:
		return errors.New("give either --split or --window")
	case !c.Split && c.splitFlags != splitFlags{ProbeFrom: string(eval.Next)}:
		return errors.New("--enroll, --probe and --probe-from need --split")
	}
	return cmp.Or(c.split(usualKeystrokes, usualKeystrokes).Check(), c.Output.checkNotInput(c.Files))
}

// An embedded is the vectors of one stretch of a sample.
type embedded struct {
	source
	tactus.Embedding
	Part       string            `json:"part,omitempty"`
	From       int               `json:"from"`
	Keystrokes int               `json:"keystrokes"`
	Labels     map[string]string `json:"labels,omitempty"`
}

func (c *embedCmd) Run(a *app) error {
	m, err := tactus.LoadModel(a.Model)
	if err != nil {
		return err
	}
	samples, err := c.samples(a.out)
	if err != nil {
		return err
	}
	stretches, err := c.cut(a.out, samples)
	if err != nil {
		return err
	}
	var rows []*embedded
	if c.Output == "" {
		a.out.columns("sample", "from", "keystrokes", "person (whole with --json or -o)", "device")
	}
	leftOut := eachOf(a.out, stretches, func(s namedStretch) source { return sourceOf(s.Sample) }, func(s namedStretch) (*embedded, error) {
		e, err := m.Embed(s.Timeline)
		return &embedded{sourceOf(s.Sample), e, s.part, s.From, s.Timeline.Len(), s.Labels}, err
	}, func(from source, e *embedded) {
		if c.Output == "" {
			a.out.record(e, from, e.From, e.Keystrokes, abridged(e.Person), abridged(e.Device))
		} else {
			rows = append(rows, e)
		}
	})
	if len(rows) == 0 {
		return leftOut
	}
	if err := writeSheet(a, c.Output, sheetOf(rows)); err != nil {
		return err
	}
	if c.Output != "-" && !a.out.object(map[string]any{"output": c.Output, "rows": len(rows)}) {
		a.out.line("wrote %s (%s)", c.Output, counted(len(rows), "row"))
	}
	return leftOut
}

type namedStretch struct {
	eval.Stretch
	part string // of a split
}

// cut returns what is to be embedded, and notes what is too short for that.
func (c *embedCmd) cut(out *output, samples []table.Sample) (stretches []namedStretch, _ error) {
	short, lacking := 0, fmt.Sprintf("samples that have fewer than %d keystrokes", c.Window)
	if split := c.split(usualKeystrokes, usualKeystrokes); c.Split {
		for _, sessions := range table.BySubject(samples) {
			if enrolled, probe, ok := split.Cut(sessions); ok {
				stretches = append(stretches, namedStretch{enrolled, "enroll"}, namedStretch{probe, "probe"})
			} else {
				short++
			}
		}
		samples, lacking = nil, "subjects who do not have "+split.Need()
	}
	window := c.Window
	for _, s := range samples {
		n := s.Timeline.Len()
		if window == 0 {
			stretches = append(stretches, namedStretch{Stretch: eval.Stretch{Sample: s}})
			continue
		}
		if n < window {
			short++
		}
		for from := 0; from <= n-window; from += min(cmp.Or(c.Stride, window), n) {
			stretches = append(stretches, namedStretch{Stretch: eval.StretchOf(s, from, window)})
		}
	}
	if len(stretches) == 0 {
		return nil, fmt.Errorf("there are only %s", lacking)
	}
	if short > 0 {
		out.note("left out %d %s", short, lacking)
	}
	return stretches, nil
}

// sheetOf gives each label, and each number of each vector, a column.
func sheetOf(rows []*embedded) table.Sheet[*embedded] {
	type column = table.Column[*embedded]
	columns := []*column{
		{Name: "subject", Text: func(e *embedded) string { return e.Subject }},
		{Name: "session", Text: func(e *embedded) string { return e.Session }},
	}
	if rows[0].Part != "" {
		columns = append(columns, &column{Name: "part", Text: func(e *embedded) string { return e.Part }})
	}
	columns = append(columns,
		&column{Name: "from", Whole: true, Number: func(e *embedded) float64 { return float64(e.From) }},
		&column{Name: "keystrokes", Whole: true, Number: func(e *embedded) float64 { return float64(e.Keystrokes) }})

	// A prefix keeps a label such as device_type apart from the vectors.
	labels := map[string]string{}
	for _, e := range rows {
		maps.Copy(labels, e.Labels)
	}
	for _, name := range slices.Sorted(maps.Keys(labels)) {
		columns = append(columns, &column{Name: "label_" + name, Text: func(e *embedded) string { return e.Labels[name] }})
	}
	for _, kind := range eval.Kinds {
		vector := func(e *embedded) []float32 { return kind.Vector(model.Embedding(e.Embedding)) }
		for i := range vector(rows[0]) {
			columns = append(columns, &column{Name: fmt.Sprintf("%s_%d", kind, i), Single: true, Number: func(e *embedded) float64 { return float64(vector(e)[i]) }})
		}
	}
	return table.Sheet[*embedded]{Columns: columns, Rows: slices.Values(rows)}
}

type abridged []float32

func (v abridged) String() string {
	return fmt.Sprintf("%+.3f … of %d", []float32(v[:min(len(v), 3)]), len(v))
}
