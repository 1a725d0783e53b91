// Package logistic fits regularised logistic regressions with a few inputs. It
// imports only math, since it is part of the WebAssembly build.
package logistic

import "math"

// Fit returns the weights whose product with an example is the log of its
// likelihood ratio of positive to negative; the two classes weigh the same. The
// first input of every example must be 1. The cost is the mean log loss plus
// penalty/2 times the squares of the other weights. Both classes need an example.
func Fit(positives, negatives [][]float64, penalty float64) []float64 {
	const rounds, epsilon = 50, 1e-9
	n := len(positives[0])
	weights := make([]float64, n)
	for range rounds {
		// Each row is one of the Hessian, and then the gradient.
		system := make([][]float64, n)
		for i := range system {
			system[i] = make([]float64, n+1)
			system[i][i] = epsilon
			if i > 0 {
				system[i][i], system[i][n] = penalty+epsilon, penalty*weights[i]
			}
		}
		for label, examples := range [][][]float64{negatives, positives} {
			share := 0.5 / float64(len(examples))
			for _, x := range examples {
				p := Sigmoid(Score(weights, x))
				for i, row := range system {
					row[n] += share * (p - float64(label)) * x[i]
					curvature := share * p * (1 - p) * x[i]
					for j, y := range x {
						row[j] += curvature * y
					}
				}
			}
		}
		moved := 0.0
		for i, step := range solve(system) {
			weights[i] -= step
			moved += step * step
		}
		if moved < epsilon {
			break
		}
	}
	return weights
}

// Score returns the log of an example's likelihood ratio.
func Score(weights, x []float64) (sum float64) {
	for i, w := range weights {
		sum += w * x[i]
	}
	return sum
}

// Sigmoid turns log odds into a probability.
func Sigmoid(x float64) float64 { return 1 / (1 + math.Exp(-x)) }

// solve is Gauss-Jordan elimination, which needs no pivoting on a positive definite system.
func solve(system [][]float64) []float64 {
	for i, pivot := range system {
		for k, row := range system {
			if k == i {
				continue
			}
			factor := row[i] / pivot[i]
			for j, x := range pivot {
				row[j] -= factor * x
			}
		}
	}
	solution := make([]float64, len(system))
	for i, row := range system {
		solution[i] = row[len(system)] / row[i]
	}
	return solution
}
