package tactus

import (
	"context"
	"errors"
	"slices"

	"github.com/tactus-auth/tactus/internal/lib/index"
	"github.com/tactus-auth/tactus/internal/profile"
	"github.com/tactus-auth/tactus/internal/store"
)

// nearest returns the top accounts whose vectors are most like query, perhaps
// without their profiles, and how many there were to choose from.
func (e *Engine) nearest(ctx context.Context, query []float32, top int) (accounts []store.Account, among int, _ error) {
	if !e.store.CanSearch() {
		if err := e.refreshGallery(ctx); err != nil {
			return nil, 0, err
		}
		for _, hit := range e.gallery.index.Search(query, top) {
			if account, err := e.load(ctx, hit.Key); err == nil {
				accounts = append(accounts, account)
			} else if !errors.Is(err, ErrNotFound) {
				return nil, 0, err
			}
		}
		return accounts, e.gallery.index.Len(), nil
	}
	for key := profile.CacheKey(e.model.inner); ; {
		stale, err := e.store.CachedByOthers(ctx, key)
		if err != nil {
			return nil, 0, err
		}
		if len(stale) == 0 {
			return e.store.Nearest(ctx, key, query, top)
		}
		if err := e.rebuildCaches(ctx, stale); err != nil {
			return nil, 0, err
		}
	}
}

// A gallery is the embedded store's search index.
type gallery struct {
	mirror
	cacheKey string
	index    *index.Index // may be searched out of turn
	names    map[store.ID]string
	stale    []store.ID // accounts that another model cached
}

func newGallery(s *store.Store, m *Model) *gallery {
	_, _, width := m.inner.Dimensions()
	g := &gallery{cacheKey: profile.CacheKey(m.inner), index: index.New(width), names: map[store.ID]string{}}
	g.mirror = newMirror(s, g)
	return g
}

func (g *gallery) apply(change store.Change) error {
	if change.Erased {
		g.index.Delete(g.names[change.ID])
		delete(g.names, change.ID)
		return nil
	}
	if g.names[change.ID] = change.Name; change.Cache.Model != g.cacheKey {
		g.stale = append(g.stale, change.ID)
		return nil
	}
	return aboutAccount(change.Name, g.index.Set(change.Name, profile.CachedVectors(g.cacheKey, change.Cache.Vectors)...))
}

// refreshGallery gives the index every account in the store.
func (e *Engine) refreshGallery(ctx context.Context) error {
	g := e.gallery
	if err := g.catchUp(ctx); err != nil {
		return err
	}
	err := g.inTurns(ctx, func() (more bool, _ error) {
		batch := g.stale[:min(len(g.stale), cachesPerTransaction)]
		var names []string
		for _, id := range batch {
			if name, exists := g.names[id]; exists {
				names = append(names, name)
			}
		}
		if err := e.rebuildCaches(ctx, names); err != nil {
			return false, err
		}
		g.stale = g.stale[len(batch):]
		return len(g.stale) > 0, nil
	})
	if err != nil {
		return err
	}
	return g.catchUp(ctx) // with the caches that this caller or another has rebuilt
}

const cachesPerTransaction = 64

// rebuildCaches embeds profiles that another model cached, and stores the
// results, so that a change of model is paid for once.
func (e *Engine) rebuildCaches(ctx context.Context, accounts []string) error {
	for batch := range slices.Chunk(accounts, cachesPerTransaction) {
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
