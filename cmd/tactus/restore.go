package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tactus-auth/tactus/internal/account"
	"github.com/tactus-auth/tactus/internal/admin"
	"github.com/tactus-auth/tactus/internal/evidence/channels"
	"github.com/tactus-auth/tactus/internal/model"
	"github.com/tactus-auth/tactus/internal/store"
)

type restoreCmd struct {
	File     string `arg:"" help:"The backup, or - for standard input. If it was made under another key than the store's, set TACTUS_BACKUP_KEY."`
	Replace  bool   `help:"Erase what the store holds, if it is not empty."`
	Erasures string `placeholder:"FILE" help:"Output of \"tactus log --removals --json\", whose erasures and other removals are repeated, as well as those in the store's own log."`
}

func (c *restoreCmd) Run(ctx context.Context, a *app) (err error) {
	options := store.RestoreOptions{Replace: c.Replace}
	if c.Erasures != "" {
		if options.Log, err = readLog(c.Erasures); err != nil {
			return fmt.Errorf("--erasures: %w", err)
		}
	}
	from := os.Stdin
	if c.File != "-" {
		if from, err = os.Open(c.File); err != nil {
			return err
		}
		defer func() { _ = from.Close() }() // only read
	}
	ctx, stop := interruptible(ctx)
	defer stop()
	restored, err := a.restore(ctx, from, options)
	if errors.Is(err, store.ErrNotEmpty) {
		return fmt.Errorf("%w; to erase what %s holds and put the backup in its place, add --replace", err, a.storeName())
	} else if err != nil {
		return fmt.Errorf("restoring %s: %w", c.File, err)
	}
	if !a.out.object(restored) {
		a.describeRestoration(restored)
	}
	if restored.NoLog {
		a.out.note("this store had no audit log of the time since the backup, so whatever was erased, removed, rejected or revoked since is back; " +
			"if you have a copy of the log, restore again with --replace and --erasures")
	}
	for _, e := range restored.NotRepeated {
		if at := e.Time.Format(time.RFC3339); e.Account == "" {
			a.out.note("could not repeat the %s of %s, whose entry in the audit log is damaged", e.Action, at)
		} else {
			a.out.note("could not repeat the %s of %s, since an earlier version did not log which device; look at the account %q", e.Action, at, e.Account)
		}
	}
	return nil
}

func (a *app) describeRestoration(r store.Restoration) {
	a.out.line("restored %s to %s, as of %s", describeContents(r.Contents), a.storeName(), r.Taken.Format(time.RFC3339))
	for _, line := range []struct {
		n            int
		noun, format string
	}{
		{r.Sessions, "session", "took the trust, matches and proofs from %s; a new match or a confirm allows one again"},
		{r.Erased, "account", "left out %s erased since"},
		{r.Devices, "device", "left out %s removed since, counting browsers"},
		{r.Revoked, "API key", "left out %s revoked since"},
		{r.Rejected, "session", "rejected %s again"},
		{r.Fraud, "session", "marked %s as fraud again"},
	} {
		if line.n > 0 {
			a.out.line(line.format, counted(line.n, line.noun))
		}
	}
	if r.FitDropped {
		a.out.line("left out the site's fit, which rested on removed input; a server makes another, as does: tactus fit")
	}
}

func (a *app) restore(ctx context.Context, from io.Reader, o store.RestoreOptions) (store.Restoration, error) {
	cfg := a.storeConfig()
	into, err := admin.StoreOptions(cfg.Dir, cfg.Database, cfg.EncryptionKey, cfg.NewEncryptionKey)
	if err != nil {
		return store.Restoration{}, err
	}
	key, err := store.ParseKey(os.Getenv("TACTUS_BACKUP_KEY"))
	if err != nil {
		return store.Restoration{}, fmt.Errorf("the backup's key: %w", err)
	}
	// First, so that a wrong key makes no store.
	backup, err := store.OpenBackup(from, key, into)
	if err != nil {
		return store.Restoration{}, err
	}
	nets, err := model.Load(a.Model)
	if err != nil {
		return store.Restoration{}, err
	}
	all, err := channels.New(channels.Models{Nets: nets})
	if err != nil {
		return store.Restoration{}, err
	}
	return account.Restore(ctx, all, nets.Hash, into, backup, o)
}

// readLog refuses a file with anything but entries in it, since an erasure that
// was skipped would bring a person back.
func readLog(path string) (entries []store.Entry, _ error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // only read
	for lines := json.NewDecoder(transform.NewReader(file, unicode.BOMOverride(transform.Nop))); ; {
		var e store.Entry
		switch err := lines.Decode(&e); {
		case errors.Is(err, io.EOF) && entries == nil:
			return nil, fmt.Errorf("%s is empty, as a failed copy would be; if there were no erasures, leave the flag out", path)
		case errors.Is(err, io.EOF):
			return entries, nil
		case err != nil, !e.Valid():
			return nil, fmt.Errorf("entry %d of %s is not as \"tactus log --json\" prints it", len(entries)+1, path)
		}
		entries = append(entries, e)
	}
}
