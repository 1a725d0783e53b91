package browser

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"math/big"
)

// A Key is a browser's public key: a point on P-256, uncompressed. Nil is none.
type Key []byte

// ParseKey reads a key in base64url. The empty string is none.
func ParseKey(text string) (Key, error) {
	const size = 65
	key, err := base64.RawURLEncoding.DecodeString(text)
	switch {
	case text == "":
		return nil, nil
	case err != nil || len(key) != size:
		return nil, errors.New("browser must be a raw P-256 public key of 65 bytes, in base64url without padding")
	}
	return key, nil
}

// Signed reports whether a signature, as WebCrypto makes it and in base64url, is
// the key's of a message. With no key there is nothing to check.
func (k Key) Signed(message, signature string) bool {
	const half = 32
	if k == nil {
		return true
	}
	public, keyErr := ecdsa.ParseUncompressedPublicKey(elliptic.P256(), k)
	raw, err := base64.RawURLEncoding.DecodeString(signature)
	hash := sha256.Sum256([]byte(message))
	return keyErr == nil && err == nil && len(raw) == 2*half &&
		ecdsa.Verify(public, hash[:], new(big.Int).SetBytes(raw[:half]), new(big.Int).SetBytes(raw[half:]))
}

// An ID stands for a browser within one account. Zero is none.
type ID [16]byte

// ID hashes the key with an account's name, so that it links no two accounts.
func (k Key) ID(secret []byte, account string) ID {
	mac := hmac.New(sha256.New, secret)
	mac.Write(k)
	mac.Write([]byte(account))
	return ID(mac.Sum(nil))
}
