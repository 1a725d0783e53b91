package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/evidence/pointer"
	"github.com/tactus-auth/tactus/internal/table"
)

type accountsCmd struct {
	List         listCmd         `cmd:"" default:"1" help:"List the accounts."`
	Show         showCmd         `cmd:"" help:"Show an account, its devices and its browsers."`
	Export       exportCmd       `cmd:"" help:"Print all that is kept about an account, as JSON."`
	Duplicates   duplicatesCmd   `cmd:"" help:"List the pairs of accounts that are probably one person."`
	Presses      pressesCmd      `cmd:"" help:"Write all uploaded presses with keys as a table."`
	Erase        eraseCmd        `cmd:"" help:"Erase accounts, with all that is kept about them."`
	RemoveDevice removeDeviceCmd `cmd:"" aliases:"remove-browser" help:"Forget one of an account's devices or browsers."`
}

type listCmd struct{}

func (listCmd) Run(ctx context.Context, a *app) error {
	err := a.withEngine(ctx, false, func(engine *tactus.Engine) error {
		a.out.columns("account", "keystrokes", "devices", "updated", "profile")
		for account, err := range engine.AccountSummaries(ctx) {
			if err != nil {
				return err
			}
			a.out.record(account, account.Name, account.Keystrokes, len(account.Devices), account.Updated.Format(time.RFC3339), readiness(account.Ready))
		}
		return nil
	})
	if errors.Is(err, tactus.ErrNoStore) {
		a.out.note("%v", err)
		return nil
	}
	return err
}

type accountArg struct {
	Name string `arg:"" help:"The account."`
}

type showCmd struct{ accountArg }

func (c *showCmd) Run(ctx context.Context, a *app) error {
	return a.withEngine(ctx, false, func(engine *tactus.Engine) error {
		account, err := engine.Account(ctx, c.Name)
		if err != nil || a.out.object(account) {
			return err
		}
		a.out.line("%s: %s, created %s, updated %s", account.Name, readiness(account.Ready), account.Created.Format(time.RFC3339), account.Updated.Format(time.RFC3339))
		a.out.columns("device", "mode", "events", "stored", "last used")
		for _, d := range account.Devices {
			a.out.row(d.ID, d.Mode, d.Keystrokes, d.Stored, d.LastUsed.Format(time.DateOnly))
		}
		for _, b := range account.Browsers {
			a.out.row(b.ID, "browser", "-", "-", b.Vouched.Format(time.DateOnly))
		}
		return nil
	})
}

type exportCmd struct {
	accountArg
	Output tableFile `short:"o" placeholder:"FILE" help:"Instead write the timings as a table that enroll can read, with a session for each device."`
}

func (c *exportCmd) Run(ctx context.Context, a *app) error {
	return a.withEngine(ctx, false, func(engine *tactus.Engine) error {
		export, err := engine.Export(ctx, c.Name)
		if err != nil {
			return err
		}
		if c.Output == "" {
			return json.NewEncoder(a.out.stdout).Encode(export)
		}
		var samples []table.Sample
		for _, d := range export.Devices {
			if d.Channel == pointer.Name {
				a.out.note("device %d is a pointer, whose steps have no positions to write as a table; leave out -o to get them as JSON", d.ID)
				continue
			}
			s := table.Sample{Subject: export.Name, Session: strconv.Itoa(d.ID), Entries: d.Entries}
			s.SetKeyless(d.Typing)
			samples = append(samples, s)
		}
		return a.writeTable(c.Output, slices.Values(samples))
	})
}

type eraseCmd struct {
	Names []string `arg:"" name:"name" help:"The accounts."`
}

func (c *eraseCmd) Run(ctx context.Context, a *app) error {
	return a.withEngine(ctx, false, func(engine *tactus.Engine) error {
		missing := 0 // must not keep the others from being erased
		for _, name := range c.Names {
			switch err := engine.Erase(ctx, name); {
			case errors.Is(err, tactus.ErrNotFound) && len(c.Names) > 1:
				a.out.note("%v", err)
				missing++
			case err != nil:
				return err
			default:
				a.out.record(map[string]any{"account": name, "erased": true}, "erased "+name)
			}
		}
		if missing > 0 {
			return fmt.Errorf("%d of %d accounts were not found", missing, len(c.Names))
		}
		return nil
	})
}

type removeDeviceCmd struct {
	accountArg
	Device int `arg:"" help:"The device's or browser's number, as show lists it."`
}

func (c *removeDeviceCmd) Run(ctx context.Context, a *app) error {
	return a.withEngine(ctx, false, func(engine *tactus.Engine) error {
		if err := engine.RemoveDevice(ctx, c.Name, c.Device); err != nil {
			return err
		}
		if !a.out.object(map[string]any{"account": c.Name, "removed_device": c.Device}) {
			a.out.line("removed device %d of %s", c.Device, c.Name)
		}
		return nil
	})
}
