package store

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/tactus-auth/tactus/internal/lib/must"
	"github.com/tactus-auth/tactus/internal/testutil/pgtest"
)

func TestParseKey(t *testing.T) {
	want := Key{0: 1, 31: 255}
	text := base64.StdEncoding.EncodeToString(want[:])
	if key, err := ParseKey(" " + text + "\n"); err != nil || *key != want {
		t.Errorf("got %v, %v", key, err)
	}
	for _, bad := range []string{" ", "not base64!", text[:40], hex.EncodeToString(want[:])} {
		if _, err := ParseKey(bad); err == nil || bad != " " && strings.Contains(err.Error(), bad) {
			t.Errorf("ParseKey(%q) gave error %v", bad, err)
		}
	}
}

func TestMustExistMakesNothing(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "data")
	_, err := Open(t.Context(), Options{Dir: dir, MustExist: true})
	wantError(t, err, ErrNoStore)
	_, err = os.Stat(dir)
	wantError(t, err, fs.ErrNotExist)
}

func TestFilesArePrivate(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("no permission bits")
	}
	dir := filepath.Join(t.TempDir(), "an odd?name#%41")
	must.Succeed(t, openAt(t, dir).Update(t.Context(), "a", grow))
	for name, want := range map[string]fs.FileMode{".": 0o700, keyFile: 0o600, databaseFile: 0o600, databaseFile + "-wal": 0o600} {
		info, err := os.Stat(filepath.Join(dir, name))
		must.Succeed(t, err)
		if got := info.Mode().Perm(); got != want {
			t.Errorf("%s has mode %v, want %v", name, got, want)
		}
	}
}

func TestOnlyTheRightKeyFileOpens(t *testing.T) {
	dir, key := t.TempDir(), &Key{1}
	keyPath := filepath.Join(dir, keyFile)
	must.Succeed(t, database{Dir: dir, Key: key}.open(t).Update(t.Context(), "a", grow))

	_, err := Open(t.Context(), Options{Dir: dir})
	wantError(t, err, ErrMissingKey)
	_, err = os.Stat(keyPath)
	wantError(t, err, fs.ErrNotExist)

	must.Succeed(t, os.WriteFile(keyPath, nil, 0o600))
	_, err = Open(t.Context(), Options{Dir: dir})
	wantError(t, err, ErrWrongKey)
	must.Succeed(t, writeKey(keyPath, *key))
	get(t, openAt(t, dir), "a")
}

func TestSchemaVersion(t *testing.T) {
	for _, schema := range []schema{sqliteSchema, postgresSchema} {
		files, err := migrations.ReadDir(schema.dir)
		if must.Succeed(t, err); len(files) != schema.latest-schema.oldest+1 {
			t.Errorf("%s has %d migrations, but its versions are %d to %d", schema.dir, len(files), schema.oldest, schema.latest)
		}
	}
	const later = ` (version_id, is_applied) VALUES (1000, true)`
	dir := t.TempDir()
	_, err := writerOf(openAt(t, dir)).ExecContext(t.Context(), `INSERT INTO `+sqliteSchema.table+later)
	must.Succeed(t, err)
	_, err = Open(t.Context(), Options{Dir: dir})
	wantError(t, err, ErrLaterSchema)

	db := backends["postgres"](t)
	db.open(t)
	pgtest.Exec(t, db.Database, `INSERT INTO `+postgresSchema.table+later)
	_, err = Open(t.Context(), Options(db))
	wantError(t, err, ErrLaterSchema)
}

func TestAStoreFromBeforeTheFirstReleaseIsRefused(t *testing.T) {
	for _, age := range []string{
		`UPDATE schema_versions SET version_id = min(version_id, 2)`,
		`UPDATE encryption SET secrets = NULL`, // the first release migrated it, but has not rotated its key
	} {
		dir := t.TempDir()
		must.Have(writerOf(openAt(t, dir)).ExecContext(t.Context(), age))(t)
		_, err := Open(t.Context(), Options{Dir: dir})
		wantError(t, err, errBeforeFirstRelease)
	}
}

func TestForeignFileIsLeftAlone(t *testing.T) {
	dir, content := t.TempDir(), bytes.Repeat([]byte("not a database "), 100)
	must.Succeed(t, os.WriteFile(filepath.Join(dir, databaseFile), content, 0o600))
	if _, err := Open(t.Context(), Options{Dir: dir}); err == nil {
		t.Error("it opened")
	}
	if !bytes.Equal(allBytes(t, dir), content) {
		t.Error("the directory changed")
	}
}

// TestProcessesRace runs copies of itself, which all make the same store,
// update one account and exit without closing anything.
func TestProcessesRace(t *testing.T) {
	const processes, rounds, variable = 4, 25, "TACTUS_TEST_RACE_DIR"
	if dir := os.Getenv(variable); dir != "" {
		s, err := Open(t.Context(), Options{Dir: dir})
		must.Succeed(t, err)
		for range rounds {
			must.Succeed(t, s.Update(t.Context(), "shared", grow))
		}
		return
	}
	dir := filepath.Join(t.TempDir(), "data")
	var racers []*exec.Cmd
	for range processes {
		cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		cmd.Env, cmd.Stdout = append(os.Environ(), variable+"="+dir), new(bytes.Buffer)
		must.Succeed(t, cmd.Start())
		racers = append(racers, cmd)
	}
	for _, cmd := range racers {
		if err := cmd.Wait(); err != nil {
			t.Errorf("%v: %s", err, cmd.Stdout)
		}
	}
	if got := len(get(t, openAt(t, dir), "shared").Profile); got != processes*rounds {
		t.Errorf("%d of %d updates survived", got, processes*rounds)
	}
}

func TestNoKeyIsMadeForDataThatLostItsOwn(t *testing.T) {
	db := backends["postgres"](t)
	must.Succeed(t, db.open(t).Update(t.Context(), "a", grow))
	pgtest.Exec(t, db.Database, `DELETE FROM tactus_encryption`)
	_, err := Open(t.Context(), Options(db.withKeys(&Key{2}, nil)))
	wantError(t, err, ErrDamaged)
}
