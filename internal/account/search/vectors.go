package search

import (
	"context"
	"fmt"

	"github.com/tactus-auth/tactus/internal/lib/index"
	"github.com/tactus-auth/tactus/internal/lib/kernel"
	"github.com/tactus-auth/tactus/internal/store"
)

// Vectors says how to get an account's search vectors from its cache.
type Vectors struct {
	Key   string // the cache key of the current model
	Width int    // of each vector

	// Of returns the directions in a cache that was made under Key.
	Of func(cache []byte) [][]byte

	// Rebuild makes a cache under Key from an account's profile.
	Rebuild func(store.Account) (store.Cache, error)
}

// Nearest returns the top accounts whose vectors are most like query, best first,
// and how many accounts there were to choose from. The accounts come with their
// profiles and caches, all fetched in one round trip to the database.
//
// The first call reads every account's vectors into memory. Caches that another
// model made are rebuilt and stored, so a change of model is paid for once.
func (x *Index) Nearest(ctx context.Context, query []byte, top int) (accounts []store.Account, among int, err error) {
	v := x.vectors
	if err := v.catchUp(ctx); err != nil {
		return nil, 0, err
	}
	var names []string
	for _, hit := range v.index.Search(kernel.Unit(query), top) {
		names = append(names, hit.Key)
	}
	accounts, err = v.feed.store.GetMany(ctx, names)
	return accounts, v.index.Len(), err
}

type vectorIndex struct {
	Vectors
	feed  changeFeed
	index *index.Index        // has its own lock, so a search does not need the feed's
	stale map[store.ID]string // the names of accounts whose caches another model made
}

func newVectorIndex(s *store.Store, vectors Vectors) *vectorIndex {
	v := &vectorIndex{Vectors: vectors, index: index.New(vectors.Width), stale: map[store.ID]string{}}
	v.feed = newChangeFeed(s, v.apply)
	return v
}

func (v *vectorIndex) apply(change store.Change) error {
	var directions [][]byte
	switch delete(v.stale, change.ID); {
	case change.Erased:
	case change.Cache.Model != v.Key:
		v.stale[change.ID] = change.Name
		return nil
	default:
		directions = v.Of(change.Cache.Vectors)
	}
	if err := v.index.Set(int64(change.ID), change.Name, directions...); err != nil {
		return fmt.Errorf("indexing account number %d: %w", change.ID, err) // errors are logged, so not its name
	}
	return nil
}

// catchUp gives the index every account in the store. A rebuilt cache reaches it
// through the feed, like any other change.
func (v *vectorIndex) catchUp(ctx context.Context) error {
	return v.feed.repeat(ctx, func() (bool, error) {
		if len(v.stale) > 0 {
			return true, v.rebuildSome(ctx)
		}
		more, err := v.feed.applyNextPage(ctx)
		return more || len(v.stale) > 0, err
	})
}

// cachesPerTransaction is small, because other writers wait while caches are rebuilt.
const cachesPerTransaction = 64

func (v *vectorIndex) rebuildSome(ctx context.Context) error {
	var batch []store.ID
	var names []string
	for id, name := range v.stale {
		if batch, names = append(batch, id), append(names, name); len(batch) == cachesPerTransaction {
			break
		}
	}
	intact, err := v.feed.store.GetMany(ctx, names)
	if err != nil {
		return err
	}
	names = names[:0]
	for _, a := range intact {
		names = append(names, a.Name)
	}
	err = v.feed.store.UpdateMany(ctx, names, func(a *store.Account) (err error) {
		// Meanwhile it may have been erased, or rebuilt by another process.
		if !a.Created.IsZero() && a.Cache.Model != v.Key {
			a.Cache, err = v.Rebuild(*a)
		}
		return err
	})
	if err == nil {
		for _, id := range batch {
			delete(v.stale, id)
		}
	}
	return err
}
