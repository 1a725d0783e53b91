package tactus

import (
	"context"
	"fmt"
	"io"

	"github.com/tactus-auth/tactus/internal/store"
)

// ErrNotEmpty refuses a restore that would replace accounts or sessions unasked.
var ErrNotEmpty = store.ErrNotEmpty

// BackupOptions say what a backup may leave out:
//
//	SkipDamaged bool // rows that do not decrypt, instead of returning ErrDamaged
type BackupOptions = store.BackupOptions

// BackupContents describes a backup:
//
//	Taken              time.Time
//	Accounts, Sessions int
type BackupContents = store.Contents

// A BackupReport says what [Engine.Backup] wrote:
//
//	BackupContents
//	Damaged  int  // rows left out
//	Unlogged bool // whether the store could not be written, so that the audit log lacks the backup
type BackupReport = store.BackupReport

// Backup writes the whole store as it is at one moment, while others go on using
// it. The backup is encrypted with the store's key, and does not hold that key.
func (e *Engine) Backup(ctx context.Context, to io.Writer, o BackupOptions) (BackupReport, error) {
	return e.store.Backup(ctx, to, o)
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

// A Restoration says what [Restore] brought back:
//
//	BackupContents
//	Erased int // names that were left out, having been erased since
type Restoration = store.Restoration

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
	return store.Restore(ctx, options, backup, store.RestoreOptions{Replace: o.Replace, Log: o.Log})
}

// A Rotation says what [Engine.RotateKey] did:
//
//	Accounts   int    // encrypted anew
//	OldKeyFile string // where a store that keeps its own key has put the old one
type Rotation = store.Rotation

// RotateKey changes the store's key to Config.NewEncryptionKey, and encrypts all
// of it anew. A store that keeps its own key makes the new one itself. Engines
// that lack the new key stop working. If RotateKey is cut short nothing is lost,
// and calling it again finishes the job.
func (e *Engine) RotateKey(ctx context.Context) (Rotation, error) { return e.store.Rotate(ctx) }
