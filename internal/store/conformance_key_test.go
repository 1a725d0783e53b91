package store

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"sync/atomic"
	"testing"

	"github.com/tactus-auth/tactus/internal/lib/must"
)

func testOnlyTheRightKeyOpens(t *testing.T, db database) {
	db.MustExist = true
	_, err := Open(t.Context(), Options(db))
	wantError(t, err, ErrNoStore)
	db.MustExist = false
	db.open(t)
	_, err = Open(t.Context(), Options(db.withKeys(&Key{2}, nil)))
	wantError(t, err, ErrWrongKey)
	_, err = Open(t.Context(), Options(db.withKeys(nil, nil)))
	wantError(t, err, ErrMissingKey)
}

func testRotationUnderLoad(t *testing.T, db database) {
	old, next := db.Key, &Key{2}
	leftBehind, server := db.open(t), db.withKeys(old, next).open(t)
	fill(t, server)
	oldKeys, secret, handle := server.keys.Load(), server.Secret("x"), server.NewHandle(7)

	var rotated atomic.Bool
	writes := 0
	race(t, 2, func(i int) (err error) {
		if i == 0 {
			defer rotated.Store(true)
			_, err = db.withKeys(old, next).open(t).Rotate(t.Context())
		}
		for last := false; i == 1 && err == nil && !last; writes++ {
			last, err = rotated.Load(), growByEdit(t, server, "busy")
		}
		return err
	})

	s := db.withKeys(next, nil).open(t)
	found, err := s.HasKey(t.Context(), "secret")
	if got := len(get(t, s, "busy").Profile); got != writes || !found || err != nil || s.Locate(t.Context(), handle) != 7 || !reflect.DeepEqual(s.Secret("x"), secret) {
		t.Errorf("%d of %d writes survived, or the store lost its identity; %v", got, writes, err)
	}
	if k := s.keys.Load(); len(k.data) != 1 || k.data[0] == oldKeys.data[0] {
		t.Error("the old data key is still in use")
	}
	contentsOf(t, s) // which decrypts every row

	_, err = Open(t.Context(), Options(db))
	wantError(t, err, ErrWrongKey)
	err = leftBehind.Update(t.Context(), "busy", grow)
	wantError(t, err, ErrWrongKey)
	wantError(t, err, ErrUnavailable)
}

// A failing backend breaks down after some writes.
type failing struct {
	backend
	writes int
}

func (f *failing) write(ctx context.Context, in scope, do func(transaction) error) error {
	if f.writes--; f.writes < 0 {
		return unavailable(errors.New("broken"))
	}
	return f.backend.write(ctx, in, do)
}

func testRotationCutShort(t *testing.T, db database) {
	fill(t, db.open(t))
	want := contentsOf(t, db.open(t))
	db.NewKey = &Key{2}
	for writes := 0; ; writes++ {
		s := db.open(t)
		s.backend = &failing{s.backend, writes}
		_, err := s.Rotate(t.Context())
		got := contentsOf(t, db.open(t))
		if got.log, want.log = nil, nil; !reflect.DeepEqual(got, want) {
			t.Fatalf("after %d writes, the store holds %+v", writes, got)
		}
		_, refusal := db.open(t).Backup(t.Context(), io.Discard, BackupOptions{})
		if unfinished := writes > 0 && err != nil; unfinished != (refusal != nil) {
			t.Fatalf("after %d writes, a rotation gave %v and a backup %v", writes, err, refusal)
		}
		if err == nil {
			break
		}
		wantError(t, err, ErrUnavailable)
	}
	wantTexts(t, logLines(t, db.withKeys(db.NewKey, nil).open(t), LogQuery{Actions: []Action{Rotated}}), "rotate_key")
}

func TestRotatingTheKeyFile(t *testing.T) {
	db := database{Dir: t.TempDir()}
	server := db.open(t)
	fill(t, server)
	old, backup := server.keys.Load().encryption, backUp(t, server)
	rotation, err := db.open(t).Rotate(t.Context())
	must.Succeed(t, err)
	if retired, err := readKey(rotation.OldKeyFile); err != nil || retired != old || rotation.Accounts != filled {
		t.Errorf("got %+v; %v", rotation, err)
	}
	must.Succeed(t, server.Update(t.Context(), "a", grow))
	_, err = Open(t.Context(), Options(db.withKeys(&old, nil)))
	wantError(t, err, ErrWrongKey)
	_, err = restore(t, db.open(t), backup, RestoreOptions{Replace: true})
	must.Succeed(t, err)
}

func TestNoBackupIsMadeUntilTheNewKeyFileIsInPlace(t *testing.T) {
	db := database{Dir: t.TempDir()}
	old := db.open(t).keys.Load().encryption
	must.Have(db.open(t).Rotate(t.Context()))(t)
	current := filepath.Join(db.Dir, keyFile)
	must.Succeed(t, errors.Join(os.Rename(current, filepath.Join(db.Dir, nextKeyFile)), writeKey(current, old)))
	if _, err := db.open(t).Backup(t.Context(), io.Discard, BackupOptions{}); err == nil {
		t.Error("it made a backup that encryption.key does not open")
	}
	must.Have(db.open(t).Rotate(t.Context()))(t)
	must.Have(OpenBackup(bytes.NewReader(backUp(t, db.open(t))), new(must.Have(readKey(current))(t)), Options{}))(t)
}
