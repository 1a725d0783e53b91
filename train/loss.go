package train

import (
	"github.com/gomlx/gomlx/core/graph"

	"github.com/tactus-auth/tactus/internal/model"
)

// Each head learns, for each entry of cropLengths, how to turn a cosine into
// log odds. These parameters serve the loss alone and are not shipped.
const (
	logScaleParameter  = "/log_scale"
	thresholdParameter = "/threshold"
)

// loss is the sum over the heads of the error in comparing every profile in
// the batch with every probe.
func (n nodes) loss(steps []model.Step) *graph.Node {
	var total *graph.Node
	for _, s := range steps {
		if s.Op != model.Head {
			continue
		}
		if loss := n.headLoss(s.Name); total == nil {
			total = loss
		} else {
			total = graph.Add(total, loss)
		}
	}
	return total
}

// falseMatchCost is how many rejected owners cost as much as one accepted stranger.
const falseMatchCost = 30

// headLoss adds two losses on the same log odds. The logistic one asks that a
// single threshold serve everyone, as it must in use. InfoNCE asks that each
// crop's partner rank first, which separates the hardest strangers sooner.
func (n nodes) headLoss(head string) *graph.Node {
	forLengths := func(suffix string) *graph.Node {
		return graph.ReduceAllSum(graph.Mul(n[head+suffix], n[lengthsInput]))
	}
	sides := graph.Split(n[head], 0, 2)
	cosines := graph.Einsum("id,jd->ij", sides[0], sides[1])
	logOdds := graph.Mul(graph.Sub(cosines, forLengths(thresholdParameter)), graph.Exp(forLengths(logScaleParameter)))

	missOdds := graph.Exp(graph.Neg(graph.ReduceSum(graph.Mul(logOdds, n[head+nearInput]), 1)))
	falseOdds := graph.Mul(graph.Exp(logOdds), n[head+farInput])
	cost := func(odds *graph.Node) *graph.Node { return graph.ReduceAllMean(graph.Log(graph.OnePlus(odds))) }
	ranking := func(axis int) *graph.Node { return cost(graph.Mul(graph.ReduceSum(falseOdds, axis), missOdds)) }

	logistic := graph.Add(cost(missOdds), graph.MulScalar(cost(falseOdds), falseMatchCost))
	return graph.Add(logistic, graph.DivScalar(graph.Add(ranking(0), ranking(1)), 3))
}
