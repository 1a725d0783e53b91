package study

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/tactus-auth/tactus/internal/lib/parallel"
)

const (
	forestTrees = 100
	featureBins = 32 // a split falls between quantiles, so no node needs a sort
)

// A forest is a random forest: trees grown in full on bootstrap samples, each
// split the best by Gini impurity among √d random features.
type forest struct {
	trees   [][]node
	classes int
}

// A node sends values under cut to the node at left, and others to the next
// one. A leaf has no left, and votes for its class.
type node struct {
	feature, left, class int32
	cut                  float32
}

// growForest learns labels, numbered from zero, from vectors.
func growForest(vectors [][]float32, labels []int) forest {
	g := grower{labels: labels, classes: slices.Max(labels) + 1}
	g.cuts, g.bins = make([][]float32, len(vectors[0])), make([][]uint8, len(vectors[0]))
	parallel.For(len(g.cuts), func(feature int) { g.cuts[feature], g.bins[feature] = quantize(vectors, feature) })
	return forest{parallel.Map(upTo(forestTrees), g.tree), g.classes}
}

// quantize returns the cuts of a feature, and how many of them each vector reaches.
func quantize(vectors [][]float32, feature int) (cuts []float32, bins []uint8) {
	values := make([]float32, len(vectors))
	for i, v := range vectors {
		values[i] = v[feature]
	}
	sorted := slices.Sorted(slices.Values(values))
	for bin := 1; bin < featureBins; bin++ {
		at := bin * len(sorted) / featureBins
		cuts = append(cuts, (sorted[max(at-1, 0)]+sorted[at])/2)
	}
	for _, v := range values {
		bin, _ := slices.BinarySearch(cuts, math.Nextafter32(v, math.MaxFloat32))
		bins = append(bins, uint8(bin))
	}
	return cuts, bins
}

func (f forest) predict(vector []float32) int {
	votes := make([]int, f.classes)
	for _, tree := range f.trees {
		n := tree[0]
		for n.left > 0 {
			if vector[n.feature] < n.cut {
				n = tree[n.left]
			} else {
				n = tree[n.left+1]
			}
		}
		votes[n.class]++
	}
	return mode(votes)
}

func mode(counts []int) int { return slices.Index(counts, slices.Max(counts)) }

type grower struct {
	labels  []int
	classes int
	cuts    [][]float32
	bins    [][]uint8 // by feature, then row

	// Each tree has its own copy of these.
	rng       *rand.Rand
	nodes     []node
	histogram []int // by bin, then class; zeros between splits
	left      []int
}

func (g grower) tree(seed int) []node {
	g.rng, g.nodes = rand.New(rand.NewPCG(uint64(seed), 2)), make([]node, 1)
	g.histogram, g.left = make([]int, featureBins*g.classes), make([]int, g.classes)
	rows := make([]int, len(g.labels))
	for i := range rows {
		rows[i] = g.rng.IntN(len(rows))
	}
	g.grow(0, rows)
	return g.nodes
}

func (g *grower) grow(at int, rows []int) {
	counts := make([]int, g.classes)
	for _, row := range rows {
		counts[g.labels[row]]++
	}
	if g.nodes[at].class = int32(mode(counts)); slices.Max(counts) == len(rows) {
		return
	}
	var feature, bin int
	var best float64
	// Features that cannot split these rows do not count toward the √d.
	for tried := 0; tried*tried < len(g.cuts) || best == 0; tried++ {
		if tried > 4*len(g.cuts) {
			return
		}
		candidate := g.rng.IntN(len(g.cuts))
		if last, purity := g.bestSplit(candidate, rows, counts); purity > best {
			feature, bin, best = candidate, last, purity
		}
	}
	low := 0
	for i, row := range rows {
		if int(g.bins[feature][row]) <= bin {
			rows[i], rows[low] = rows[low], row
			low++
		}
	}
	left := len(g.nodes)
	g.nodes[at] = node{feature: int32(feature), left: int32(left), cut: g.cuts[feature][bin]}
	g.nodes = append(g.nodes, node{}, node{})
	g.grow(left, rows[:low])
	g.grow(left+1, rows[low:])
}

// bestSplit returns the last bin that should go left, and a purity that rises
// as the Gini impurity falls. The purity is zero if all rows share a bin.
func (g *grower) bestSplit(feature int, rows, counts []int) (last int, best float64) {
	// Most nodes have few rows, so only the bins that they fill are visited, and cleared.
	var filled uint32 // a bit for each of the featureBins
	bins := g.bins[feature]
	for _, row := range rows {
		filled |= 1 << bins[row]
		g.histogram[int(bins[row])*g.classes+g.labels[row]]++
	}
	clear(g.left)
	for onLeft := 0; filled != 0; filled &= filled - 1 {
		bin := bits.TrailingZeros32(filled)
		added := g.histogram[bin*g.classes:][:len(counts)]
		var leftSquares, rightSquares int
		for class, count := range counts {
			g.left[class], onLeft, added[class] = g.left[class]+added[class], onLeft+added[class], 0
			left, right := g.left[class], count-g.left[class]
			leftSquares, rightSquares = leftSquares+left*left, rightSquares+right*right
		}
		if onLeft == len(rows) {
			break
		}
		if purity := float64(leftSquares)/float64(onLeft) + float64(rightSquares)/float64(len(rows)-onLeft); purity > best {
			last, best = bin, purity
		}
	}
	return last, best
}
