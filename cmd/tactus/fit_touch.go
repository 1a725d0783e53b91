package main

import (
	"errors"
	"os"
	"slices"

	"github.com/tactus-auth/tactus/internal/lib/atomicfile"
	"github.com/tactus-auth/tactus/internal/research/eval"
	"github.com/tactus-auth/tactus/touch"
)

type fitTouchCmd struct {
	files
	Portable bool   `help:"Leave out what ties it to one layout and one kind of phone."`
	Output   string `short:"o" required:"" placeholder:"FILE" help:"Where to write the population."`
}

func (c *fitTouchCmd) Run(a *app) error {
	if err := errors.Join(checkDir(c.Output), tableFile(c.Output).checkNotInput(c.Files)); err != nil {
		return err
	}
	samples, err := c.readAny(a.out, c.Files...)
	if err != nil {
		return err
	}
	names, typists := eval.TouchTypists(samples)
	typists = slices.DeleteFunc(typists, func(t touch.Typist) bool { return !t.Usable() })
	fit := touch.Fit
	if c.Portable {
		fit = touch.FitPortable
	}
	population, err := fit(typists)
	if err != nil {
		return err
	}
	data, err := population.MarshalBinary()
	if err != nil {
		return err
	}
	if err := atomicfile.Write(c.Output, func(f *os.File) error {
		_, err := f.Write(data)
		return err
	}); err != nil {
		return err
	}
	if skipped := len(names) - len(typists); !a.out.object(map[string]int{"subjects": len(typists), "skipped": skipped}) {
		a.out.line("fitted on %s", eval.Headcount(len(typists), skipped, "presses"))
	}
	return nil
}
