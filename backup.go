package tactus

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/tactus-auth/tactus/internal/store"
)

// BackupOptions say what a backup may leave out.
type BackupOptions struct {
	SkipDamaged bool // rows that do not decrypt, instead of returning ErrDamaged
}

// BackupContents describes a backup.
type BackupContents struct {
	Taken    time.Time `json:"taken_at"`
	Accounts int       `json:"accounts"`
	Sessions int       `json:"sessions"`
}

// A BackupReport says what [Engine.Backup] wrote.
type BackupReport struct {
	BackupContents
	Damaged  int  `json:"damaged,omitempty"`  // rows left out
	Unlogged bool `json:"unlogged,omitempty"` // whether the store was too full or broken to log the backup
}

// Backup writes the whole store as it is at one moment, while others go on using
// it. The backup is encrypted with the store's key, and does not hold that key.
func (e *Engine) Backup(ctx context.Context, to io.Writer, o BackupOptions) (BackupReport, error) {
	r, err := e.store.Backup(ctx, to, store.BackupOptions(o))
	return BackupReport{BackupContents(r.Contents), r.Damaged, r.Unlogged}, err
}

// IsBackup reports whether a file starts as a backup does. It needs no key.
func IsBackup(file io.Reader) bool { return store.IsBackup(file) }

// RestoreOptions say what [Restore] may replace, and what it must not bring back.
type RestoreOptions struct {
	// Replace allows a store that holds accounts or sessions, which are then erased.
	Replace bool

	// BackupKey is the key that the backup was made under, if not the store's.
	BackupKey string

	// Log holds entries of the audit log that the store may lack. The erasures and
	// revocations of keys that followed the backup, here or in the store's own log,
	// are applied again.
	Log []LogEntry
}

// A Restoration says what [Restore] brought back.
type Restoration struct {
	BackupContents
	Erased int `json:"erased_since"` // names that were left out, having been erased since
}

// Restore makes the store that cfg names hold what a backup does, all at once or
// not at all. The backup may be of either kind of store. Other processes may have
// the store open, and their writes wait or fail meanwhile.
func Restore(ctx context.Context, cfg Config, from io.Reader, o RestoreOptions) (Restoration, error) {
	options, err := cfg.storeOptions()
	if err != nil {
		return Restoration{}, err
	}
	key, err := store.ParseKey(o.BackupKey)
	if err != nil {
		return Restoration{}, fmt.Errorf("the backup's key: %w", err)
	}
	// First, so that a wrong key makes no store.
	backup, err := store.OpenBackup(from, key, options)
	if err != nil {
		return Restoration{}, err
	}
	r, err := store.Restore(ctx, options, backup, store.RestoreOptions{Replace: o.Replace, Log: convert(o.Log, LogEntry.stored)})
	return Restoration{BackupContents(r.Contents), r.Erased}, err
}

// A Rotation says what [Engine.RotateKey] did.
type Rotation struct {
	Accounts   int    `json:"accounts"`               // encrypted anew
	OldKeyFile string `json:"old_key_file,omitempty"` // where a store that keeps its own key has put the old one
}

// RotateKey changes the store's key to Config.NewEncryptionKey, and encrypts all
// of it anew. A store that keeps its own key makes the new one itself. Engines
// that lack the new key stop working. If RotateKey is cut short nothing is lost,
// and calling it again finishes the job.
func (e *Engine) RotateKey(ctx context.Context) (Rotation, error) {
	r, err := e.store.Rotate(ctx)
	return Rotation(r), err
}
