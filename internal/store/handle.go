package store

import (
	"crypto/rand"
	"encoding/base64"
	"encoding/binary"
)

// A handle is one AES block, holding an ID and random bytes, and then more
// random bytes. So it leads to its record with no index of secrets, and tells
// its holder nothing, not even which other handles lead there.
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
func (s *Store) Locate(handle string) ID {
	raw, err := base64.RawURLEncoding.DecodeString(handle)
	if err != nil || len(raw) != handleSize {
		return 0
	}
	s.keys.Load().handles.Decrypt(raw, raw)
	return ID(binary.BigEndian.Uint64(raw))
}

// Secret returns a key for some purpose of the caller's, which is the same in every process
// and lasts through rotations and restores.
func (s *Store) Secret(purpose string) []byte {
	return s.keys.Load().identity.derive("secret " + purpose)
}
