package store

import (
	"bytes"
	"errors"
	"io"
	"math"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/tactus-auth/tactus/internal/lib/must"
)

// filled is how many accounts fill makes: more than one page.
const filled = rowsPerWrite + 6

// fill gives a store some of everything.
func fill(t testing.TB, s *Store) {
	t.Helper()
	names, day := numbered(filled), time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	must.Succeed(t, s.UpdateMany(t.Context(), names, func(a *Account) error {
		a.Profile, a.Cache = []byte("profile of "+a.Name), Cache{"model", []byte(a.Name)}
		return nil
	}))
	for _, name := range []string{names[0], names[1], "never enrolled"} {
		session := newRecord(t, s, Session, "session of "+name)
		session.Due = day
		commit(t, s, Edit{Name: name, Put: []Record{newRecord(t, s, Screening, "sketch"), session}, Time: day, Count: []string{"n"}})
	}
	must.Succeed(t, s.AddKey(t.Context(), APIKey{"id", "label", day}, "secret"))
}

// contents is all that a store holds, decrypted.
type contents struct {
	accounts []Account
	records  []backupRecord
	keys     []APIKey
	counts   map[string]int
	log      []Entry
}

func contentsOf(t *testing.T, s *Store) (c contents) {
	t.Helper()
	c.accounts, c.log = accountsOf(t, s), collect(t, s.Log(t.Context(), LogQuery{}))
	rows, err := s.backend.allRecords(t.Context(), 0, math.MaxInt32)
	must.Succeed(t, err)
	for _, r := range rows {
		record, err := s.keys.Load().openRecord(r)
		must.Succeed(t, err)
		if version, err := s.Version(t.Context(), record.Account); err != nil || version.id != r.state {
			t.Fatalf("%q does not lead to its state; %v", record.Account, err)
		}
		c.records = append(c.records, backupRecord{record, r.state, r.used})
	}
	c.keys, err = s.Keys(t.Context())
	must.Succeed(t, err)
	c.counts, err = s.Counts(t.Context(), time.Time{}, farFuture)
	must.Succeed(t, err)
	return c
}

func backUp(t testing.TB, s *Store) []byte {
	t.Helper()
	var backup bytes.Buffer
	_, err := s.Backup(t.Context(), &backup, BackupOptions{})
	must.Succeed(t, err)
	return backup.Bytes()
}

func restore(t *testing.T, s *Store, backup []byte, o RestoreOptions) (Restoration, error) {
	b, err := OpenBackup(bytes.NewReader(backup), nil, s.options)
	if err != nil {
		return Restoration{}, err
	}
	return s.restore(t.Context(), b, o)
}

func TestBackupMovesAStoreBetweenAnyTwoDatabases(t *testing.T) {
	for from, newSource := range backends {
		for to, newTarget := range backends {
			t.Run(from+" to "+to, func(t *testing.T) {
				source, target := newSource(t).open(t), newTarget(t).withKeys(&Key{2}, nil).open(t)
				fill(t, source)
				backup, handle := backUp(t, source), source.NewHandle(7)
				if bytes.Contains(backup, []byte("person-")) {
					t.Error("a name is in the clear")
				}
				_, err := restore(t, target, backup, RestoreOptions{})
				wantError(t, err, ErrWrongKey)

				b, err := OpenBackup(bytes.NewReader(backup), source.options.Key, target.options)
				must.Succeed(t, err)
				restored, err := target.restore(t.Context(), b, RestoreOptions{})
				must.Succeed(t, err)
				got, want := contentsOf(t, target), contentsOf(t, source)
				got.log = slices.DeleteFunc(got.log, func(e Entry) bool { return e.Action == Restored })
				if !reflect.DeepEqual(got, want) || restored.Accounts != filled || restored.Sessions != 3 {
					t.Errorf("restored %+v as\n%+v, want\n%+v", restored, got, want)
				}
				if found, err := target.HasKey(t.Context(), "secret"); !found || target.Locate(t.Context(), handle) != 7 {
					t.Errorf("keys or tokens stopped working; %v", err)
				}
			})
		}
	}
}

// A hook runs a function before each write.
type hook struct {
	io.Writer
	before func()
}

func (h hook) Write(p []byte) (int, error) {
	h.before()
	return h.Writer.Write(p)
}

func testBackupIsOfOneMoment(t *testing.T, db database) {
	s, other := db.open(t), db.open(t)
	fill(t, s)
	want := contentsOf(t, s)
	var backup bytes.Buffer
	_, err := s.Backup(t.Context(), hook{&backup, func() {
		must.Succeed(t, errors.Join(other.UpdateMany(t.Context(), numbered(filled+1), grow), growByEdit(t, other, "new")))
	}}, BackupOptions{})
	must.Succeed(t, err)
	target := backends["sqlite"](t).open(t)
	_, err = restore(t, target, backup.Bytes(), RestoreOptions{})
	must.Succeed(t, err)
	if got := contentsOf(t, target); !reflect.DeepEqual(got.accounts, want.accounts) || !reflect.DeepEqual(got.records, want.records) {
		t.Errorf("the backup holds %+v", got)
	}
}

