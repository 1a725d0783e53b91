package rig

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"time"

	"github.com/tactus-auth/tactus/internal/lib/must"
	"github.com/tactus-auth/tactus/timeline"
)

var base64URL = base64.RawURLEncoding.EncodeToString

// A Browser makes proofs as the collector does.
type Browser struct{ key *ecdsa.PrivateKey }

// NewBrowser returns one with a new key.
func NewBrowser() *Browser {
	return &Browser{must.Get(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))}
}

// Key returns the public key, as a batch carries it.
func (b *Browser) Key() string { return base64URL(must.Get(b.key.PublicKey.Bytes())) }

// Prove returns a new proof for a batch, and its signature.
func (b *Browser) Prove(token, stream string, seq int) (proof, signature string) {
	proof = rand.Text()
	return proof, b.sign(fmt.Sprintf("tactus proof\n%s\n%s\n%d\n%s", token, stream, seq, proof))
}

// SignIn returns the proof of a sign-in page.
func (b *Browser) SignIn(entries []timeline.Entry) string {
	body := base64URL(must.Get(json.Marshal(map[string]any{"time": time.Now().UnixMilli(), "nonce": rand.Text(), "browser": b.Key(), "entries": entries})))
	return body + "." + b.sign("tactus sign-in\n"+body)
}

func (b *Browser) sign(message string) string {
	const half = 32
	hash := sha256.Sum256([]byte(message))
	r, s, err := ecdsa.Sign(rand.Reader, b.key, hash[:])
	return base64URL(append(must.Get(r, err).FillBytes(make([]byte, half)), s.FillBytes(make([]byte, half))...))
}
