package store

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/tactus-auth/tactus/internal/lib/must"
)

func openAt(t testing.TB, dir string) *Store { return database{Dir: dir}.open(t) }

func writerOf(s *Store) *sql.DB { return s.backend.(*sqliteBackend).checkpointer.db }

func allBytes(t *testing.T, dir string) []byte {
	t.Helper()
	files, err := os.ReadDir(dir)
	must.Succeed(t, err)
	var all []byte
	for _, file := range files {
		content, err := os.ReadFile(filepath.Join(dir, file.Name()))
		must.Succeed(t, err)
		all = append(all, content...)
	}
	return all
}

// A trace is enough random bytes to be recognised anywhere in a file.
type trace [8]byte

// tracesOf returns the start, the end and regular samples of each secret.
func tracesOf(secrets ...[]byte) []trace {
	var traces []trace
	for _, secret := range secrets {
		last := len(secret) - len(trace{})
		for at := 0; at < last; at += 32 {
			traces = append(traces, trace(secret[at:]))
		}
		traces = append(traces, trace(secret[last:]))
	}
	return traces
}

func countTraces(content []byte, traces []trace) int {
	wanted := make(map[trace]bool, len(traces))
	for _, tr := range traces {
		wanted[tr] = true
	}
	total := len(wanted)
	for at := range len(content) - len(trace{}) + 1 {
		delete(wanted, trace(content[at:]))
	}
	return total - len(wanted)
}

func TestErasureLeavesNoBytes(t *testing.T) {
	dir, rng := t.TempDir(), rand.New(rand.NewPCG(3, 4))
	s, other := openAt(t, dir), openAt(t, dir)
	names, history := numbered(400), map[string][]trace{}
	var erased []trace
	for range 4 {
		rng.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
		must.Succeed(t, other.UpdateMany(t.Context(), names, func(a *Account) error {
			a.Profile, a.Cache.Vectors = make([]byte, 1+rng.IntN(1<<rng.IntN(15))), make([]byte, rng.IntN(300))
			a.Profile[0] = byte(len(history[a.Name])) | 1
			return nil
		}))
		for _, name := range names {
			key := s.keys.Load().lookup(name)
			r, err := s.backend.get(t.Context(), key)
			must.Succeed(t, err)
			history[name] = append(history[name], tracesOf(key[:], r.head, r.profile)...)
		}
		for _, name := range names[:60] {
			must.Succeed(t, s.Erase(t.Context(), name))
			erased = append(erased, history[name]...)
		}
		names = names[60:]
	}

	content := allBytes(t, dir)
	if n := countTraces(content, erased); n > 0 {
		t.Errorf("%d traces of erased accounts remain", n)
	}
	if countTraces(content, history[names[0]]) == 0 {
		t.Error("the search cannot even find a live account")
	}
	if bytes.Contains(content, []byte("person-")) {
		t.Error("a name is stored in the clear")
	}
}

func TestErasureLeavesNoBytesOfStates(t *testing.T) {
	dir, rng := t.TempDir(), rand.New(rand.NewPCG(5, 6))
	s, names := openAt(t, dir), numbered(200)
	versions, records, history := map[string]Version{}, map[string][]Record{}, map[string][]trace{}
	var erased []trace
	for range 4 {
		rng.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
		var last *Commit
		for _, name := range names {
			records[name] = append(records[name], newRecord(t, s, Kind(1+rng.IntN(4)), ""))
			for i := range records[name] {
				records[name][i].Data = make([]byte, rng.IntN(1<<rng.IntN(13)))
			}
			last = submit(t, s, Edit{Name: name, From: versions[name], Put: records[name]})
			versions[name] = last.Version
		}
		must.Succeed(t, last.Wait(t.Context()))
		for _, name := range names {
			rows, err := selectRecords(t.Context(), s.backend, `state = $1`, versions[name].id)
			must.Succeed(t, err)
			key := s.keys.Load().stateLookup(name)
			for _, r := range rows {
				history[name] = append(history[name], tracesOf(key[:], r.body)...)
			}
		}
		for _, name := range names[:20] {
			must.Succeed(t, s.Erase(t.Context(), name))
			erased = append(erased, history[name]...)
		}
		names = names[20:]
	}
	content := allBytes(t, dir)
	if n := countTraces(content, erased); n > 0 || bytes.Contains(content, []byte("person-")) {
		t.Errorf("%d traces of erased states remain, or a name does", n)
	}
	if countTraces(content, history[names[0]]) == 0 {
		t.Error("the search cannot even find a live state")
	}
}

