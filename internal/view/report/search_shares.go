package report

import (
	"math"

	"gonum.org/v1/gonum/stat"
)

// searchShares has each parameter's main effect over its binned values. It takes the
// scores at the first rung, since only the best candidates have later ones.
func searchShares(s *Section) (shares []share) {
	const fewest = 4
	var scored []candidate
	var scores []float64
	var largest float64
	for _, c := range s.candidates {
		score := scoreAt(s.Spec, c.Candidate, 0)
		if !math.IsNaN(score) && !math.IsInf(score, 0) {
			scored = append(scored, c)
			scores = append(scores, score)
			largest = max(largest, math.Abs(score))
		}
	}
	if len(scores) < fewest || largest == 0 {
		return nil
	}
	for i := range scores {
		scores[i] /= largest // or the squares might overflow
	}
	total := sumOfSquares(scores)
	if total < 1e-24 { // no more than rounding
		return nil
	}

	binCount := min(mostBins, int(math.Sqrt(float64(len(scores)))))
	for _, axis := range s.Swept {
		b := binsOf(axis, binCount)
		groups := make([][]float64, len(b.labels))
		for i, c := range scored {
			if level := axis.levelIn(c.Params); level != notApplicable {
				groups[b.of[level]] = append(groups[b.of[level]], scores[i])
			}
		}
		shares = append(shares, share{name: axis.Name, value: explainedBy(groups) / total, axis: axis})
	}
	return shares
}

// explainedBy returns the sum of squares between groups, less what the spread within
// them would give by chance. Over the total sum of squares, that is Kelley's ε².
func explainedBy(groups [][]float64) float64 {
	var all []float64
	var within float64
	var filled int
	for _, group := range groups {
		if len(group) > 0 {
			all = append(all, group...)
			within += sumOfSquares(group)
			filled++
		}
	}
	if filled < 2 || len(all) == filled {
		return 0
	}
	between := sumOfSquares(all) - within
	chance := within * float64(filled-1) / float64(len(all)-filled)
	return max(between-chance, 0)
}

// sumOfSquares is about the mean.
func sumOfSquares(values []float64) (sum float64) {
	mean := stat.Mean(values, nil)
	for _, x := range values {
		sum += (x - mean) * (x - mean)
	}
	return sum
}
