// Package search finds accounts by their vectors or by their names.
//
// The database holds both only in encrypted form, so it cannot search them. Each
// process reads them into memory at its first search, and then follows the
// store's changes.
package search

import (
	"context"
	"errors"

	"github.com/tactus-auth/tactus/internal/store"
)

// An Index searches one store, and sees what any process has written to it. It
// is safe for concurrent use.
type Index struct {
	vectors *vectorIndex
	names   *nameIndex
}

// New returns an index that has read nothing yet.
func New(s *store.Store, v Vectors) *Index {
	return &Index{newVectorIndex(s, v), newNameIndex(s)}
}

// ForgetErased removes erased accounts from this process's memory. Searches leave
// them out whether or not it is called.
func (x *Index) ForgetErased(ctx context.Context) error {
	return errors.Join(x.vectors.feed.applyErasures(ctx), x.names.feed.applyErasures(ctx))
}