// TestRowsStayOutOfTreePages checks what erasure rests on, for every size of
// row: the bytes in a b-tree page end before the guard does.
func TestRowsStayOutOfTreePages(t *testing.T) {
	s, size := openAt(t, t.TempDir()), 0
	must.Succeed(t, s.UpdateMany(t.Context(), numbered(overflowSize+1), func(a *Account) error {
		size++
		a.Profile = make([]byte, size)
		return nil
	}))
	edit := Edit{Name: "a"}
	for size := range overflowSize + 1 {
		edit.Put = append(edit.Put, Record{ID: ID(1<<40 + size), Kind: Session, Data: make([]byte, size)})
	}
	commit(t, s, edit)
	var local int
	must.Succeed(t, writerOf(s).QueryRowContext(t.Context(), `
		SELECT max((payload + ncell - 1) / ncell) FROM dbstat
		WHERE name IN ('accounts', 'directory', 'records') AND pagetype = 'leaf'`).Scan(&local))
	if local != 103 || local > guardSize {
		t.Errorf("rows keep up to %d bytes in b-tree pages, want 103", local)
	}
}

func TestDirectorySplitsAsItGrows(t *testing.T) {
	const keys = 2000
	s, rng := openAt(t, t.TempDir()), rand.New(rand.NewPCG(7, 8))
	must.Succeed(t, s.backend.(*sqliteBackend).transact(t.Context(), func(tx sqliteTx) error {
		ids := map[lookup]ID{}
		for id := range ID(keys) {
			key := lookup{0: 255, 1: 254 + byte(id%2)} // in the last two buckets
			binary.BigEndian.PutUint64(key[2:], rng.Uint64())
			ids[key] = id
			must.Succeed(t, tx.addID(t.Context(), key, id))
		}
		for key, want := range ids {
			b, err := tx.bucketOf(t.Context(), key)
			if id, _, _ := b.find(key); err != nil || id != want || len(b.entries) > bucketSize {
				t.Fatalf("found %d in a bucket of %d bytes, want %d; %v", id, len(b.entries), want, err)
			}
		}
		return nil
	}))
}

func TestFullDiskIsUnavailableUntilThereIsSpace(t *testing.T) {
	s := openAt(t, t.TempDir())
	limit := func(pages int) {
		must.Succeed(t, s.backend.(*sqliteBackend).pragma(t.Context(), fmt.Sprint(`max_page_count = `, pages)))
	}
	must.Succeed(t, s.Update(t.Context(), "a", grow))
	must.Succeed(t, s.Writable(t.Context()))

	limit(1)
	wantError(t, s.Update(t.Context(), "a", func(a *Account) error { a.Profile = make([]byte, 50_000); return nil }), ErrUnavailable)
	must.Succeed(t, s.Discard(t.Context(), 1)) // a small write still fits
	wantError(t, s.Writable(t.Context()), ErrUnavailable)
	s.health.refused = time.Time{}
	wantError(t, s.Writable(t.Context()), ErrUnavailable)

	limit(1 << 30)
	s.health.refused = time.Time{}
	must.Succeed(t, s.Writable(t.Context()))
	if a := get(t, s, "a"); string(a.Profile) != "x" {
		t.Errorf("the profile is %.9q", a.Profile)
	}
}

func TestErasureWaitsForReaders(t *testing.T) {
	dir := t.TempDir()
	s := openAt(t, dir)
	must.Succeed(t, s.Update(t.Context(), "a", grow))
	key := s.keys.Load().lookup("a")
	reading, err := openAt(t, dir).backend.(*sqliteBackend).readers.BeginTx(t.Context(), nil)
	must.Succeed(t, err)
	r, err := statementsOn(reading).get(t.Context(), key)
	must.Succeed(t, err)

	ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
	defer cancel()
	if s.Erase(ctx, "a") == nil {
		t.Fatal("erasure was acknowledged while a reader pinned the bytes")
	}
	must.Succeed(t, reading.Rollback())
	if err := s.Erase(t.Context(), "a"); err != nil {
		wantError(t, err, ErrNotFound)
	}
	if n := countTraces(allBytes(t, dir), tracesOf(key[:], r.head, r.profile)); n > 0 {
		t.Errorf("%d traces remain after erasing again", n)
	}
}

