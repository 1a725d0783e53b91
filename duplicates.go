package tactus

import (
	"context"
	"time"

	"github.com/tactus-auth/tactus/internal/decide/duplicates"
)

// Duplicates are the pairs of accounts that are probably one person, best first. Roughly
// one in ten are strangers who type alike.
type Duplicates struct {
	Time     time.Time       `json:"searched_at"`
	Compared int             `json:"compared"` // the accounts that had enough typing
	Pairs    []DuplicatePair `json:"pairs"`
}

// A DuplicatePair is two accounts that type alike, on like devices.
type DuplicatePair struct {
	Accounts [2]string `json:"accounts"`

	// Score is minus the natural log of the share of strangers' pairs that are as alike.
	Score float64 `json:"score"`

	// ByChance is how many of all the pairs would be as alike if all were strangers.
	ByChance float64 `json:"by_chance"`
}

// Duplicates compares every account with every other, on half of the cores, and logs
// the call. If ctx ends first the search goes on, and calls until ten minutes after its
// end share its result.
func (e *Engine) Duplicates(ctx context.Context) (Duplicates, error) {
	found, err := e.accounts.Duplicates(ctx)
	return Duplicates{found.Time, found.Accounts, convert(found.Pairs, func(p duplicates.Pair) DuplicatePair { return DuplicatePair(p) })}, err
}
