package tactus

import (
	"context"
	"slices"
	"strings"

	"github.com/tactus-auth/tactus/internal/store"
)

// An AccountPage is part of the list of accounts that a search found.
type AccountPage struct {
	Names []string
	Total int // on all pages

	// Next is what the next page comes after, or empty if there is none.
	Next string
}

// FindAccounts returns up to limit names, in order, that come after a name and
// contain part in any letter case. The first call reads every name into memory,
// since the store cannot search what it has encrypted.
func (e *Engine) FindAccounts(ctx context.Context, part, after string, limit int) (page AccountPage, _ error) {
	if limit < 1 {
		return AccountPage{}, invalid("the limit must be at least 1, not %d", limit)
	}
	if err := e.roster.catchUp(ctx); err != nil {
		return AccountPage{}, err
	}
	err := e.roster.inTurns(ctx, func() (bool, error) {
		page = e.roster.find(strings.ToLower(part), after, limit)
		return false, nil
	})
	return page, err
}

// A roster is the names of all accounts, in no order.
type roster struct {
	mirror
	entries []rosterEntry
	places  map[store.ID]int // in entries
}

type rosterEntry struct {
	id          store.ID
	name, lower string
}

func newRoster(s *store.Store) *roster {
	r := &roster{places: map[store.ID]int{}}
	r.mirror = newMirror(s, r)
	return r
}

func (r *roster) apply(change store.Change) error {
	switch place, listed := r.places[change.ID]; {
	case change.Erased && listed:
		last := len(r.entries) - 1
		r.entries[place], r.places[r.entries[last].id] = r.entries[last], place
		r.entries = slices.Delete(r.entries, last, last+1)
		delete(r.places, change.ID)
	case !change.Erased && !listed:
		r.places[change.ID] = len(r.entries)
		r.entries = append(r.entries, rosterEntry{change.ID, change.Name, strings.ToLower(change.Name)})
	}
	return nil
}

// find sorts only the names that may still be on the page, or first on the next.
func (r *roster) find(part, after string, limit int) (page AccountPage) {
	beyond := "" // once known, a name that is not on the page
	narrow := func() {
		if slices.Sort(page.Names); len(page.Names) > limit {
			page.Names, page.Next, beyond = page.Names[:limit], page.Names[limit-1], page.Names[limit]
		}
	}
	for _, entry := range r.entries {
		if !strings.Contains(entry.lower, part) {
			continue
		}
		if page.Total++; entry.name > after && (beyond == "" || entry.name < beyond) {
			if page.Names = append(page.Names, entry.name); len(page.Names)/2 > limit {
				narrow()
			}
		}
	}
	narrow()
	return page
}
