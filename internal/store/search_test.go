package store

import (
	"crypto/sha256"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/tactus-auth/tactus/internal/lib/must"
)

func randomVector(seed string, width int) []float32 {
	rng, v := rand.New(rand.NewChaCha8(sha256.Sum256([]byte(seed)))), make([]float32, width)
	for i := range v {
		v[i] = float32(rng.NormFloat64())
	}
	return v
}

// vectorsIn gives a cache two vectors that depend on its bytes alone.
func vectorsIn(c Cache) [][]float32 {
	if len(c.Vectors) == 0 {
		return nil
	}
	return [][]float32{randomVector(string(c.Vectors), indexWidth), randomVector(string(c.Vectors)+" again", indexWidth)}
}

func cosine(a, b []float32) float64 {
	var ab, aa, bb float64
	for i := range a {
		ab, aa, bb = ab+float64(a[i]*b[i]), aa+float64(a[i]*a[i]), bb+float64(b[i]*b[i])
	}
	return ab / math.Sqrt(aa*bb)
}

func TestDisguiseKeepsAnglesOnlyUnderOneKey(t *testing.T) {
	ours, theirs := newDisguise(Key{1}, "model"), newDisguise(Key{2}, "model")
	for width, tolerance := range map[int]float64{100: 1e-5, indexWidth: 1e-5, 384: 0.1} {
		for _, name := range numbered(50) {
			a, b := randomVector(name, width), randomVector(name+" noise", width)
			for i := range b {
				b[i] += a[i]
			}
			if got, want := cosine(ours.apply(a), ours.apply(b)), cosine(a, b); math.Abs(got-want) > tolerance {
				t.Fatalf("at width %d a cosine of %g became %g", width, want, got)
			}
			if across := cosine(ours.apply(a), theirs.apply(a)); math.Abs(across) > 0.3 {
				t.Fatalf("one vector under two keys has a cosine of %g", across)
			}
		}
	}
}

func TestNearest(t *testing.T) {
	db := backends["postgres"](t).withKeys(&Key{1}, &Key{2})
	s, names := db.open(t), numbered(filled)
	fill(t, s)
	wantFound := func(accounts int) {
		t.Helper()
		for _, name := range names[filled-accounts:] {
			found, among, err := s.Nearest(t.Context(), "model", randomVector(name+" again", indexWidth), 10)
			if must.Succeed(t, err); len(found) != 10 || found[0].Name != name || among != accounts {
				t.Fatalf("looking for %s found %v among %d", name, found, among)
			}
		}
	}
	wantFound(filled)
	must.Succeed(t, s.Erase(t.Context(), names[0]))
	wantFound(filled - 1)

	rotator := db.open(t)
	_, err := rotator.Rotate(t.Context())
	must.Succeed(t, err)
	wantFound(filled - 1)

	// Halfway through a rotation, accounts lie in two spaces.
	must.Succeed(t, rotator.changeKeys(t.Context(), func(_ transaction, k *keyring) (*keyring, error) {
		return newKeyring(k.generation+1, k.encryption, k.identity, newKey(), k.data[0]), nil
	}))
	must.Succeed(t, rotator.UpdateMany(t.Context(), names[filled/2:], grow))
	wantFound(filled - 1)

	must.Succeed(t, s.Update(t.Context(), names[1], func(a *Account) error { a.Cache.Model = "another"; return nil }))
	stale, err := s.CachedByOthers(t.Context(), "model")
	must.Succeed(t, err)
	wantTexts(t, stale, names[1])
}
