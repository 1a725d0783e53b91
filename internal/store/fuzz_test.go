package store

import (
	"bytes"
	"io"
	"testing"

	"filippo.io/age"

	"github.com/tactus-auth/tactus/internal/lib/must"
	"github.com/tactus-auth/tactus/internal/testutil/fuzztest"
)

// FuzzBackup reads each input both as a backup and as what a backup decrypts to,
// which no change to an encrypted one could reach.
func FuzzBackup(f *testing.F) {
	db := backends["sqlite"](f)
	s := db.open(f)
	commit(f, s, Edit{Name: "a", Put: []Record{newRecord(f, s, Session, "session")}, Count: []string{"n"}})
	must.Succeed(f, s.Update(f.Context(), "a", grow))
	must.Succeed(f, s.AddKey(f.Context(), APIKey{ID: "id"}, "secret"))
	sealed := backUp(f, s)
	opened, err := age.Decrypt(bytes.NewReader(sealed), must.Get(age.NewScryptIdentity(db.Key.text())))
	must.Succeed(f, err)
	f.Add(sealed)
	f.Add(must.Get(io.ReadAll(opened)))

	// gob reads up to 10 MB ahead of each length that it cannot check.
	allowance := fuzztest.Allowance{Fixed: 64 << 20, PerByte: 4 << 10}
	f.Fuzz(func(t *testing.T, data []byte) {
		allowance.Run(t, len(data), func() {
			if b, err := OpenBackup(bytes.NewReader(data), db.Key, Options{}); err == nil {
				_ = b.each(func(backupPart) error { return nil }) // most are damaged
			}
			accounts := 0
			b, err := decodeBackup(bytes.NewReader(data))
			if err != nil || b.each(func(p backupPart) error { accounts += len(p.Accounts); return nil }) != nil {
				return
			}
			restored, err := s.restore(t.Context(), must.Get(decodeBackup(bytes.NewReader(data))), RestoreOptions{Replace: true})
			if listed := len(accountsOf(t, s)); err == nil && (listed != restored.Accounts || listed > accounts) {
				t.Errorf("a backup of %d accounts restored %d, and the store lists %d", accounts, restored.Accounts, listed)
			}
		})
	})
}
