package main

import (
	"cmp"
	"context"
	"fmt"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/admin"
)

type scanCmd struct {
	Remove bool `help:"Delete them. A later restore brings back those that its backup holds."`
}

func (c *scanCmd) Run(ctx context.Context, a *app) error {
	return a.withEngine(ctx, false, func(engine *tactus.Engine) error {
		s := admin.Of(engine).Store
		damaged, err := s.Scan(ctx)
		if err != nil {
			return err
		}
		a.out.columns("kind", "id", "account")
		for _, r := range damaged {
			a.out.record(r, r.Kind, r.ID, cmp.Or(r.Account, r.Subject, "-"))
		}
		switch found := counted(len(damaged), "damaged row"); {
		case len(damaged) == 0:
			a.out.note("every row is intact")
		case !c.Remove:
			return fmt.Errorf("found %s; restore a backup, or delete what is damaged with --remove", found)
		default:
			if err = s.RemoveDamaged(ctx, damaged); err == nil {
				a.out.note("removed %s", found)
			}
		}
		return err
	})
}
