package stats

import (
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// Shares returns the share of the variation in y that each factor explains, or
// nil if y does not vary. factors[f][i] is the level of factor f at y[i], from
// 0, or negative where it does not apply.
//
// Each factor in turn takes its level means out of what the earlier ones left. In
// a full grid that gives the main effects in any order, and the shares never add
// up to more than 1. A factor must follow any that decides where it applies.
func Shares(y []float64, factors [][]int) []float64 {
	y, _ = shrunk(y)
	left := slices.Clone(y)
	floats.AddConst(-stat.Mean(y, nil), left)
	total := floats.Dot(left, left)
	if len(y) == 0 || slices.Min(y) == slices.Max(y) {
		return nil
	}
	shares := make([]float64, len(factors))
	for f, levels := range factors {
		sums := make([]float64, slices.Max(levels)+1)
		counts := make([]float64, slices.Max(levels)+1)
		for i, level := range levels {
			if level >= 0 {
				sums[level], counts[level] = sums[level]+left[i], counts[level]+1
			}
		}
		for i, level := range levels {
			if level >= 0 {
				mean := sums[level] / counts[level]
				left[i], shares[f] = left[i]-mean, shares[f]+mean*mean/total
			}
		}
	}
	return shares
}
