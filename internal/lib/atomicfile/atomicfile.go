// Package atomicfile writes files that a crash leaves whole or untouched.
package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
)

const draftPrefix = ".tactus-draft-"

// Write calls fill on a temporary file that only its owner can read, and then
// durably moves that to path. It first removes any such files that killed processes
// left in the directory.
func Write(path string, fill func(temp *os.File) error) error {
	dir := filepath.Dir(path)
	defer startWriting(dir)()
	temp, err := os.CreateTemp(dir, draftPrefix)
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

func drafts(dir string) []string {
	names, _ := fs.Glob(os.DirFS(dir), draftPrefix+"*") // the pattern is well formed
	return names
}

func remove(dir string, names []string) {
	for _, name := range names {
		_ = os.Remove(filepath.Join(dir, name)) // it may be another user's
	}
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
