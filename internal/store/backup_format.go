package store

import (
	"bufio"
	"bytes"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"time"

	"filippo.io/age"

	"github.com/tactus-auth/tactus/internal/lib/must"
)

// A backup is an age file (https://age-encryption.org/v1) whose passphrase is the
// encryption key in base64. It holds a stream of gobs: a backupHeader, and then
// backupParts, with the log first and the end marker last.
//
// Gob stores the names of fields. Fields may be added to these types and to the
// types inside them, but none may be renamed.
const backupVersion = 1

type backupHeader struct {
	Version  int
	Taken    time.Time
	Identity Key
}

type backupPart struct {
	Log      []Entry
	Keys     []keyRow
	Counts   []countRow
	Accounts []Account
	Records  []backupRecord
	History  []backupHistory
	End      bool
}

type backupRecord struct {
	Record  Record
	Dossier ID // of its state; gob stores the name of the field, so it cannot change
	Used    int64
}

// scryptWork can be low, since the passphrase has 256 random bits.
const scryptWork = 10

// encryptBackup returns a writer whose Close finishes the file.
func encryptBackup(to io.Writer, key Key) (io.WriteCloser, error) {
	recipient := must.Get(age.NewScryptRecipient(key.text()))
	recipient.SetWorkFactor(scryptWork)
	return age.Encrypt(to, recipient)
}

// A Backup is a backup that has been opened, and can be restored once.
type Backup struct {
	header backupHeader
	parts  *gob.Decoder
}

// Taken returns when the backup was made.
func (b *Backup) Taken() time.Time { return b.header.Taken }

// maxAgeHeader is many times the length of ours.
const maxAgeHeader = 4096

// IsBackup reports whether a file starts as a backup does.
func IsBackup(file io.Reader) bool {
	header, err := age.ExtractHeader(io.LimitReader(file, maxAgeHeader))
	return err == nil && bytes.Contains(header, fmt.Appendf(nil, " %d\n", scryptWork))
}

// OpenBackup reads the start of a backup. If key is nil, it tries the current and
// retired keys of the store that o names.
func OpenBackup(from io.Reader, key *Key, o Options) (*Backup, error) {
	// Check the start first, or age could read all of some other kind of file into
	// memory.
	buffered := bufio.NewReaderSize(from, maxAgeHeader)
	start, err := buffered.Peek(maxAgeHeader)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if !IsBackup(bytes.NewReader(start)) {
		return nil, errors.New("it is not a backup that tactus made")
	}
	keys := o.currentAndRetiredKeys()
	if key != nil {
		keys = []Key{*key}
	}
	if len(keys) == 0 {
		return nil, fmt.Errorf("%w: a backup does not hold its key; set TACTUS_ENCRYPTION_KEY to the one that it was made under, which the first store may keep in %s", ErrMissingKey, keyFile)
	}
	identities := make([]age.Identity, len(keys))
	for i, key := range keys {
		identity := must.Get(age.NewScryptIdentity(key.text()))
		identity.SetMaxWorkFactor(scryptWork)
		identities[i] = identity
	}
	plain, err := age.Decrypt(buffered, identities...)
	if _, wrong := errors.AsType[*age.NoIdentityMatchError](err); wrong {
		return nil, fmt.Errorf("%w: the backup was made under another; give that one as TACTUS_BACKUP_KEY", ErrWrongKey)
	} else if err != nil {
		return nil, damagedBackup(err)
	}
	return decodeBackup(plain)
}

func decodeBackup(plain io.Reader) (*Backup, error) {
	b := &Backup{parts: gob.NewDecoder(plain)}
	if err := b.parts.Decode(&b.header); err != nil {
		return nil, damagedBackup(err)
	}
	if b.header.Version != backupVersion {
		return nil, fmt.Errorf("the backup is in format %d, which needs a later version of tactus", b.header.Version)
	}
	return b, nil
}

// each calls do with every part, and fails unless the backup is whole.
func (b *Backup) each(do func(backupPart) error) error {
	for {
		var part backupPart
		if err := b.parts.Decode(&part); err != nil {
			return damagedBackup(err)
		}
		if part.End {
			return nil
		}
		if err := do(part); err != nil {
			return err
		}
	}
}

// hasAccounts uses the backup up.
func (b *Backup) hasAccounts() bool {
	return errors.Is(b.each(func(part backupPart) error {
		if len(part.Accounts) > 0 {
			return errStopped
		}
		return nil
	}), errStopped)
}

func damagedBackup(err error) error { return fmt.Errorf("the backup is cut short or damaged: %w", err) }
