package duplicates

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// population returns accounts whose distances follow a power law, but for the first
// few, which are one person's.
func population(rng *rand.Rand, accounts, onePerson int, law powerLaw) map[string][]Neighbour {
	nearest := map[string][]Neighbour{}
	for i := range accounts {
		for j := range i {
			a, b, distance := fmt.Sprint(i), fmt.Sprint(j), law.distance*math.Pow(rng.Float64()/law.share, 1/law.exponent)
			if i < onePerson {
				distance = 0.002
			}
			nearest[a], nearest[b] = append(nearest[a], Neighbour{b, distance}), append(nearest[b], Neighbour{a, distance})
		}
	}
	for account, all := range nearest {
		slices.SortFunc(all, func(a, b Neighbour) int { return cmp.Compare(a.Distance, b.Distance) })
		nearest[account] = all[:min(len(all), Neighbours)]
	}
	return nearest
}

func TestStrangersAreRarelyListedHoweverManyAndAlike(t *testing.T) {
	const draws = 30
	rng, inALab := rand.New(rand.NewPCG(1, 2)), powerLaw{0.01, 0.08, 3}
	for _, c := range []struct {
		accounts int
		law      powerLaw
	}{{8, builtIn}, {30, builtIn}, {200, builtIn}, {30, inALab}, {200, inALab}} {
		alarms := 0
		for range draws {
			alarms += min(len(Find(population(rng, c.accounts, 0, c.law))), 1)
		}
		if alarms > draws/4 {
			t.Errorf("%+v: pairs were listed in %d of %d draws", c, alarms, draws)
		}
	}
}

func TestAllOfOnePersonsAccountsAreListed(t *testing.T) {
	for _, c := range []struct{ accounts, onePerson int }{{2, 2}, {12, 2}, {200, 2}, {200, 40}, {20, 20}} {
		listed := map[string]bool{}
		for _, p := range Find(population(rand.New(rand.NewPCG(1, 2)), c.accounts, c.onePerson, builtIn)) {
			listed[p.Accounts[0]], listed[p.Accounts[1]] = true, true
		}
		for i := range c.onePerson {
			if !listed[fmt.Sprint(i)] || len(listed) > c.onePerson*3/2 {
				t.Fatalf("%+v: listed %v", c, listed)
			}
		}
	}
}
