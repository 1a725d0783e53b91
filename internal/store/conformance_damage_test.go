package store

import (
	"bytes"
	"io"
	"log/slog"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/tactus-auth/tactus/internal/lib/must"
)

func execute(t *testing.T, s *Store, statement string, args ...any) {
	t.Helper()
	must.Succeed(t, s.write(t.Context(), nil, func(tx transaction, _ *keyring) error { return tx.exec(t.Context(), statement, args...) }))
}

func testDamagedRowsHarmNoOthers(t *testing.T, db database) {
	var log strings.Builder
	db.Log, db.NewKey = slog.New(slog.NewTextHandler(&log, nil)), &Key{2}
	s, ctx, names := db.open(t), t.Context(), numbered(filled)
	fill(t, s)
	backup, accounts, version := backUp(t, s), collect(t, s.Changes(ctx, 0)), must.Have(s.Version(ctx, names[0]))(t)
	sessions := must.Have(s.Records(ctx, Session, math.MaxInt64, 3))(t)
	execute(t, s, `UPDATE tactus_accounts SET head = profile WHERE id IN ($1, $2)`, accounts[0].ID, accounts[5].ID)
	execute(t, s, `UPDATE tactus_accounts SET profile = head WHERE id = $1`, accounts[6].ID)
	execute(t, s, `UPDATE tactus_records SET body = $1 WHERE id = $2`, []byte("rot"), sessions[0].ID)
	execute(t, s, `UPDATE tactus_log SET body = $1 WHERE action = $2`, []byte("rot"), KeyCreated)

	for range 2 {
		sampled, _, err := s.Sample(ctx, must.Have(s.Latest(ctx))(t), filled)
		got := []int{len(accountsOf(t, s)), len(must.Have(s.GetMany(ctx, names))(t)), len(must.Have(sampled, err)(t)), len(collect(t, s.Log(ctx, LogQuery{})))}
		if want := []int{filled - 3, filled - 3, filled - 2, filled + 1}; !slices.Equal(got, want) {
			t.Errorf("listed, fetched, sampled and logged %v, want %v", got, want)
		}
		wantTexts(t, texts(s.Records(ctx, Session, math.MaxInt64, 1)), "session of "+names[1])
	}
	if n := strings.Count(log.String(), "does not decrypt"); n < 4 || n > 5 || strings.Contains(log.String(), "person-") {
		t.Errorf("want each row reported once, and no name:\n%s", &log)
	}
	must.Have(s.EraseUnused(ctx, sessions[0].Due))(t)
	must.Have(s.Rotate(ctx))(t)
	_, err := s.Backup(ctx, io.Discard, BackupOptions{})
	wantError(t, err, ErrDamaged)

	damaged := must.Have(s.Scan(ctx))(t)
	var found []string
	for _, r := range damaged {
		found = append(found, r.Kind+" "+r.Account)
	}
	wantTexts(t, found, "account "+names[0], "account ", "account ", "record never enrolled", "entry ")
	must.Succeed(t, s.RemoveDamaged(ctx, damaged))
	if left := must.Have(s.Scan(ctx))(t); left != nil || len(contentsOf(t, s).accounts) != filled-3 || must.Have(s.Version(ctx, names[0]))(t) == version {
		t.Errorf("%+v are left, or an intact account is gone, or other processes cannot tell", left)
	}
	must.Succeed(t, s.Update(ctx, names[5], grow))

	// Rows that have been mended since the scan are kept.
	must.Have(restore(t, s, backup, RestoreOptions{Replace: true}))(t)
	must.Succeed(t, s.RemoveDamaged(ctx, damaged))
	if got := contentsOf(t, s); len(got.accounts) != filled || len(got.records) != 6 {
		t.Errorf("a restore brought back %d accounts and %d records", len(got.accounts), len(got.records))
	}
}

func testBackupReplacesOnlyItsLike(t *testing.T, db database) {
	s := db.open(t)
	replaces := func(s *Store, earlier []byte) bool {
		return s.CheckReplaces(t.Context(), bytes.NewReader(earlier)) == nil
	}
	empty := backUp(t, s)
	must.Succeed(t, s.Update(t.Context(), "a", grow))
	good := backUp(t, s)
	if !replaces(s, empty) || !replaces(s, good) || !replaces(s, good[:len(good)/2]) || !replaces(s, nil) {
		t.Error("a store cannot replace its own backup")
	}
	for _, key := range []*Key{db.Key, {3}} {
		other := backends["sqlite"](t).withKeys(key, nil).open(t)
		if must.Succeed(t, other.Update(t.Context(), "newcomer", grow)); replaces(other, good) {
			t.Error("a store that was made anew replaces the lost one's backup")
		}
	}
	must.Have(db.withKeys(db.Key, &Key{2}).open(t).Rotate(t.Context()))(t)
	rotated := db.withKeys(&Key{2}, nil).open(t)
	if !replaces(rotated, good) {
		t.Error("a store cannot replace a backup from before its rotation")
	}
	latest := backUp(t, rotated)
	if must.Succeed(t, rotated.Erase(t.Context(), "a")); replaces(rotated, good) || replaces(rotated, latest) || !replaces(rotated, backUp(t, rotated)) {
		t.Error("an empty store replaces a backup that has accounts, or refuses one that has none")
	}
}

