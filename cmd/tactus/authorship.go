package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/http/ui"
	"github.com/tactus-auth/tactus/internal/lib/atomicfile"
	"github.com/tactus-auth/tactus/internal/table"
)

type authorshipCmd struct {
	files
	accountFlag
	Report reportFile `placeholder:"FILE.html" help:"Also write a page that a teacher can read, with a timeline of each sample."`
}

func (c *authorshipCmd) Run(ctx context.Context, a *app) error {
	samples, err := c.keyless(a.out, false)
	if err != nil {
		return err
	}
	var writings []ui.Writing
	err = a.withEngine(ctx, false, func(engine *tactus.Engine) error {
		a.out.columns("sample", "account", "from", "to", "verdict", "reasons")
		return eachSample(a.out, samples, func(s table.Sample) (tactus.Authorship, error) {
			return engine.Authorship(ctx, sampleOf(c.of(s), s))
		}, func(from source, found tactus.Authorship) {
			a.out.object(struct {
				tactus.Authorship
				source
			}{found, from})
			for _, s := range found.Stretches {
				a.out.row(from, found.Account, s.From, s.To, fmt.Sprintf("%s (%+.1f)", s.Verdict, s.Score), reasonsCell(found.Reasons))
			}
			if len(found.Stretches) == 0 {
				a.out.row(from, found.Account, 0, 0, "-", reasonsCell(found.Reasons))
			}
			for _, p := range found.Pastes {
				a.out.row(from, found.Account, p.After, p.After, "pasted "+counted(p.Characters, "character"), "-")
			}
			writings = append(writings, ui.Writing{Title: from.String(), Authorship: found})
		})
	})
	if c.Report == "" || len(writings) == 0 {
		return err
	}
	sources := slices.Concat(a.out.inputs, []string{fmt.Sprintf("Judged by tactus %s, with the model %s", version(), a.Model)})
	return errors.Join(err, atomicfile.Write(string(c.Report), func(f *os.File) error { return ui.WriteAuthorship(f, writings, sources) }))
}
