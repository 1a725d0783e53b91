package store

import (
	"cmp"
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hmac"
	"errors"
	"fmt"
	"slices"

	"github.com/tactus-auth/tactus/internal/lib/must"
)

// A keyring holds a store's secrets, which are stored encrypted with the operator's
// key. It is immutable: a rotation or a restore replaces it with the next
// generation.
type keyring struct {
	generation int64
	encryption Key

	// The identity key is for values that could not be recomputed under a new key:
	// hashes of erased names and of API keys, handles, and replay sketches. So it
	// survives rotations and restores.
	identity                          Key
	secrets, accountNames, stateNames *keyedHash
	handles                           cipher.Block

	// The first of the data keys seals rows. Any others are being rotated out.
	data []Key
	rows []*keyedHash // of each
}

func newKeyring(generation int64, encryption, identity Key, data ...Key) *keyring {
	k := &keyring{generation: generation, encryption: encryption, identity: identity, secrets: identity.hash(), data: data}
	k.accountNames, k.stateNames = k.secrets.derive("lookup").hash(), k.secrets.derive("dossier lookup").hash() // Stored hashes depend on these labels.
	k.handles = must.Get(aes.NewCipher(k.secrets.derive("handles").bytes()))
	for _, key := range data {
		k.rows = append(k.rows, key.hash())
	}
	return k
}

func firstKeyring(encryption Key) *keyring { return newKeyring(0, encryption, newKey(), newKey()) }

func (k *keyring) lookup(name string) lookup { return lookup(k.accountNames.sum(name).bytes()) }

func (k *keyring) stateLookup(name string) lookup { return lookup(k.stateNames.sum(name).bytes()) }

func (k *keyring) sealed() keyringRow {
	plain := slices.Clone(k.identity[:])
	for _, key := range k.data {
		plain = append(plain, key[:]...)
	}
	return keyringRow{k.generation, k.encryption.check(), newRowCipher("keyring", k.encryption.hash()).seal("secrets", plain)}
}

// readKeyring opens the stored keyring with whichever of the options' keys fits.
func (o Options) readKeyring(ctx context.Context, from reader) (*keyring, error) {
	r, err := queryOne(ctx, from, (*keyringRow).fields, `SELECT generation, key_check, secrets FROM tactus_encryption`)
	if err != nil {
		return nil, err
	}
	candidates, err := o.encryptionKeys()
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(candidates, func(key Key) bool { return hmac.Equal(key.check(), r.check) })
	if i < 0 {
		source := "the key given"
		if o.Key == nil {
			source = keyFile
		}
		return nil, fmt.Errorf("%w: %s is not the one that the store was made with or last rotated to; check TACTUS_ENCRYPTION_KEY", ErrWrongKey, source)
	}
	key := candidates[i]
	if r.secrets == nil {
		return nil, errBeforeFirstRelease
	}
	plain, err := newRowCipher("keyring", key.hash()).open("secrets", r.secrets)
	if err != nil {
		return nil, err
	}
	var secrets []Key
	for secret := range slices.Chunk(plain, len(Key{})) {
		secrets = append(secrets, Key(secret))
	}
	return newKeyring(r.generation, key, secrets[0], secrets[1:]...), nil
}

// errStaleKeys refuses work that was done with an earlier keyring.
var errStaleKeys = errors.New("the store's keys have changed")

// reloadKeys catches up with a rotation or a restore by any process.
func (s *Store) reloadKeys(ctx context.Context) (*keyring, error) {
	k, err := s.options.readKeyring(ctx, s.backend)
	if err != nil {
		return nil, unavailable(err)
	}
	s.keys.Store(k)
	return k, nil
}

// withKeys runs do, and runs it again if it failed because another process had
// changed the keys.
func withKeys[T any](ctx context.Context, s *Store, do func(*keyring) (T, error)) (T, error) {
	for k := s.keys.Load(); ; {
		value, err := do(k)
		if !errors.Is(err, errStaleKeys) && !errors.Is(err, ErrDamaged) {
			return value, err
		}
		newer, reloadErr := s.reloadKeys(ctx)
		if reloadErr != nil {
			return value, reloadErr
		}
		if newer.generation == k.generation {
			return value, err
		}
		k = newer
	}
}

// search is withKeys for a read that looks for a keyed hash. A restore of another store's
// backup changes every such hash, so a miss stands only if the keys are still the store's.
func search[T any](ctx context.Context, s *Store, read func(*keyring) (_ T, found bool, _ error)) (T, error) {
	return withKeys(ctx, s, func(k *keyring) (T, error) {
		value, found, err := read(k)
		if !found && ignoreNotFound(err) == nil {
			err = cmp.Or(scope{generation: k.generation}.checkGeneration(ctx, s.backend), err)
		}
		return value, err
	})
}

// Generation changes whenever this process takes up other keys, and with them perhaps
// another [Store.Secret].
func (s *Store) Generation() int64 { return s.keys.Load().generation }
