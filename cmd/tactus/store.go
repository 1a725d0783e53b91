package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/alecthomas/kong"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/store"
)

// chooseStore lets a flag win over a variable. Of two variables the database
// wins, since TACTUS_DATA may be only an image's or a service's default.
func (a *app) chooseStore(command *kong.Context) error {
	given := func(flag string) bool {
		return slices.ContainsFunc(command.Path, func(p *kong.Path) bool { return p.Flag != nil && p.Flag.Name == flag })
	}
	if given("data") {
		if given("database") {
			return errors.New("--data names one store, and --database another; keep one")
		}
		a.Database = ""
	}
	return nil
}

func (a *app) storeConfig() tactus.Config {
	cfg := tactus.Config{Database: a.Database, EncryptionKey: os.Getenv("TACTUS_ENCRYPTION_KEY"), NewEncryptionKey: os.Getenv("TACTUS_NEW_ENCRYPTION_KEY")}
	if a.Database == "" {
		cfg.Dir = a.Data
	}
	return cfg
}

// storeName says where the store is, without any password.
func (a *app) storeName() string {
	if a.Database != "" {
		return store.DatabaseName(a.Database)
	}
	return a.Data
}

// withEngine runs do on the store. Only with create does it make one.
func (a *app) withEngine(ctx context.Context, create bool, do func(*tactus.Engine) error) (err error) {
	cfg := a.storeConfig()
	cfg.MustExist, cfg.Policy, cfg.Log = !create, a.policy, a.log
	if cfg.Model, err = a.loadModel(); err != nil {
		return err
	}
	key, _ := store.ParseKey(cfg.EncryptionKey) // Open reports a bad one.
	moving := a.Database != "" && key != nil && store.IsKeyOf(a.Data, *key)
	cfg.MustExist = cfg.MustExist || moving
	engine, err := tactus.Open(ctx, cfg)
	switch noStore := errors.Is(err, tactus.ErrNoStore); {
	case noStore && moving:
		return fmt.Errorf("%w, and the key given is that of the store in %s; move its accounts with backup and restore, or give a new store a new key", err, a.Data)
	case noStore:
		return fmt.Errorf("%w; enrol someone first, or name another store with --data or --database", err)
	case err != nil:
		return err
	}
	err = do(engine)
	if closeErr := engine.Close(); closeErr != nil {
		return closeErr
	}
	return err
}
