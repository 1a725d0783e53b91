package store

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"encoding/binary"
)

// A handle is one encrypted AES block, which holds an ID and random bytes, followed
// by more random bytes. So its record can be found without an index of secrets, and
// its holder learns nothing, not even which other handles lead to the same record.
const handleSize = 30

// NewHandle returns a fresh, unguessable string that [Store.Locate] turns back
// into id. Locating does not authenticate: the record must hold the handle, or
// its hash, to compare.
func (s *Store) NewHandle(id ID) string {
	handle := make([]byte, handleSize)
	_, _ = rand.Read(handle) // never fails
	binary.BigEndian.PutUint64(handle, uint64(id))
	s.keys.Load().handles.Encrypt(handle, handle)
	return base64.RawURLEncoding.EncodeToString(handle)
}

// Locate returns the ID in a handle. Any other string gives zero or an
// arbitrary ID.
func (s *Store) Locate(ctx context.Context, handle string) ID {
	raw, err := base64.RawURLEncoding.DecodeString(handle)
	if err != nil || len(raw) != handleSize {
		return 0
	}
	id, _ := search(ctx, s, func(k *keyring) (ID, bool, error) { // An outage shows when the record is read.
		plain := make([]byte, k.handles.BlockSize())
		k.handles.Decrypt(plain, raw)
		id := binary.BigEndian.Uint64(plain)
		return ID(id), id < idLimit, nil
	})
	return id
}

// Secret derives a key for the caller's purpose. It is the same in every process,
// survives rotations, and is restored with a backup.
func (s *Store) Secret(purpose string) []byte {
	return s.keys.Load().secrets.derive("secret " + purpose).bytes()
}
