package main

import (
	"cmp"
	"context"
	"time"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/admin"
	"github.com/tactus-auth/tactus/internal/store"
)

type logCmd struct {
	Account  string         `placeholder:"NAME" help:"Only this account's entries, even if it has been erased."`
	Action   []store.Action `placeholder:"ACTION" enum:"enroll,export,find_duplicates,erase,remove_device,reject,too_many_attempts,end_session,mark_fraud,create_key,revoke_key,backup,restore,rotate_key,remove_damaged" help:"Only these: ${enum}."`
	Removals bool           `help:"Only what a restore repeats, for its --erasures. With --action, those as well."`
	Since    time.Time      `placeholder:"YYYY-MM-DD" format:"2006-01-02" help:"Only from this day on, in UTC."`
}

func (c *logCmd) Run(ctx context.Context, a *app) error {
	if c.Removals {
		c.Action = append(c.Action, store.Removals...)
	}
	return a.withEngine(ctx, false, func(engine *tactus.Engine) error {
		a.out.columns("time", "action", "about", "actor")
		for entry, err := range admin.Of(engine).Store.Log(ctx, store.LogQuery{Since: c.Since, Actions: c.Action, Account: c.Account}) {
			if err != nil {
				return err
			}
			a.out.record(entry, entry.Time.Format(time.RFC3339), entry.Action, cmp.Or(entry.Account, c.Account, entry.Subject, "-"), entry.Actor)
		}
		return nil
	})
}
