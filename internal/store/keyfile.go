package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/tactus-auth/tactus/internal/lib/atomicfile"
)

// An embedded store that is given no key keeps its own in these files.
const (
	keyFile     = "encryption.key"
	nextKeyFile = keyFile + ".new" // until the database is made, or a rotation ends
	oldKeyFiles = keyFile + ".retired-"
)

// encryptionKeys returns the keys that may open the store. Files are read anew
// each time, so that a running process follows a rotation.
func (o Options) encryptionKeys() (keys []Key, err error) {
	if o.NewKey != nil {
		keys = append(keys, *o.NewKey)
	}
	if o.Key != nil {
		return append(keys, *o.Key), nil
	}
	if o.Database != "" {
		return nil, fmt.Errorf("%w: PostgreSQL needs TACTUS_ENCRYPTION_KEY; for a new store, make one with: openssl rand -base64 32", ErrMissingKey)
	}
	// In this order, since a rotation renames the first to the second.
	for _, name := range []string{nextKeyFile, keyFile} {
		if key, err := readKey(filepath.Join(o.Dir, name)); err == nil {
			keys = append(keys, key)
		} else if !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	if keys == nil {
		return nil, fmt.Errorf("%w: set TACTUS_ENCRYPTION_KEY, or put %s back", ErrMissingKey, keyFile)
	}
	return keys, nil
}

// IsKeyOf reports whether the embedded store in a directory keeps key as its own.
func IsKeyOf(dir string, key Key) bool {
	own, err := readKey(filepath.Join(dir, keyFile))
	return err == nil && own == key && exists(filepath.Join(dir, databaseFile))
}

// currentAndRetiredKeys adds the retired keys to encryptionKeys, and leaves out any that cannot be read.
func (o Options) currentAndRetiredKeys() []Key {
	keys, _ := o.encryptionKeys()
	retired, _ := fs.Glob(os.DirFS(o.Dir), oldKeyFiles+"*")
	for _, name := range retired {
		if key, err := readKey(filepath.Join(o.Dir, name)); err == nil {
			keys = append(keys, key)
		}
	}
	return keys
}

func readKey(path string) (Key, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return Key{}, err
	}
	key, _ := ParseKey(string(text)) // its errors suggest making a key, which would not open this store
	if key == nil {
		return Key{}, fmt.Errorf("%w: %s does not hold 32 bytes in base64; put your copy of it back", ErrWrongKey, filepath.Base(path))
	}
	return *key, nil
}

func writeKey(path string, key Key) error {
	return atomicfile.Write(path, func(draft *os.File) error {
		_, err := fmt.Fprintln(draft, key.text())
		return err
	})
}

func readOrMakeKey(path string) (Key, error) {
	if key, err := readKey(path); !errors.Is(err, fs.ErrNotExist) {
		return key, err
	}
	key := newKey()
	return key, writeKey(path, key)
}
