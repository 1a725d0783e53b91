package main

import (
	"context"
	"fmt"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/http/ui"
)

type duplicatesCmd struct{}

func (duplicatesCmd) Run(ctx context.Context, a *app) error {
	return a.withEngine(ctx, false, func(engine *tactus.Engine) error {
		found, err := engine.Duplicates(ctx)
		if err != nil {
			return err
		}
		a.out.columns("account", "other account", "score", "pairs as alike by chance")
		for _, p := range found.Pairs {
			a.out.record(p, p.Accounts[0], p.Accounts[1], fmt.Sprintf("%.1f", p.Score), ui.Chance(p.ByChance))
		}
		if !a.JSON {
			a.out.note("found %s among %s with enough typing; roughly one pair in ten is strangers who type alike",
				counted(len(found.Pairs), "pair"), counted(found.Compared, "account"))
		}
		return nil
	})
}
