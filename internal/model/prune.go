package model

import (
	"maps"
	"slices"
)

// prune drops the pooled units that never fired in training, which in the built-in
// model are most of them. It looks for a Pool, a Root, a BatchNorm and a Dense in a
// row, where the BatchNorm has recorded that such a unit has no variance.
func prune(steps []Step, weights Weights) ([]Step, Weights) {
	steps, weights = slices.Clone(steps), maps.Clone(weights)
	for i := range len(steps) - 3 {
		if chain := steps[i : i+4]; isChain(steps, chain, Pool, Root, BatchNorm, Dense) {
			pruneChain(chain, weights)
		}
	}
	return steps, weights
}

// isChain reports whether some steps have the given operations, and each but the last is
// read only by the next, as its first input.
func isChain(all, chain []Step, ops ...Op) bool {
	var reads []string
	for _, s := range all {
		reads = append(reads, s.Inputs...)
	}
	for i, s := range chain[:len(chain)-1] {
		next, first := chain[i+1], slices.Index(reads, s.Name)
		if s.Op != ops[i] || next.Op != ops[i+1] || next.Inputs[0] != s.Name || slices.Contains(reads[first+1:], s.Name) {
			return false
		}
	}
	return chain[0].Out == chain[len(chain)-2].Out
}

func pruneChain(chain []Step, weights Weights) {
	pool, norm, dense := chain[0].Parameters()[2:], chain[2].Parameters(), chain[3].Parameters()
	mean, variance := weights[norm[0].Name].Values, weights[norm[1].Name].Values
	matrix, bias := weights[dense[0].Name].Values, slices.Clone(weights[dense[1].Name].Values)
	units, width, rest := len(mean), len(bias), sqrt(RootOffset)

	// A dead unit gives the Dense a constant, which moves into its bias. Eight-bit weights
	// are rounded on the scale of the largest in their column, which may be a dead unit's. So
	// one extra unit, which is always zero, keeps those largest weights.
	var live []int
	var rows []float32
	peaks := make([]float32, width)
	for unit := range units {
		row := matrix[unit*width:][:width]
		if variance[unit] != 0 || mean[unit] > rest {
			live, rows = append(live, unit), append(rows, row...)
			continue
		}
		for j, w := range row {
			bias[j], peaks[j] = bias[j]+w*(rest-mean[unit])/sqrt(NormEpsilon), max(peaks[j], w, -w)
		}
	}
	if len(live) == units {
		return
	}
	keep := func(p Parameter, last float32) {
		var kept []float32
		for row := range slices.Chunk(weights[p.Name].Values, units) {
			for _, unit := range live {
				kept = append(kept, row[unit])
			}
			kept = append(kept, last)
		}
		weights[p.Name] = Tensor{Values: kept}
	}
	keep(pool[0], 0)
	keep(pool[1], 0)
	keep(norm[0], rest)
	keep(norm[1], 1)
	weights[dense[0].Name], weights[dense[1].Name] = Tensor{Values: slices.Concat(rows, peaks, matrix[units*width:])}, Tensor{Values: bias}
	for i := range chain[1:] {
		chain[i].Out.Width, chain[i+1].In.Width = len(live)+1, chain[i+1].In.Width-units+len(live)+1
	}
}
