package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"golang.org/x/term"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/admin"
	"github.com/tactus-auth/tactus/internal/lib/atomicfile"
	"github.com/tactus-auth/tactus/internal/store"
)

type backupCmd struct {
	File        string `arg:"" help:"Where to write it, or - for standard output. An earlier backup there is replaced once the new one is whole."`
	SkipDamaged bool   `help:"Leave out rows that do not decrypt, instead of failing."`
}

func (c *backupCmd) Run(ctx context.Context, a *app) error {
	if err := c.checkDestination(a.JSON); err != nil {
		return err
	}
	ctx, stop := interruptible(ctx)
	defer stop()
	var report store.BackupReport
	err := a.withEngine(ctx, false, func(engine *tactus.Engine) error {
		write := func(to io.Writer) (err error) {
			report, err = admin.Of(engine).Store.Backup(ctx, to, store.BackupOptions{SkipDamaged: c.SkipDamaged})
			return err
		}
		if c.File == "-" {
			return write(a.out.stdout)
		}
		return atomicfile.Write(c.File, func(draft *os.File) error { return write(draft) })
	})
	if errors.Is(err, store.ErrDamaged) && !c.SkipDamaged {
		return fmt.Errorf("%w; --skip-damaged backs up the rest, which restore --replace can then put in its place", err)
	} else if err != nil {
		return err
	}
	if report.Damaged > 0 {
		a.out.note("left out %s", counted(report.Damaged, "damaged row"))
	}
	if report.Unlogged {
		a.out.note("the store cannot be written, so its audit log does not show this backup")
	}
	if c.File != "-" && !a.out.object(report) {
		a.out.line("backed up %s to %s", describeContents(report.Contents), c.File)
		a.out.note("the backup opens only with the encryption key, which is not in it; keep a copy of the key elsewhere")
	}
	return nil
}

// checkDestination refuses to replace a file that is not a backup, such as the store or its key.
func (c *backupCmd) checkDestination(asJSON bool) error {
	if c.File == "-" {
		if asJSON || term.IsTerminal(int(os.Stdout.Fd())) {
			return errors.New("a backup can go to standard output only through a pipe or into a file, and without --json")
		}
		return nil
	}
	existing, err := os.Open(c.File)
	if err != nil {
		return checkDir(c.File)
	}
	defer func() { _ = existing.Close() }() // only read
	if info, err := existing.Stat(); err != nil || !info.Mode().IsRegular() || info.Size() > 0 && !store.IsBackup(existing) {
		return fmt.Errorf("%s exists and is not a backup; choose another name", c.File)
	}
	return nil
}

func describeContents(c store.Contents) string {
	return counted(c.Accounts, "account") + " and " + counted(c.Sessions, "live session")
}

type restoreCmd struct {
	File     string `arg:"" help:"The backup, or - for standard input. If it was made under another key than the store's, set TACTUS_BACKUP_KEY."`
	Replace  bool   `help:"Erase what the store holds, if it is not empty."`
	Erasures string `placeholder:"FILE" help:"Output of \"tactus log --json\", whose erasures are applied again as well as those in the store's own log."`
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
	restored, err := restore(ctx, a.storeConfig(), from, options)
	if errors.Is(err, store.ErrNotEmpty) {
		return fmt.Errorf("%w; to erase what %s holds and put the backup in its place, add --replace", err, a.storeName())
	} else if err != nil {
		return fmt.Errorf("restoring %s: %w", c.File, err)
	}
	if !a.out.object(restored) {
		a.out.line("restored %s to %s, as of %s", describeContents(restored.Contents), a.storeName(), restored.Taken.Format(time.RFC3339))
		if restored.Erased > 0 || c.Erasures != "" {
			a.out.line("left out %s erased since", counted(restored.Erased, "account"))
		}
	}
	return nil
}

func restore(ctx context.Context, cfg tactus.Config, from io.Reader, o store.RestoreOptions) (store.Restoration, error) {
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
	return store.Restore(ctx, into, backup, o)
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

type rotateKeyCmd struct{}

func (rotateKeyCmd) Help() string {
	return "Give the new key as TACTUS_NEW_ENCRYPTION_KEY, first to every running server and then to this command. " +
		"A store that keeps its own key needs neither. If the command is cut short, run it again."
}

func (rotateKeyCmd) Run(ctx context.Context, a *app) error {
	return a.withEngine(ctx, false, func(engine *tactus.Engine) error {
		rotation, err := admin.Of(engine).Store.Rotate(ctx)
		if err != nil || a.out.object(rotation) {
			return err
		}
		a.out.line("the store is under its new key; encrypted %s anew", counted(rotation.Accounts, "account"))
		if rotation.OldKeyFile != "" {
			a.out.line("the old key, which earlier backups need, is in %s", rotation.OldKeyFile)
			a.out.line("copy encryption.key elsewhere again now: later backups open only with the new key")
		} else {
			a.out.line("now make the new key TACTUS_ENCRYPTION_KEY, and keep the old one for as long as its backups")
		}
		return nil
	})
}
