package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"golang.org/x/term"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/admin"
	"github.com/tactus-auth/tactus/internal/lib/atomicfile"
	"github.com/tactus-auth/tactus/internal/store"
)

type backupCmd struct {
	File        string `arg:"" help:"Where to write it, or - for standard output. An earlier backup of this store there is replaced once the new one is whole."`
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
		if err := c.checkReplaces(ctx, admin.Of(engine).Store); err != nil {
			return err
		}
		return atomicfile.Write(c.File, func(draft *os.File) error { return write(draft) })
	})
	if errors.Is(err, store.ErrDamaged) && !c.SkipDamaged {
		return fmt.Errorf("%w; --skip-damaged backs up the rest, and \"tactus scan\" lists what is damaged", err)
	} else if err != nil {
		return err
	}
	if report.Damaged > 0 {
		a.out.note("left out %s", counted(report.Damaged, "damaged row"))
	}
	if report.Unlogged {
		a.out.note("the store cannot be written, so its audit log does not show this backup")
	}
	if report.NewKey {
		a.out.note("the key has been rotated, so this backup opens only with TACTUS_NEW_ENCRYPTION_KEY")
	}
	if c.File == "-" && report.Accounts == 0 {
		a.out.note("the store has no accounts, so the backup has none")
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

func (c *backupCmd) checkReplaces(ctx context.Context, s *store.Store) error {
	earlier, err := os.Open(c.File)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err == nil {
		err = errors.Join(s.CheckReplaces(ctx, earlier), earlier.Close())
	}
	if err != nil {
		return fmt.Errorf("not replacing %s: %w. If the store was lost, restore it from that file; otherwise move the file away, or choose another name", c.File, err)
	}
	return nil
}

func describeContents(c store.Contents) string {
	return counted(c.Accounts, "account") + " and " + counted(c.Sessions, "live session")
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
