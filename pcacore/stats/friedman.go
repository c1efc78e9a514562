package stats

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/stat/distuv"
)

// RankTest compares k methods by their ranks on each of n data sets.
type RankTest struct {
	// MeanRanks has each method's, where 1 is the best. Tied methods share the mean of their places.
	MeanRanks []float64
	// Statistic is Friedman's, corrected for ties, and P its chance under χ² with k − 1 degrees of freedom.
	// If every data set ties all methods, they are 0 and 1.
	Statistic, P float64
	// CriticalDifference is Nemenyi's at the level 0.05: q √(k(k+1)/(12n)), where q is the 95% quantile
	// of the range of k standard normal values. Two mean ranks differ if they are further apart.
	CriticalDifference float64
}

// Friedman takes a row for each data set, with a loss for each method, of which the lowest is the best.
// It needs at least one data set and two methods, and no NaN.
func Friedman(losses [][]float64) RankTest {
	n := float64(len(losses))
	methods := len(losses[0])
	k := float64(methods)
	middle := (k + 1) / 2

	sums := make([]float64, methods)
	var spread float64 // of all ranks about the middle, which ties make smaller
	for _, row := range losses {
		for j, rank := range ranks(row) {
			sums[j] += rank
			spread += (rank - middle) * (rank - middle)
		}
	}
	test := RankTest{P: 1, CriticalDifference: normalRangeQuantile(methods, 0.95) * math.Sqrt(k*(k+1)/(12*n))}
	var between float64
	for _, sum := range sums {
		test.MeanRanks = append(test.MeanRanks, sum/n)
		between += (sum - n*middle) * (sum - n*middle)
	}
	if spread > 0 {
		test.Statistic = (k - 1) * between / spread
		test.P = distuv.ChiSquared{K: k - 1}.Survival(test.Statistic)
	}
	return test
}

func ranks(losses []float64) []float64 {
	sorted := slices.Sorted(slices.Values(losses))
	places := make([]float64, len(losses))
	for i, loss := range losses {
		first, _ := slices.BinarySearch(sorted, loss)
		last := first
		for last+1 < len(sorted) && sorted[last+1] == loss {
			last++
		}
		places[i] = 1 + float64(first+last)/2
	}
	return places
}

// normalRangeQuantile inverts P(range < q) = k ∫ φ(z) (Φ(z) − Φ(z − q))^(k−1) dz, where z is the largest of k values.
func normalRangeQuantile(k int, p float64) float64 {
	const nodes, reach = 200, 9
	places := make([]float64, nodes)
	weights := make([]float64, nodes)
	quad.Legendre{}.FixedLocations(places, weights, -reach, reach)
	normal := distuv.UnitNormal
	below := func(q float64) (chance float64) {
		for i, z := range places {
			chance += weights[i] * normal.Prob(z) * math.Pow(normal.CDF(z)-normal.CDF(z-q), float64(k-1))
		}
		return float64(k) * chance
	}
	low := 0.0
	high := 2.0 * reach
	for high-low > 1e-10 {
		if middle := (low + high) / 2; below(middle) < p {
			low = middle
		} else {
			high = middle
		}
	}
	return (low + high) / 2
}