func TestMovedCiphertextIsRefused(t *testing.T) {
	for _, change := range []string{
		`profile = (SELECT profile FROM accounts WHERE id = 2)`,
		`(head, profile) = (SELECT head, profile FROM accounts WHERE id = 2)`,
		`profile = head`,
	} {
		s := openAt(t, t.TempDir())
		must.Succeed(t, s.UpdateMany(t.Context(), []string{"a", "b"}, grow))
		_, err := writerOf(s).ExecContext(t.Context(), `UPDATE accounts SET `+change+` WHERE id = 1`)
		must.Succeed(t, err)
		_, err = s.Get(t.Context(), "a")
		wantError(t, err, ErrDamaged)
		wantError(t, s.Update(t.Context(), "a", grow), ErrDamaged)
		must.Succeed(t, s.Erase(t.Context(), "a"))
	}
}

func BenchmarkStore(b *testing.B) {
	const accounts = 10_000
	dir, names := b.TempDir(), numbered(accounts)
	fill := func(a *Account) error {
		a.Profile, a.Cache = make([]byte, 16_000), Cache{time.Now().String(), make([]byte, 1024)}
		return nil
	}
	s, err := Open(b.Context(), Options{Dir: dir})
	must.Succeed(b, err)
	must.Succeed(b, s.UpdateMany(b.Context(), names, fill))
	must.Succeed(b, s.Close())
	file, err := os.Stat(filepath.Join(dir, databaseFile))
	must.Succeed(b, err)

	b.Run("open, get and close", func(b *testing.B) {
		for b.Loop() {
			s, err := Open(b.Context(), Options{Dir: dir})
			must.Succeed(b, err)
			get(b, s, names[0])
			must.Succeed(b, s.Close())
		}
		b.ReportMetric(float64(file.Size())/accounts, "B/account")
	})
	s = openAt(b, dir)
	run := func(name string, do func(i int)) {
		b.Run(name, func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				do(i % accounts)
			}
		})
	}
	run("get", func(i int) { get(b, s, names[i]) })
	run("all caches", func(int) { collect(b, s.Changes(b.Context(), 0)) })
	run("poll", func(int) { collect(b, s.Changes(b.Context(), accounts)) })
	run("update", func(i int) { must.Succeed(b, s.Update(b.Context(), names[i], fill)) })
	run("update 1000", func(int) { must.Succeed(b, s.UpdateMany(b.Context(), names[:1000], fill)) })
	run("create and erase", func(int) {
		must.Succeed(b, s.Update(b.Context(), "new", fill))
		must.Succeed(b, s.Erase(b.Context(), "new"))
	})
}

// The file's header says which journal it has: https://sqlite.org/fileformat2.html#file_format_version_numbers.
func TestARewriteLeavesTheLogOnlyWhileItIsAlone(t *testing.T) {
	dir := t.TempDir()
	wantLog := func(when string, want bool) {
		t.Helper()
		if got := must.Have(os.ReadFile(filepath.Join(dir, databaseFile)))(t)[18] == 2; got != want {
			t.Errorf("%s, the log's being on is %v", when, got)
		}
	}
	rewrite := func(when string, withLog bool) {
		t.Helper()
		s := must.Have(Open(t.Context(), Options{Dir: dir}))(t)
		must.Succeed(t, s.backend.rewrite(t.Context(), func() error {
			wantLog(when, withLog)
			return s.Update(t.Context(), when, grow)
		}))
		must.Succeed(t, s.Close())
		wantLog("afterwards", true)
	}
	rewrite("alone", false)

	killed := must.Have(connect(filepath.Join(dir, databaseFile), "", 1))(t)
	must.Have(killed.ExecContext(t.Context(), `PRAGMA journal_mode = DELETE`))(t)
	must.Succeed(t, killed.Close())
	server := must.Have(Open(t.Context(), Options{Dir: dir}))(t)
	wantLog("after a rewrite that was killed", true)
	must.Have(server.Get(t.Context(), "alone"))(t)

	rewrite("beside a server", true)
	must.Have(server.Get(t.Context(), "beside a server"))(t)
	must.Succeed(t, server.Close())
}

func TestAFirstWriteWaitsForALockedFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), databaseFile)
	other := must.Have(connect(path, "_txlock=exclusive", 1))(t)
	must.Have(other.ExecContext(t.Context(), `CREATE TABLE t (n)`))(t)
	lock, db := must.Have(other.BeginTx(t.Context(), nil))(t), must.Have(newSQLite(path))(t)
	time.AfterFunc(200*time.Millisecond, func() { _ = lock.Rollback() }) // longer than SQLite's own wait
	must.Succeed(t, db.writer.transact(t.Context(), func(tx sqliteTx) error { return tx.exec(t.Context(), `INSERT INTO t VALUES (1)`) }))
	must.Succeed(t, errors.Join(db.close(), other.Close()))
}
