package search

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"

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
// contain part, whatever their letter case and accents. The limit must be at least one.
// The first call reads every name into memory.
func (x *Index) Find(ctx context.Context, part, after string, limit int) (Page, error) {
	if limit < 1 {
		return Page{}, fmt.Errorf("the limit must be at least 1, not %d", limit)
	}
	var page Page
	err := x.names.feed.repeat(ctx, func() (bool, error) {
		more, err := x.names.feed.applyNextPage(ctx)
		if !more && err == nil {
			page = x.names.find(fold(part), after, limit)
		}
		return more, err
	})
	return page, err
}

// plainLetters has those that Unicode does not split into a letter and an accent.
var plainLetters = strings.NewReplacer("ø", "o", "ł", "l", "đ", "d", "ħ", "h", "ı", "i", "æ", "ae", "œ", "oe")

func fold(name string) string {
	if !strings.ContainsFunc(name, func(r rune) bool { return r > unicode.MaxASCII }) {
		return strings.ToLower(name)
	}
	folded, _, _ := transform.String(transform.Chain(norm.NFKD, runes.Remove(runes.In(unicode.Mn)), cases.Fold()), name) // which takes any bytes
	return plainLetters.Replace(folded)
}

// A nameIndex holds the names of all accounts, in no order.
type nameIndex struct {
	feed    changeFeed
	entries []nameEntry
	places  map[store.ID]int // in entries
}

type nameEntry struct {
	id           store.ID
	name, folded string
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
		n.entries = append(n.entries, nameEntry{change.ID, change.Name, fold(change.Name)})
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
		if !strings.Contains(entry.folded, part) {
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
