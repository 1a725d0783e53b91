//go:build unix

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/tactus-auth/tactus/bench/internal/meter"
	"github.com/tactus-auth/tactus/bench/internal/rig"
)

// timeCommands runs each in a new process, on all cores, in the program's directory.
// The processor time leaves out PostgreSQL's.
func timeCommands(program meter.Program, store rig.Store, lines ...string) error {
	for _, line := range lines {
		start := time.Now()
		used, err := program.RunWith(store.Variables(), strings.Fields(line)...)
		if err != nil {
			return err
		}
		fmt.Printf("%-32s takes %.1f s, with %.1f s of processor time and %.0f MB\n", "tactus "+line, time.Since(start).Seconds(), used.Seconds, used.Bytes/1e6)
	}
	return nil
}

func measureCommands(program meter.Program, store rig.Store) error {
	if _, err := program.Run("simulate", "--subjects=1", "--keystrokes=300", "--output=sample.csv"); err != nil {
		return err
	}
	return timeCommands(program, store, "accounts list", "accounts list --json", "identify sample.csv", "fit")
}

// measureRestore fills a new store of the same kind from a backup, and then replaces its contents.
func measureRestore(ctx context.Context, program meter.Program, from rig.Store) (err error) {
	if err := timeCommands(program, from, "backup large.age"); err != nil {
		return err
	}
	into, remove, err := rig.Scratch(ctx, from.Dir, from.Database)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, remove()) }()
	if into.Key = from.Key; from.Key == "" {
		key, err := os.ReadFile(filepath.Join(from.Dir, "encryption.key"))
		if into.Key = string(key); err != nil {
			return err
		}
	}
	return timeCommands(program, into, "restore large.age", "restore large.age --replace")
}