func TestALostDatabaseIsNotMadeAnew(t *testing.T) {
	for _, key := range []*Key{nil, {1}} {
		o := Options{Dir: t.TempDir(), Key: key}
		s, path := must.Have(Open(t.Context(), o))(t), filepath.Join(o.Dir, databaseFile)
		must.Succeed(t, s.Update(t.Context(), "a", grow))
		backup := backUp(t, s)
		must.Succeed(t, s.Close())

		must.Succeed(t, os.Truncate(path, 0))
		_, err := Open(t.Context(), o)
		wantAdvice(t, err)
		must.Succeed(t, os.Remove(path))
		if key == nil {
			must.Succeed(t, os.Remove(filepath.Join(o.Dir, markerFile))) // The first release made none.
		}
		for _, o.MustExist = range []bool{true, false} {
			_, err = Open(t.Context(), o)
			wantError(t, err, ErrLost)
		}
		must.Succeed(t, restoreInto(t, o, backup))
		get(t, database(o).open(t), "a")
	}
}

func TestAStoreWhoseMakingWasCutShortIsFinished(t *testing.T) {
	dir := t.TempDir()
	current, next := filepath.Join(dir, keyFile), filepath.Join(dir, nextKeyFile)
	must.Succeed(t, writeKey(next, Key{1}))
	for range 2 { // without a database, and then with one
		backUp(t, openAt(t, dir))
		must.Succeed(t, os.Rename(current, next))
	}
}

func restoreInto(t *testing.T, o Options, backup []byte) error {
	_, err := Restore(t.Context(), o, must.Have(OpenBackup(bytes.NewReader(backup), nil, o))(t), RestoreOptions{Replace: true})
	return err
}

func wantAdvice(t *testing.T, err error) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), "move tactus.db* to another directory") {
		t.Fatalf("got error %v, want advice", err)
	}
}

func TestARestoreOverAZeroedPageWorksOrSaysHow(t *testing.T) {
	o := Options{Dir: t.TempDir()}
	s, path := must.Have(Open(t.Context(), o))(t), filepath.Join(o.Dir, databaseFile)
	fill(t, s)
	backup, want := backUp(t, s), accountsOf(t, s)
	must.Succeed(t, s.Close())
	intact, refused := must.Have(os.ReadFile(path))(t), 0
	pages := len(intact) / pageSize
	for _, page := range []int{0, 1, 2, 3, 5, 8, 13, 21, pages / 2, pages - 40, pages - 2, pages - 1} {
		damaged := slices.Clone(intact)
		clear(damaged[page*pageSize:][:pageSize])
		must.Succeed(t, os.WriteFile(path, damaged, 0o600))
		if err := restoreInto(t, o, backup); err != nil {
			wantAdvice(t, err)
			for _, file := range must.Have(filepath.Glob(path + "*"))(t) {
				must.Succeed(t, os.Remove(file))
			}
			refused++
			must.Succeed(t, restoreInto(t, o, backup))
		}
		s = must.Have(Open(t.Context(), o))(t)
		if must.Have(s.Scan(t.Context()))(t) != nil || !reflect.DeepEqual(accountsOf(t, s), want) {
			t.Errorf("with page %d zeroed, the restore is not whole", page)
		}
		must.Succeed(t, s.Close())
	}
	if refused == 0 {
		t.Error("no damage was beyond a restore")
	}
}

func TestTheLogOutlivesDamageToOtherTables(t *testing.T) {
	o := Options{Dir: t.TempDir()}
	s, path := must.Have(Open(t.Context(), o))(t), filepath.Join(o.Dir, databaseFile)
	must.Succeed(t, s.Update(t.Context(), "a", grow))
	root := must.Have(queryOne(t.Context(), s.backend, oneColumn[int], `SELECT rootpage FROM sqlite_schema WHERE name = 'directory'`))(t)
	must.Succeed(t, s.Close())
	file := must.Have(os.ReadFile(path))(t)
	clear(file[(root-1)*pageSize:][:pageSize])
	must.Succeed(t, os.WriteFile(path, file, 0o600))
	if log := collect(t, database(o).open(t).Log(t.Context(), LogQuery{})); len(log) != 1 {
		t.Errorf("the log is %+v", log)
	}
}
