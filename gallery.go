package tactus

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/tactus-auth/tactus/internal/index"
	"github.com/tactus-auth/tactus/internal/profile"
	"github.com/tactus-auth/tactus/internal/store"
)

// nearest returns the top accounts whose vectors are most like query, and how
// many there were to choose from.
func (e *Engine) nearest(ctx context.Context, query []float32, top int) (names []string, among int, _ error) {
	if !e.store.CanSearch() {
		accounts, err := e.refreshGallery(ctx)
		if err != nil {
			return nil, 0, err
		}
		for _, hit := range accounts.Search(query, top) {
			names = append(names, hit.Key)
		}
		return names, accounts.Len(), nil
	}
	for key := profile.CacheKey(e.model.inner); ; {
		stale, err := e.store.CachedByOthers(ctx, key)
		if err == nil && len(stale) == 0 {
			return e.store.Nearest(ctx, key, query, top)
		}
		if err = cmp.Or(err, e.rebuildCaches(ctx, stale)); err != nil {
			return nil, 0, err
		}
	}
}

// A gallery is the embedded store's search index, kept in step with the store
// whoever writes to it.
type gallery struct {
	mu       sync.Mutex
	index    *index.Index // nil until the first search
	names    map[store.ID]string
	stale    []string // accounts that another model cached
	revision store.Revision
}

// refreshGallery returns the index, with every change in the store so far. It
// keeps what it has read even if it fails, so that a slow first reading is not
// begun again by every request that gives up on it.
func (e *Engine) refreshGallery(ctx context.Context) (*index.Index, error) {
	g := &e.gallery
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.index == nil {
		_, _, width := e.model.inner.Dimensions()
		g.index, g.names = index.New(width), map[store.ID]string{}
	}
	if err := e.followChanges(ctx); err != nil || g.stale == nil {
		return g.index, err
	}
	if err := e.rebuildCaches(ctx, g.stale); err != nil {
		return nil, err
	}
	g.stale = nil
	return g.index, e.followChanges(ctx)
}

func (e *Engine) followChanges(ctx context.Context) error {
	g, key := &e.gallery, profile.CacheKey(e.model.inner)
	for change, err := range e.store.Changes(ctx, g.revision) {
		switch {
		case err != nil:
			return err
		case change.Erased:
			g.index.Delete(g.names[change.ID])
			delete(g.names, change.ID)
		case change.Cache.Model != key:
			g.names[change.ID], g.stale = change.Name, append(g.stale, change.Name)
		default:
			g.names[change.ID] = change.Name
			if err := g.index.Set(change.Name, profile.CachedVectors(key, change.Cache.Vectors)...); err != nil {
				return aboutAccount(change.Name, err)
			}
		}
		g.revision = change.Revision
	}
	return nil
}

// rebuildCaches embeds profiles that another model cached, and stores the
// results, so that a change of model is paid for once.
func (e *Engine) rebuildCaches(ctx context.Context, accounts []string) error {
	const perTransaction = 64
	for batch := range slices.Chunk(accounts, perTransaction) {
		err := e.store.UpdateMany(ctx, batch, func(stored *store.Account) error {
			if stored.Created.IsZero() {
				return nil // erased meanwhile
			}
			template, err := e.template(*stored)
			stored.Cache = e.cache(template)
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}
