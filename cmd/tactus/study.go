package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/tactus-auth/tactus/clock"
	"github.com/tactus-auth/tactus/internal/model"
	"github.com/tactus-auth/tactus/internal/research/eval"
	"github.com/tactus-auth/tactus/internal/research/report"
	"github.com/tactus-auth/tactus/internal/research/study"
	"github.com/tactus-auth/tactus/internal/table"
)

type studyCmd struct {
	Clocks       clocksStudy       `cmd:"" help:"Count the devices that show each fundamental frequency (Table II)."`
	Skew         skewStudy         `cmd:"" help:"Measure what clock skew tells about a device (Figure 3, Table III)."`
	Scaling      scalingStudy      `cmd:"" help:"Measure accuracy as the population grows (Figure 6)."`
	Independence independenceStudy `cmd:"" help:"Test whether person and device vectors are related (Mantel)."`
	Permanence   permanenceStudy   `cmd:"" help:"Measure how far the vectors move as time passes (Figure 7)."`
	Profiling    profilingStudy    `cmd:"" help:"Predict labels, such as the operating system, from the device vector (Table V)."`
	Shift        shiftStudy        `cmd:"" help:"Test whether one group is harder to recognise than another (Figure 8)."`
}

// studyFlags holds what every study takes.
type studyFlags struct {
	files
	Report reportFile `placeholder:"FILE.html" help:"Also write a page with the table and plots."`
}

// present prints a result as JSON or as its tables, and writes its report.
func (s studyFlags) present(out *output) func(study.Result, error) error {
	return func(result study.Result, err error) error {
		if err != nil {
			return err
		}
		page := result.Page()
		if !out.object(result) {
			printSummary(out, page)
		}
		page.Paper = report.Monaco
		return s.Report.write(out, page)
	}
}

// load returns the model and the typing that it is to embed.
func (s studyFlags) load(a *app) (*model.Model, []table.Sample, error) {
	m, err := a.loadNets()
	if err != nil {
		return nil, nil, err
	}
	samples, err := s.samples(a.out)
	return m, samples, err
}

// stretchFlags holds what the studies that cut typing into equal stretches take.
type stretchFlags struct {
	studyFlags
	Keystrokes stretch `default:"300" help:"Keystrokes in each stretch that is embedded."`
}

type stretch int

func (s stretch) Validate() error {
	if s < model.MinKeystrokes {
		return fmt.Errorf("must be at least %d", model.MinKeystrokes)
	}
	return nil
}

type clocksStudy struct {
	studyFlags
	Top int `default:"10" help:"How many frequencies to list."`
}

func (c *clocksStudy) Run(a *app) error {
	if c.Top < 1 {
		return errors.New("--top must be at least 1")
	}
	samples, err := c.readAny(a.out, c.Files...)
	if err != nil {
		return err
	}
	return c.present(a.out)(study.CountClocks(samples, c.Top, a.out.progress("spectra")))
}

type skewStudy struct {
	studyFlags
	Hz []int `help:"The fundamentals to study (default: the three most common)."`
}

func (c *skewStudy) Run(a *app) error {
	for _, hz := range c.Hz {
		if hz < 1 || hz > clock.NyquistHz {
			return fmt.Errorf("--hz must be from 1 to %d", clock.NyquistHz)
		}
	}
	samples, err := c.readAny(a.out, c.Files...)
	if err != nil {
		return err
	}
	return c.present(a.out)(study.MeasureSkew(samples, c.Hz, a.out.progress("spectra")))
}

type scalingStudy struct {
	studyFlags
	splitFlags
}

func (c *scalingStudy) Run(ctx context.Context, a *app) error {
	collectOften()
	m, samples, err := c.load(a)
	if err != nil {
		return err
	}
	cohort, err := eval.NewCohort(samples, c.split(usualKeystrokes, usualKeystrokes))
	if err != nil {
		return err
	}
	return c.present(a.out)(study.MeasureScaling(ctx, cohort, m, a.out.progress("evaluating")))
}

type independenceStudy struct {
	stretchFlags
	Subjects int `default:"1000" help:"Take a random sample of this many subjects, if there are more."`
}

func (c *independenceStudy) Run(a *app) error {
	const least, most = 4, 5000 // the work grows with the square
	if c.Subjects < least || c.Subjects > most {
		return fmt.Errorf("--subjects must be from %d to %d", least, most)
	}
	m, samples, err := c.load(a)
	if err != nil {
		return err
	}
	return c.present(a.out)(study.MeasureIndependence(samples, m, int(c.Keystrokes), c.Subjects, a.out.progress("testing")))
}

type permanenceStudy struct{ stretchFlags }

func (c *permanenceStudy) Run(a *app) error {
	m, samples, err := c.load(a)
	if err != nil {
		return err
	}
	return c.present(a.out)(study.MeasurePermanence(samples, m, int(c.Keystrokes), a.out.progress("embedding")))
}

type profilingStudy struct {
	stretchFlags
	Label []string `placeholder:"COLUMN[:PART]" help:"What to predict: a column, or the device, os, browser or version in a column of User-Agents (default: every label)."`
}

func (c *profilingStudy) Run(a *app) error {
	m, samples, err := c.load(a)
	if err != nil {
		return err
	}
	return c.present(a.out)(study.Profile(samples, m, int(c.Keystrokes), c.Label, a.out.progress("profiling")))
}

type shiftStudy struct {
	studyFlags
	splitFlags
	Label  string   `placeholder:"COLUMN[:PART]" help:"What tells the groups apart: a column, or the device, os, browser or version in a column of User-Agents. Without it, two files are the groups."`
	First  []string `placeholder:"VALUE" help:"The label's values in the first group, if it has more than two."`
	Second []string `placeholder:"VALUE" help:"Its values in the second group (default: all the others)."`
}

func (c *shiftStudy) Run(a *app) error {
	m, groups, err := c.groups(a)
	if err != nil {
		return err
	}
	return c.present(a.out)(study.MeasureShift(groups, c.split(usualKeystrokes, usualKeystrokes), m, a.out.progress("embedding")))
}

func (c *shiftStudy) groups(a *app) (m *model.Model, groups [2]study.Group, err error) {
	if c.Label != "" {
		var samples []table.Sample
		if m, samples, err = c.load(a); err == nil {
			groups, err = study.SplitByLabel(samples, c.Label, c.First, c.Second)
		}
		return m, groups, err
	}
	if len(c.Files) != len(groups) || len(c.First)+len(c.Second) > 0 {
		return nil, groups, errors.New("name the column that tells the groups apart with --label, or give just two files")
	}
	for side, path := range c.Files {
		one := c.studyFlags
		one.Files, groups[side].Name = []string{path}, path
		if m, groups[side].Samples, err = one.load(a); err != nil {
			break
		}
	}
	return m, groups, err
}
