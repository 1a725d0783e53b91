// Package atomicfile writes files that a crash leaves whole or untouched.
package atomicfile

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
)

// Write has fill write a draft that only its owner can read, and then durably
// moves it to path.
func Write(path string, fill func(draft *os.File) error) error {
	dir := filepath.Dir(path)
	draft, err := os.CreateTemp(dir, ".tactus-draft-")
	if err != nil {
		return err
	}
	if err = errors.Join(fill(draft), draft.Sync(), draft.Close()); err == nil {
		err = os.Rename(draft.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(draft.Name()))
	}
	return SyncDir(dir)
}

// SyncDir makes the names in a directory durable.
func SyncDir(dir string) error {
	if runtime.GOOS == "windows" {
		return nil // it cannot sync a directory
	}
	f, err := os.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(f.Sync(), f.Close())
}
