package search

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tactus-auth/tactus/internal/store"
)

// A Page is part of the list of names that a search found.
type Page struct {
	Names []string
	Total int // on all pages

	// Next is the value of after for the next page, or empty on the last page.
	Next string
}

// Find returns, in order, up to limit names that sort after the given one and
// contain part in any letter case. The limit must be at least one. The first call
// reads every name into memory.
func (x *Index) Find(ctx context.Context, part, after string, limit int) (Page, error) {
	if limit < 1 {
		return Page{}, fmt.Errorf("the limit must be at least 1, not %d", limit)
	}
	var page Page
	err := x.names.feed.repeat(ctx, func() (bool, error) {
		more, err := x.names.feed.applyNextPage(ctx)
		if !more && err == nil {
			page = x.names.find(strings.ToLower(part), after, limit)
		}
		return more, err
	})
	return page, err
}

// A nameIndex holds the names of all accounts, in no order.
type nameIndex struct {
	feed    changeFeed
	entries []nameEntry
	places  map[store.ID]int // in entries
}

type nameEntry struct {
	id          store.ID
	name, lower string
}

func newNameIndex(s *store.Store) *nameIndex {
	n := &nameIndex{places: map[store.ID]int{}}
	n.feed = newChangeFeed(s, n.apply)
	return n
}

func (n *nameIndex) apply(change store.Change) error {
	switch place, listed := n.places[change.ID]; {
	case change.Erased && listed:
		last := len(n.entries) - 1
		n.entries[place], n.places[n.entries[last].id] = n.entries[last], place
		n.entries = slices.Delete(n.entries, last, last+1)
		delete(n.places, change.ID)
	case !change.Erased && !listed:
		n.places[change.ID] = len(n.entries)
		n.entries = append(n.entries, nameEntry{change.ID, change.Name, strings.ToLower(change.Name)})
	}
	return nil
}

// find avoids sorting every match: it keeps about two pages of them, and skips
// names that are already known to sort too late.
func (n *nameIndex) find(part, after string, limit int) (page Page) {
	beyond := "" // once known, a name that sorts too late for the page
	trim := func() {
		if slices.Sort(page.Names); len(page.Names) > limit {
			page.Names, page.Next, beyond = page.Names[:limit], page.Names[limit-1], page.Names[limit]
		}
	}
	for _, entry := range n.entries {
		if !strings.Contains(entry.lower, part) {
			continue
		}
		if page.Total++; entry.name > after && (beyond == "" || entry.name < beyond) {
			if page.Names = append(page.Names, entry.name); len(page.Names)/2 > limit {
				trim()
			}
		}
	}
	trim()
	return page
}