func testRestoreOverLiveStore(t *testing.T, db database) {
	s, server, names := db.open(t), db.open(t), numbered(filled)
	fill(t, s)
	must.Succeed(t, s.Erase(t.Context(), names[2]))
	must.Succeed(t, s.Update(t.Context(), names[2], grow)) // erased before the backup, and back by consent
	backup, before := backUp(t, s), collect(t, server.Changes(t.Context(), 0))
	version, err := server.Version(t.Context(), names[1])
	must.Succeed(t, errors.Join(err, s.Erase(t.Context(), names[0]), s.Erase(t.Context(), "never enrolled"), s.Update(t.Context(), "later", grow)))
	must.Succeed(t, errors.Join(s.RevokeKey(t.Context(), "id"), s.AddKey(t.Context(), APIKey{ID: "later"}, "later")))

	_, err = restore(t, s, backup, RestoreOptions{})
	wantError(t, err, ErrNotEmpty)
	// A store that has been lost knows of the erasures only from a copy of its log.
	fresh, hasty, log := backends["sqlite"](t).open(t), backends["sqlite"](t).open(t), contentsOf(t, s).log
	_, err = restore(t, hasty, backup, RestoreOptions{})
	must.Succeed(t, err)
	for target, o := range map[*Store]RestoreOptions{s: {Replace: true}, fresh: {Log: log}, hasty: {Replace: true, Log: log}} {
		restored, err := restore(t, target, backup, o)
		must.Succeed(t, err)
		got := contentsOf(t, target)
		if restored.Erased != 2 || len(got.accounts) != filled-1 || got.accounts[1].Name != names[2] || len(got.records) != 2 ||
			slices.ContainsFunc(got.keys, func(k APIKey) bool { return k.ID == "id" }) {
			t.Errorf("restored %+v as %+v", restored, got)
		}
	}

	if found, err := server.HasKey(t.Context(), "later"); !found {
		t.Errorf("a key made since the backup is gone; %v", err)
	}
	wantError(t, submit(t, server, Edit{Name: names[1], From: version}).Wait(t.Context()), ErrConflict)
	must.Succeed(t, growByEdit(t, server, names[1]))
	live := map[ID]bool{}
	for _, change := range append(before, collect(t, server.Changes(t.Context(), before[len(before)-1].Revision))...) {
		if live[change.ID] = true; change.Erased {
			delete(live, change.ID)
		}
	}
	if len(live) != filled-1 {
		t.Errorf("a reader of the changes has %d accounts, want %d", len(live), filled-1)
	}
}

func testFailedRestoreChangesNothing(t *testing.T, db database) {
	s := db.open(t)
	fill(t, s)
	must.Succeed(t, s.Update(t.Context(), "large", func(a *Account) error { a.Profile = make([]byte, 200_000); return nil }))
	backup := backUp(t, s)
	must.Succeed(t, s.Update(t.Context(), "later", grow))
	want, flipped := contentsOf(t, s), slices.Clone(backup)
	flipped[len(flipped)-100] ^= 1
	for _, bad := range [][]byte{nil, []byte("SQLite format 3"), backup[:100], backup[:len(backup)-1], backup[:150_000], flipped, append(backup, 0)} {
		if _, err := restore(t, s, bad, RestoreOptions{Replace: true}); err == nil || !reflect.DeepEqual(contentsOf(t, s), want) {
			t.Fatalf("a bad backup of %d bytes changed the store; %v", len(bad), err)
		}
	}
}

func TestBackupIsTheWayPastADamagedRow(t *testing.T) {
	s := backends["sqlite"](t).open(t)
	fill(t, s)
	_, err := writerOf(s).ExecContext(t.Context(), `UPDATE accounts SET profile = head WHERE id = 5`)
	must.Succeed(t, err)
	_, err = s.Backup(t.Context(), io.Discard, BackupOptions{})
	wantError(t, err, ErrDamaged)

	var backup bytes.Buffer
	report, err := s.Backup(t.Context(), &backup, BackupOptions{SkipDamaged: true})
	must.Succeed(t, err)
	_, err = restore(t, s, backup.Bytes(), RestoreOptions{Replace: true})
	if must.Succeed(t, err); report.Damaged != 1 || len(contentsOf(t, s).accounts) != filled-1 {
		t.Errorf("got %+v", report)
	}
}

func TestFailedRestoreMakesNoEmbeddedStore(t *testing.T) {
	source, target := backends["sqlite"](t).open(t), Options(backends["sqlite"](t))
	must.Succeed(t, source.Update(t.Context(), "large", func(a *Account) error { a.Profile = make([]byte, 200_000); return nil }))
	backup := backUp(t, source)
	b, err := OpenBackup(bytes.NewReader(backup[:150_000]), nil, target)
	must.Succeed(t, err)
	_, err = Restore(t.Context(), target, b, RestoreOptions{})
	if left := allBytes(t, target.Dir); err == nil || len(left) > 4096 {
		t.Errorf("it left %d bytes; %v", len(left), err)
	}
}
