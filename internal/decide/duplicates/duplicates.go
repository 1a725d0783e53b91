// Package duplicates decides which pairs of accounts are too alike to be strangers.
//
// Among many accounts some strangers are alike by chance, so no fixed threshold serves.
// The share of strangers' pairs within a small distance follows a power law, which is
// measured on the accounts themselves. That gives each pair a p-value, and the
// procedure of Benjamini and Hochberg then bounds the share of false pairs in the list.
package duplicates

import (
	"cmp"
	"math"
	"slices"
)

const (
	// Neighbours is how many of its nearest accounts each account must bring.
	Neighbours = 16

	// falseShare bounds the expected share of strangers among the listed pairs.
	falseShare = 0.15

	// minAccounts is the fewest on which the power law can be measured.
	minAccounts = 13

	// leastDistance is about what rounding leaves between two copies of a vector.
	leastDistance = 1e-4
)

// A Neighbour is another account, and one minus the cosine of their nearest vectors.
type Neighbour struct {
	Account  string
	Distance float64
}

// A Pair is two accounts, in the order of their names.
type Pair struct {
	Accounts [2]string

	// Score is minus the natural log of the share of strangers' pairs that are as alike.
	Score float64

	// ByChance is how many of all the pairs would be as alike if all were strangers.
	ByChance float64
}

// A powerLaw says that a share of strangers' pairs lie within a distance, and how fast
// that share falls with the distance.
type powerLaw struct{ share, distance, exponent float64 }

// builtIn was measured with the built-in model, on KLiCKe's training subjects.
var builtIn = powerLaw{share: 6e-5, distance: 0.1, exponent: 5.6}

func (l powerLaw) score(distance float64) float64 {
	return l.exponent*math.Log(l.distance/max(distance, leastDistance)) - math.Log(l.share)
}

// measure draws the law through the median distances to a near and a far neighbour.
// The nearest may be a duplicate, so it is not used, and medians are not moved by
// one person with many accounts.
func measure(nearest map[string][]Neighbour) powerLaw {
	if len(nearest) < minAccounts {
		return builtIn
	}
	// The median of the k-th smallest of n uniform numbers is near (k - 1/3)/n.
	share := func(rank int) float64 { return (float64(rank) - 1.0/3) / float64(len(nearest)-1) }
	const nearRank = 2
	farRank := min(Neighbours, (len(nearest)-1)/2)
	near, far := medianDistance(nearest, nearRank), medianDistance(nearest, farRank)
	if far <= near { // most accounts are copies of one another
		return builtIn
	}
	return powerLaw{share(nearRank), near, math.Log(share(farRank)/share(nearRank)) / math.Log(far/near)}
}

// medianDistance is that from an account to its neighbour of some rank, counting from one.
func medianDistance(nearest map[string][]Neighbour, rank int) float64 {
	distances := make([]float64, 0, len(nearest))
	for _, neighbours := range nearest {
		if len(neighbours) >= rank {
			distances = append(distances, max(neighbours[rank-1].Distance, leastDistance))
		}
	}
	if len(distances) == 0 {
		return 0
	}
	slices.Sort(distances)
	return distances[len(distances)/2]
}

// crowding returns a function that says how many times nearer an account's neighbours are
// than is usual. People on one kind of keyboard crowd together, so their distances mean
// less. It is bounded, or one person's many accounts would hide one another.
func crowding(nearest map[string][]Neighbour) func(account string) float64 {
	const most = 2
	rank := min(Neighbours/2, (len(nearest)-1)/2)
	if len(nearest) < minAccounts {
		return func(string) float64 { return 1 }
	}
	usual := medianDistance(nearest, rank)
	return func(account string) float64 {
		if len(nearest[account]) < rank { // It was enrolled or erased during the search.
			return 1
		}
		return min(max(usual/max(nearest[account][rank-1].Distance, leastDistance), 1), most)
	}
}

// Find returns the likely pairs, best first, given each account's neighbours, nearest first.
func Find(nearest map[string][]Neighbour) []Pair {
	law, crowded, accounts := measure(nearest), crowding(nearest), float64(len(nearest))
	scores := map[[2]string]float64{}
	for account, neighbours := range nearest {
		for _, n := range neighbours {
			score := law.score(n.Distance * math.Sqrt(crowded(account)*crowded(n.Account)))
			// There are fewer discoveries than accounts, which rules out most pairs.
			if math.Exp(-score)*(accounts-1)/2 <= falseShare {
				names := [2]string{min(account, n.Account), max(account, n.Account)}
				scores[names] = max(scores[names], score)
			}
		}
	}
	pairs := make([]Pair, 0, len(scores))
	for names, score := range scores {
		pairs = append(pairs, Pair{names, score, math.Exp(-score) * accounts * (accounts - 1) / 2})
	}
	slices.SortFunc(pairs, func(a, b Pair) int {
		return cmp.Or(cmp.Compare(b.Score, a.Score), slices.Compare(a.Accounts[:], b.Accounts[:]))
	})

	// Only a pair that brings a new account counts as a discovery. Otherwise the many
	// pairs among one person's accounts would make room for strangers.
	listed, discoveries, last := map[string]bool{}, 0.0, 0
	for i, p := range pairs {
		if !listed[p.Accounts[0]] || !listed[p.Accounts[1]] {
			discoveries++
		}
		if listed[p.Accounts[0]], listed[p.Accounts[1]] = true, true; p.ByChance <= falseShare*discoveries {
			last = i + 1
		}
	}
	return slices.Clone(pairs[:last])
}
