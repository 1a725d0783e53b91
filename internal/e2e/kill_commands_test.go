package e2e

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tactus-auth/tactus/internal/admin"
	"github.com/tactus-auth/tactus/internal/lib/must"
	"github.com/tactus-auth/tactus/internal/store"
	"github.com/tactus-auth/tactus/internal/testutil/pgtest"
)

var (
	commandKills = flag.Int("command-kills", 3, "how often to kill each of rotate-key, backup and restore, on each store")
	killSeed     = flag.Uint64("kill-seed", 1, "chooses when")
)

// An operator runs commands on a store whose profiles are filler, and knows what it should hold.
type operator struct {
	*deployment
	rng          *rand.Rand
	dir, backups string
	key, newKey  string // both empty for a store that keeps its own

	want, backedUp map[string][sha256.Size]byte // the profiles' hashes
	backupKeys     []string                     // those that the operator had when the backup was made
	took           map[string]time.Duration     // by command
	seen           map[string]int               // what the kills led to
}

func TestKilledCommandsLoseNothing(t *testing.T) {
	onEachStore(t, func(t *testing.T, d *deployment) {
		o := &operator{
			deployment: d, rng: rand.New(rand.NewPCG(*killSeed, 0)), backups: t.TempDir(), key: pgtest.Key,
			want: map[string][sha256.Size]byte{}, took: map[string]time.Duration{}, seen: map[string]int{},
		}
		if d.database == "" {
			o.dir, o.key = filepath.Join(t.TempDir(), "data"), ""
		}
		o.addAccounts(150)
		for range *commandKills + 1 { // The first round only times the commands.
			o.killBackup()
			o.killRestore()
			o.killRotation()
		}
		o.backUp()
		for _, dir := range []string{o.dir, o.backups} {
			if drafts := must.Have(filepath.Glob(filepath.Join(dir, ".tactus-draft-*")))(t); drafts != nil {
				t.Errorf("%v are left", drafts)
			}
		}
		t.Logf("%d kills of each command: %v", *commandKills, o.seen)
	})
}

func (o *operator) backupFile() string { return filepath.Join(o.backups, "nightly") }

func (o *operator) withKeys() *deployment {
	settings := []string{"TACTUS_DATA=" + o.dir, "TACTUS_ENCRYPTION_KEY=" + o.key, "TACTUS_NEW_ENCRYPTION_KEY=" + o.newKey}
	return &deployment{o.t, o.database, slices.Concat(o.env, settings)}
}

// keys returns those that the operator knows to be the store's.
func (o *operator) keys() []string {
	if o.key == "" {
		return []string{string(must.Have(os.ReadFile(filepath.Join(o.dir, "encryption.key")))(o.t))}
	}
	return slices.DeleteFunc([]string{o.key, o.newKey}, func(key string) bool { return key == "" })
}

// kill runs a command for a random part of its usual time, and reports whether it finished.
func (o *operator) kill(args ...string) (finished bool) {
	cmd, start := o.withKeys().command(args...), time.Now()
	usual, timed := o.took[args[0]]
	if !timed {
		output(o.t, cmd)
		o.took[args[0]] = time.Since(start)
		return true
	}
	p := run(o.t, cmd)
	select {
	case <-p.exited:
		o.took[args[0]] = time.Since(start)
	case <-time.After(time.Duration(o.rng.Float64() * float64(usual))):
	}
	if p.kill(); o.database != "" {
		pgtest.Exec(o.t, o.database, awaitOrphans)
	}
	if cmd.ProcessState.ExitCode() > 0 {
		o.t.Fatalf("%v failed", args)
	}
	if finished = cmd.ProcessState.Success(); !finished {
		o.seen[args[0]+" killed"]++
	}
	return finished
}

func (o *operator) options() store.Options {
	return must.Have(admin.StoreOptions(o.dir, o.database, o.key, o.newKey))(o.t)
}

func (o *operator) addAccounts(n int) {
	s, names := must.Have(store.Open(o.t.Context(), o.options()))(o.t), make([]string, n)
	for i := range names {
		names[i] = fmt.Sprint("person-", o.rng.Uint64())
	}
	must.Succeed(o.t, errors.Join(s.UpdateMany(o.t.Context(), names, func(a *store.Account) error {
		a.Profile = bytes.Repeat([]byte(a.Name), 300)
		o.want[a.Name] = sha256.Sum256(a.Profile)
		return nil
	}), s.Close()))
}

