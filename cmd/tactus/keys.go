package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/alecthomas/kong"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/admin"
	"github.com/tactus-auth/tactus/internal/store"
)

type keysCmd struct {
	List   listKeysCmd  `cmd:"" default:"1" help:"List the stored keys, without their secrets."`
	Create createKeyCmd `cmd:"" help:"Make a key and print it, once. A running server accepts it at once."`
	Revoke revokeKeyCmd `cmd:"" help:"Stop a key from working, at once."`
}

// A keyRecord is a key as the commands print it.
type keyRecord struct {
	store.APIKey
	Scopes []admin.Scope `json:"scopes"`
	Secret string        `json:"key,omitempty"`
}

type listKeysCmd struct{}

func (listKeysCmd) Run(ctx context.Context, a *app) error {
	return a.withEngine(ctx, false, func(engine *tactus.Engine) error {
		keys, err := admin.Of(engine).Store.Keys(ctx)
		a.out.columns("id", "created", "label", "scopes")
		for _, key := range keys {
			scopes := admin.ScopesOf(key.ID)
			a.out.record(keyRecord{APIKey: key, Scopes: scopes}, key.ID, key.Created.Format(time.RFC3339), key.Label, strings.Trim(fmt.Sprint(scopes), "[]"))
		}
		return err
	})
}

type createKeyCmd struct {
	Label string        `arg:"" optional:"" help:"What the key is for."`
	Scope []admin.Scope `placeholder:"LIST" help:"What it may call, from sessions, accounts, export, history and metrics. Without this, all of them."`
}

// Validate keeps an unset variable in a script from making a key with every scope.
func (c *createKeyCmd) Validate(parsed *kong.Context) error {
	if len(c.Scope) == 0 && slices.ContainsFunc(parsed.Flags(), func(f *kong.Flag) bool { return f.Name == "scope" && f.Set }) {
		return errors.New("--scope is empty; name some scopes, or leave it out for all of them")
	}
	return nil
}

func (c *createKeyCmd) Run(ctx context.Context, a *app) error {
	return a.withEngine(ctx, true, func(engine *tactus.Engine) error {
		key, secret, err := admin.Of(engine).CreateAPIKey(ctx, c.Label, c.Scope...)
		if err != nil {
			return err
		}
		a.out.record(keyRecord{key, admin.ScopesOf(key.ID), secret}, secret)
		return nil
	})
}

type revokeKeyCmd struct {
	ID string `arg:"" help:"The key's ID, as list shows it."`
}

func (c *revokeKeyCmd) Run(ctx context.Context, a *app) error {
	return a.withEngine(ctx, false, func(engine *tactus.Engine) error {
		if err := admin.Of(engine).RevokeAPIKey(ctx, c.ID); err != nil {
			return err
		}
		a.out.record(map[string]any{"id": c.ID, "revoked": true}, "revoked "+c.ID)
		return nil
	})
}
