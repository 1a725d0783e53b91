package console

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/admin"
)

// aliases name sessions in links. A session's own ID is the cookie that /v1/auth
// trusts, so the console never shows it.
type aliases struct {
	sealer   cipher.AEAD
	nonceKey []byte
}

// The cipher is made anew for each request, since a restore can change the engine's secrets.
func (c *console) aliases() (aliases, error) {
	block, err := aes.NewCipher(admin.Of(c.Engine).Secret("console alias"))
	if err != nil {
		return aliases{}, err
	}
	sealer, err := cipher.NewGCM(block)
	return aliases{sealer, admin.Of(c.Engine).Secret("console alias nonce")}, err
}

// of returns the same alias each time, so that a page changes only when its sessions do.
func (a aliases) of(id string) string {
	mac := hmac.New(sha256.New, a.nonceKey)
	mac.Write([]byte(id))
	nonce := mac.Sum(nil)[:a.sealer.NonceSize()]
	return base64.RawURLEncoding.EncodeToString(append(nonce, a.sealer.Seal(nil, nonce, []byte(id), nil)...))
}

func (a aliases) resolve(alias string) (string, error) {
	sealed, err := base64.RawURLEncoding.DecodeString(alias)
	if n := a.sealer.NonceSize(); err == nil && len(sealed) > n {
		if id, err := a.sealer.Open(nil, sealed[:n], sealed[n:], nil); err == nil {
			return string(id), nil
		}
	}
	return "", tactus.ErrNoSession
}
