package store

import (
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"strings"

	"github.com/tactus-auth/tactus/internal/lib/must"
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

func (k Key) text() string { return base64.StdEncoding.EncodeToString(k[:]) }

// derive skips HKDF's extraction step, as RFC 5869 allows for a random key.
func (k Key) derive(purpose string) []byte {
	return must.Get(hkdf.Expand(sha256.New, k[:], "tactus "+purpose, len(k)))
}

// check returns a value that identifies the key without revealing it.
func (k Key) check() []byte { return k.derive("check") }