func (o *operator) read(options store.Options) map[string][sha256.Size]byte {
	options.MustExist = true
	s, profiles := must.Have(store.Open(o.t.Context(), options))(o.t), map[string][sha256.Size]byte{}
	for a, err := range store.ListWhole(o.t.Context(), s, func(a store.Account) (store.Account, error) { return a, nil }) {
		profiles[must.Have(a, err)(o.t).Name] = sha256.Sum256(a.Profile)
	}
	if damaged := must.Have(s.Scan(o.t.Context()))(o.t); damaged != nil {
		o.t.Fatalf("%d rows are damaged", len(damaged))
	}
	must.Succeed(o.t, s.Close())
	return profiles
}

// readBackup restores the backup elsewhere, with whichever of some keys opens it.
func (o *operator) readBackup(keys []string) map[string][sha256.Size]byte {
	file := must.Have(os.ReadFile(o.backupFile()))(o.t)
	for _, key := range keys {
		into := must.Have(admin.StoreOptions(filepath.Join(o.backups, "trial"), "", key, ""))(o.t)
		if b, err := store.OpenBackup(bytes.NewReader(file), nil, into); err == nil {
			defer func() { must.Succeed(o.t, os.RemoveAll(into.Dir)) }()
			must.Have(store.Restore(o.t.Context(), into, b, store.RestoreOptions{}))(o.t)
			return o.read(into)
		}
	}
	o.t.Fatal("the operator's key does not open the backup")
	return nil
}

// checkBackup accepts a new backup, or unless one must have been made, the one before.
func (o *operator) checkBackup(made bool) {
	keys := o.keys()
	if !made {
		keys = append(keys, o.backupKeys...)
	}
	got := o.readBackup(keys)
	if maps.Equal(got, o.want) {
		o.backedUp, o.backupKeys = got, keys
	} else if made || !maps.Equal(got, o.backedUp) {
		o.t.Fatalf("the backup has %d accounts; the store has %d", len(got), len(o.want))
	}
}

func (o *operator) backUp() {
	o.withKeys().cli("backup", o.backupFile())
	o.checkBackup(true)
}

func (o *operator) checkStore() {
	if got := o.read(o.options()); !maps.Equal(got, o.want) {
		o.t.Fatalf("the store has %d accounts, want %d", len(got), len(o.want))
	}
}

func (o *operator) killBackup() {
	o.addAccounts(1)
	o.checkBackup(o.kill("backup", o.backupFile()))
	o.checkStore()
}

// killRestore restores over the store, or at times in the place of a lost database.
func (o *operator) killRestore() {
	o.addAccounts(1)
	database, lost := filepath.Join(o.dir, "tactus.db"), o.database == "" && o.rng.IntN(2) == 0
	if lost {
		must.Succeed(o.t, os.Remove(database))
	}
	finished := o.kill("restore", o.backupFile(), "--replace")
	if _, err := os.Stat(database); lost && err != nil {
		o.seen["restore left no database"]++
		o.withKeys().cli("restore", o.backupFile())
	}
	if finished || lost || len(o.read(o.options())) != len(o.want) {
		o.want = maps.Clone(o.backedUp)
	}
	o.checkStore()
}

func (o *operator) killRotation() {
	if o.key != "" {
		key := sha256.Sum256([]byte(o.key))
		o.newKey = base64.StdEncoding.EncodeToString(key[:])
	}
	finished := o.kill("rotate-key")
	o.checkStore()
	complaint, err := o.withKeys().command("backup", o.backupFile()).CombinedOutput()
	if o.checkBackup(err == nil); err != nil {
		if o.seen["rotation left unfinished"]++; !strings.Contains(string(complaint), "tactus rotate-key") {
			o.t.Fatalf("the backup says %s", complaint)
		}
	}
	if !finished {
		o.withKeys().cli("rotate-key")
	}
	o.key, o.newKey = o.newKey, ""
	o.backUp()
}
