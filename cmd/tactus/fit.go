package main

import (
	"context"
	"fmt"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/research/eval"
)

type fitCmd struct{}

func (fitCmd) Run(ctx context.Context, a *app) error {
	return a.withEngine(ctx, false, func(engine *tactus.Engine) error {
		fits, err := engine.Fit(ctx)
		a.out.columns("channel", "accounts", "eer", "95% interval", "adopted", "waiting for")
		for _, f := range fits {
			rate, interval, adopted := "-", "-", "no"
			if f.EER != nil {
				rate, interval = eval.Percent(*f.EER), fmt.Sprint(eval.Percent(f.Interval[0]), " to ", eval.Percent(f.Interval[1]))
			}
			if f.Adopted {
				adopted = "yes"
			}
			a.out.record(f, f.Channel, f.Accounts, rate, interval, adopted, f.Waiting)
		}
		return err
	})
}
