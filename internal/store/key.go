package store

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"hash"
	"strings"
	"sync"
)

// A Key is a secret from which others are derived.
type Key [32]byte

func newKey() (key Key) {
	_, _ = rand.Read(key[:]) // never fails
	return key
}

// ParseKey reads a key written in base64, and returns nil for no text. Its
// errors never quote the text.
func ParseKey(text string) (*Key, error) {
	if text == "" {
		return nil, nil
	}
	raw, err := base64.StdEncoding.DecodeString(strings.TrimSpace(text))
	if err != nil {
		return nil, fmt.Errorf("the encryption key is not base64 (make one with: openssl rand -base64 32): %w", err)
	}
	if len(raw) != len(Key{}) {
		return nil, fmt.Errorf("the encryption key has %d bytes, not 32 (make one with: openssl rand -base64 32)", len(raw))
	}
	return (*Key)(raw), nil
}

func (k Key) bytes() []byte { return k[:] }

func (k Key) text() string { return base64.StdEncoding.EncodeToString(k[:]) }

// A keyedHash is HMAC-SHA256 under one key. It reuses its states, since making
// one costs more than using it.
type keyedHash struct{ states sync.Pool }

type hashState struct {
	mac  hash.Hash
	room []byte
}

func (k Key) hash() *keyedHash {
	return &keyedHash{sync.Pool{New: func() any { return &hashState{mac: hmac.New(sha256.New, k[:])} }}}
}

func (h *keyedHash) sum(texts ...string) Key {
	s := h.states.Get().(*hashState)
	defer h.states.Put(s)
	s.room = s.room[:0]
	for _, text := range texts {
		s.room = append(s.room, text...)
	}
	s.mac.Reset()
	s.mac.Write(s.room)
	s.room = s.mac.Sum(s.room[:0])
	defer clear(s.room[:cap(s.room)]) // which held a name, or holds a key
	return Key(s.room)
}

// derive gives the first block of HKDF's expansion. It skips the extraction step, as
// RFC 5869 allows for a random key.
func (h *keyedHash) derive(purpose string) Key { return h.sum("tactus ", purpose, "\x01") }

// check returns a value that identifies the key without revealing it.
func (k Key) check() []byte { return k.hash().derive("check").bytes() }
