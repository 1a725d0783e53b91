package store

import (
	"cmp"
	"context"
	"slices"
)

// A searcher is a backend with an index of vectors, which it sees only disguised.
type searcher interface {
	// nearest returns up to top accounts, in any order.
	nearest(ctx context.Context, space int64, query []float32, top int) ([]hitRow, error)
	// searchable returns roughly how many accounts have vectors.
	searchable(ctx context.Context) (int, error)
	// cachedByOthers returns some accounts whose caches are not model's, without their profiles.
	cachedByOthers(ctx context.Context, model string, limit int) ([]row, error)
}

// mostVectors is how many an account is expected to have at most.
const mostVectors = 5

// A searchEntry is an account's place in a searcher's index.
type searchEntry struct {
	model   string
	space   int64
	vectors [][]float32
}

type hitRow struct {
	row
	score float64
}

// CanSearch reports whether the database has its own index, and so whether
// [Store.Nearest] and [Store.CachedByOthers] may be called. If it has none, fill
// one from [Store.Changes].
func (s *Store) CanSearch() bool {
	_, ok := s.backend.(searcher)
	return ok
}

func (s *Store) putAccount(ctx context.Context, tx transaction, k *keyring, id ID, a Account) error {
	r := k.sealAccount(id, a)
	if s.CanSearch() {
		d := newDisguise(k.data[0], a.Cache.Model)
		r.search = searchEntry{model: a.Cache.Model, space: d.space()}
		for _, vector := range s.options.Vectors(a.Cache) {
			r.search.vectors = append(r.search.vectors, d.apply(vector))
		}
	}
	return tx.put(ctx, r)
}

// Nearest returns, without their profiles, the top accounts whose vectors from a
// model lie nearest to query, best first, and roughly how many there were to
// choose from. The search is approximate.
func (s *Store) Nearest(ctx context.Context, model string, query []float32, top int) (accounts []Account, among int, err error) {
	db := s.backend.(searcher)
	// Under stale keys nothing would fail, but the accounts rotated since would be missed.
	k, err := s.reloadKeys(ctx)
	if err != nil {
		return nil, 0, err
	}
	var hits []hitRow
	for _, key := range slices.Backward(k.data) { // the way that a rotation moves accounts
		d := newDisguise(key, model)
		found, err := db.nearest(ctx, d.space(), d.apply(query), top)
		if err != nil {
			return nil, 0, err
		}
		hits = append(hits, found...)
	}
	slices.SortFunc(hits, func(a, b hitRow) int { return cmp.Compare(b.score, a.score) })
	for _, hit := range hits {
		a, err := withKeys(ctx, s, func(k *keyring) (Account, error) { return k.openAccount(hit.row) })
		if err != nil {
			return nil, 0, err
		}
		if len(accounts) < top && !slices.ContainsFunc(accounts, func(b Account) bool { return a.Name == b.Name }) {
			accounts = append(accounts, a)
		}
	}
	among, err = db.searchable(ctx)
	return accounts, max(among, len(accounts)), err
}

// CachedByOthers returns the names of some accounts that Nearest cannot find with
// a model, because their caches are another's. It returns none if there are none.
func (s *Store) CachedByOthers(ctx context.Context, model string) ([]string, error) {
	return withKeys(ctx, s, func(k *keyring) ([]string, error) {
		rows, err := s.backend.(searcher).cachedByOthers(ctx, model, rowsPerRead)
		if err != nil {
			return nil, err
		}
		return k.namesOf(rows)
	})
}

func (k *keyring) namesOf(rows []row) ([]string, error) {
	names := make([]string, len(rows))
	for i, r := range rows {
		a, err := k.openAccount(r)
		if err != nil {
			return nil, err
		}
		names[i] = a.Name
	}
	return names, nil
}
