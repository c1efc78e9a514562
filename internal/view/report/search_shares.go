package report

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// searchShares has each parameter's main effect over its binned values. A sampler
// narrows all parameters at once, so an idle one goes along with those that matter.
// The largest effect is therefore taken out of the scores before the next is measured.
func searchShares(s *Section) (shares []share) {
	const fewest = 4
	scored, scores := firstScores(s)
	if len(scores) < fewest {
		return nil
	}
	total := stat.Variance(scores, nil) * float64(len(scores)-1)
	if total < 1e-24 { // no more than rounding
		return nil
	}

	binCount := min(mostBins, int(math.Sqrt(float64(len(scores)))))
	var factors []factor
	for _, axis := range s.Swept {
		factors = append(factors, newFactor(axis, binCount, scored))
	}
	for len(factors) > 0 {
		var effects []float64
		for _, f := range factors {
			effects = append(effects, f.explains(scores))
		}
		largest := slices.Index(effects, slices.Max(effects))
		f := factors[largest]
		shares = append(shares, share{name: f.axis.Name, value: effects[largest] / total, axis: f.axis})
		if effects[largest] > 0 {
			f.takeOut(scores)
		}
		factors = slices.Delete(factors, largest, largest+1)
	}
	return shares
}

// firstScores returns the candidates that have a score at the first rung, since only the best have later ones.
// The scores are scaled to at most 1, or their squares might overflow.
func firstScores(s *Section) (scored []candidate, scores []float64) {
	largest := math.SmallestNonzeroFloat64
	for _, c := range s.candidates {
		score := scoreAt(s.Spec, c.Candidate, 0)
		if !math.IsNaN(score) && !math.IsInf(score, 0) {
			scored = append(scored, c)
			scores = append(scores, score)
			largest = max(largest, math.Abs(score))
		}
	}
	for i := range scores {
		scores[i] /= largest
	}
	return scored, scores
}

// factor groups the scores by one parameter's bins.
type factor struct {
	axis *Axis
	// groups has the indices of the scores in each bin that has any. count is their number in all.
	groups [][]int
	count  int
}

func newFactor(axis *Axis, binCount int, scored []candidate) factor {
	b := binsOf(axis, binCount)
	f := factor{axis: axis, groups: make([][]int, len(b.labels))}
	for i, c := range scored {
		if level := axis.levelIn(c.Params); level != notApplicable {
			bin := b.of[level]
			f.groups[bin] = append(f.groups[bin], i)
			f.count++
		}
	}
	f.groups = slices.DeleteFunc(f.groups, func(group []int) bool { return group == nil })
	return f
}

// means returns that of each group, and that of them all.
func (f factor) means(scores []float64) (byGroup []float64, overall float64) {
	for _, group := range f.groups {
		var sum float64
		for _, i := range group {
			sum += scores[i]
		}
		byGroup = append(byGroup, sum/float64(len(group)))
		overall += sum / float64(f.count)
	}
	return byGroup, overall
}

// explains returns the sum of squares between the groups, less what the spread within
// them would give by chance. Over the total sum of squares, that is Kelley's ε².
func (f factor) explains(scores []float64) float64 {
	if len(f.groups) < 2 || f.count == len(f.groups) {
		return 0
	}
	means, overall := f.means(scores)
	var between, within float64
	for g, group := range f.groups {
		between += float64(len(group)) * square(means[g]-overall)
		for _, i := range group {
			within += square(scores[i] - means[g])
		}
	}
	chance := within * float64(len(f.groups)-1) / float64(f.count-len(f.groups))
	return max(between-chance, 0)
}

// takeOut moves the scores so that all groups have one mean.
func (f factor) takeOut(scores []float64) {
	means, overall := f.means(scores)
	for g, group := range f.groups {
		for _, i := range group {
			scores[i] -= means[g] - overall
		}
	}
}

func square(x float64) float64 { return x * x }
