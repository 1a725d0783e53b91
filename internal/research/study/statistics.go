package study

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"sort"

	"gonum.org/v1/gonum/mathext"
	"gonum.org/v1/gonum/stat"

	"github.com/tactus-auth/tactus/internal/research/eval"
)

// entropy returns the entropy, in bits, of labels that are numbered from zero.
func entropy(labels []int) float64 {
	shares := make([]float64, slices.Max(labels)+1)
	for _, label := range labels {
		shares[label] += 1 / float64(len(labels))
	}
	return stat.Entropy(shares) / math.Ln2
}

// mutualInformation estimates the bits that values tell about their labels, from
// the distance to each value's k-th neighbour with the same label (Ross, 2014).
// Labels are numbered from zero, and each must occur at least twice.
func mutualInformation(values []float64, labels []int, k int) float64 {
	// The estimator assumes that no two values are equal.
	rng, noise := seeded(), 1e-10*max(slices.Max(values), -slices.Min(values), 1)
	all, groups := make([]float64, len(values)), make([][]float64, slices.Max(labels)+1)
	for i, v := range values {
		all[i] = v + noise*rng.NormFloat64()
		groups[labels[i]] = append(groups[labels[i]], all[i])
	}
	slices.Sort(all)

	var sum float64
	for _, group := range groups {
		slices.Sort(group)
		k := min(k, len(group)-1)
		for i, v := range group {
			radius := math.Inf(1)
			for first := max(i-k, 0); first <= i && first+k < len(group); first++ {
				radius = min(radius, max(v-group[first], group[first+k]-v))
			}
			from := sort.Search(len(all), func(j int) bool { return v-all[j] < radius })
			to := sort.Search(len(all), func(j int) bool { return all[j]-v >= radius })
			sum += mathext.Digamma(float64(k)) - mathext.Digamma(float64(len(group))) - mathext.Digamma(float64(max(to-from, 1)))
		}
	}
	n := float64(len(all))
	return max(mathext.Digamma(n)+sum/n, 0) / math.Ln2
}

// pairwise lists the distances between n points, row by row of the lower triangle.
func pairwise(n int, distance func(i, j int) float64) []float64 {
	distances := make([]float64, 0, n*(n-1)/2)
	for i := range n {
		for j := range i {
			distances = append(distances, distance(i, j))
		}
	}
	return distances
}

// mantel returns Spearman's correlation between two [pairwise] lists, and the
// chance of one as high when the points of the second are shuffled.
func mantel(n int, a, b []float64, permutations int, progress eval.Progress) (rho, p float64) {
	a, b = centredRanks(a), centredRanks(b)
	square := make([]float32, n*n)
	for i, at := 0, 0; i < n; i++ {
		for j := range i {
			square[i*n+j], square[j*n+i] = float32(b[at]), float32(b[at])
			at++
		}
	}
	agreement := func(order []int) (sum float64) {
		rest := a
		for i, point := range order {
			row := square[point*n:][:n]
			for j, other := range order[:i] {
				sum += rest[j] * float64(row[other])
			}
			rest = rest[i:]
		}
		return sum
	}
	observed, asHigh := agreement(upTo(n)), 1
	for _, shuffled := range each(upTo(permutations), progress, func(seed int) float64 {
		return agreement(rand.New(rand.NewPCG(uint64(seed), 1)).Perm(n))
	}) {
		if shuffled >= observed {
			asHigh++
		}
	}
	return correlation(a, b), float64(asHigh) / float64(permutations+1)
}

func upTo(n int) []int {
	numbers := make([]int, n)
	for i := range numbers {
		numbers[i] = i
	}
	return numbers
}

// centredRanks gives tied values their mean rank, and all of them a mean of zero.
func centredRanks(values []float64) []float64 {
	order, ranks := upTo(len(values)), make([]float64, len(values))
	slices.SortFunc(order, func(i, j int) int { return cmp.Compare(values[i], values[j]) })
	for from, to := 0, 0; from < len(order); from = to {
		for to = from + 1; to < len(order) && values[order[to]] == values[order[from]]; {
			to++
		}
		for _, i := range order[from:to] {
			ranks[i] = float64(from+to-len(order)) / 2
		}
	}
	return ranks
}

// kolmogorovSmirnov returns the widest gap between two empirical distributions
// and its two-sided p-value, which is exact unless both are large.
func kolmogorovSmirnov(a, b []float64) (d, p float64) {
	const mostExact = 50_000_000
	d = stat.KolmogorovSmirnov(slices.Sorted(slices.Values(a)), nil, slices.Sorted(slices.Values(b)), nil)
	n, m := len(a), len(b)
	if float64(n)*float64(m) > mostExact {
		return d, kolmogorovTail(d, n, m)
	}
	// Merging the samples is a path across a lattice. Each cell holds the share
	// of the paths to it that have strayed as far as d from the diagonal.
	limit, strayed := int(math.Round(d*float64(n*m))), make([]float64, m+1)
	for i := range n + 1 {
		for j := range strayed {
			switch gap := i*m - j*n; {
			case gap >= limit || -gap >= limit:
				strayed[j] = 1
			case j > 0:
				strayed[j] = (float64(i)*strayed[j] + float64(j)*strayed[j-1]) / float64(i+j)
			}
		}
	}
	return d, strayed[m]
}

// kolmogorovTail is the limiting distribution, with Stephens's correction.
func kolmogorovTail(d float64, n, m int) (p float64) {
	root := math.Sqrt(float64(n) * float64(m) / float64(n+m))
	x := (root + 0.12 + 0.11/root) * d
	if x < 0.2 {
		return 1
	}
	for k, sign := 1.0, 2.0; k <= 30; k, sign = k+1, -sign {
		p += sign * math.Exp(-2*k*k*x*x)
	}
	return min(p, 1)
}
