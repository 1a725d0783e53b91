package main

import (
	"context"
	"time"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/admin"
	"github.com/tactus-auth/tactus/internal/store"
)

type keysCmd struct {
	List   listKeysCmd  `cmd:"" default:"1" help:"List the stored keys, without their secrets."`
	Create createKeyCmd `cmd:"" help:"Make a key and print it, once. A running server accepts it at once."`
	Revoke revokeKeyCmd `cmd:"" help:"Stop a key from working, at once."`
}

type listKeysCmd struct{}

func (listKeysCmd) Run(ctx context.Context, a *app) error {
	return a.withEngine(ctx, false, func(engine *tactus.Engine) error {
		keys, err := admin.Of(engine).Store.Keys(ctx)
		a.out.columns("id", "created", "label")
		for _, key := range keys {
			a.out.record(key, key.ID, key.Created.Format(time.RFC3339), key.Label)
		}
		return err
	})
}

type createKeyCmd struct {
	Label string `arg:"" optional:"" help:"What the key is for."`
}

func (c *createKeyCmd) Run(ctx context.Context, a *app) error {
	return a.withEngine(ctx, true, func(engine *tactus.Engine) error {
		key, secret, err := admin.Of(engine).CreateAPIKey(ctx, c.Label)
		if err != nil {
			return err
		}
		a.out.record(struct {
			store.APIKey
			Key string `json:"key"`
		}{key, secret}, secret)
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
