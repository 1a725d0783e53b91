// Package atomicfile writes files that a crash leaves whole or untouched.
package atomicfile

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
)

// Write calls fill on a temporary file that only its owner can read, and then
// durably moves that to path.
func Write(path string, fill func(temp *os.File) error) error {
	dir := filepath.Dir(path)
	temp, err := os.CreateTemp(dir, ".tactus-draft-")
	if err != nil {
		return err
	}
	if err = errors.Join(fill(temp), temp.Sync(), temp.Close()); err == nil {
		err = os.Rename(temp.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(temp.Name()))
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
