package stats

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// Comparison is a paired comparison of two configurations.
type Comparison struct {
	Pairs      int
	Difference Interval
	// Corrected is Nadeau and Bengio's interval, which allows for the overlap of
	// random splits: its variance factor is 1/pairs + heldOut/training.
	Corrected Interval
	// P is that of the two-sided paired t test.
	P float64
	// CorrectedP is that of the same test with the variance of Corrected. It is below 0.05 where that excludes 0.
	CorrectedP float64
}

// Compare estimates a − b over the places where neither is NaN. rowRatio is the
// number of held-out rows over the number of training rows. It is 0 where the
// pairs are independent, and the corrected results are then the plain ones.
func Compare(a, b []float64, rowRatio float64) Comparison {
	both, unit := shrunk(slices.Concat(a, b))
	var differences []float64
	for i := range a {
		if d := both[i] - both[len(a)+i]; !math.IsNaN(d) {
			differences = append(differences, d)
		}
	}
	c := testDifferences(differences, rowRatio)
	c.Difference = c.Difference.times(unit)
	c.Corrected = c.Corrected.times(unit)
	return c
}

func testDifferences(differences []float64, rowRatio float64) Comparison {
	c := Comparison{Pairs: len(differences), Difference: MeanInterval(differences), P: math.NaN(), CorrectedP: math.NaN()}
	c.Corrected = c.Difference
	if c.Pairs < 2 {
		return c
	}
	n := float64(c.Pairs)
	mean, variance := stat.MeanVariance(differences, nil)
	half := (c.Difference.High - mean) * math.Sqrt(1+n*rowRatio)
	c.Corrected.Low = mean - half
	c.Corrected.High = mean + half
	c.P = twoSidedP(mean, variance/n, c.Pairs-1)
	c.CorrectedP = twoSidedP(mean, variance/n*(1+n*rowRatio), c.Pairs-1)
	return c
}

// twoSidedP is the t test of a mean against 0, given the variance of that mean.
func twoSidedP(mean, variance float64, degrees int) float64 {
	switch {
	case variance > 0:
		return 2 * student(degrees).CDF(-math.Abs(mean)/math.Sqrt(variance))
	case mean == 0:
		return 1
	}
	return 0
}

// Holm adjusts a family of p-values for their number. A NaN is no test, and stays.
func Holm(p []float64) []float64 {
	var order []int
	for i := range p {
		if !math.IsNaN(p[i]) {
			order = append(order, i)
		}
	}
	slices.SortFunc(order, func(i, j int) int { return cmp.Compare(p[i], p[j]) })
	adjusted := slices.Clone(p)
	highest := 0.0
	for rank, i := range order {
		highest = max(highest, min(1, p[i]*float64(len(order)-rank)))
		adjusted[i] = highest
	}
	return adjusted
}
