package search

import "slices"

// Rule stops a running trial by its losses so far. It knows nothing of how the configurations were chosen.
// A loss is the sweep's metric, signed so that lower is better. So it is negative for an accuracy.
type Rule interface {
	// Rung returns the epoch of a trial's i-th judgement, counted from 0.
	Rung(i int) int
	// Stops judges a trial at the last rung that it has a loss for. Each rival has got at least as far.
	Stops(losses []float64, rivals [][]float64) bool
}

// ASHA is asynchronous successive halving (Li et al., 2020): a trial goes on while it is in the best 1/Factor at each rung.
type ASHA struct{ First, Factor int }

// Rung grows by the factor each time.
func (a ASHA) Rung(i int) int {
	const never = 1 << 50
	epoch := a.First
	for ; i > 0 && epoch < never; i-- {
		epoch *= a.Factor
	}
	return epoch
}

// Stops lets exact ties go on together, since they may not have had time to differ.
func (a ASHA) Stops(losses []float64, rivals [][]float64) bool {
	rung := len(losses) - 1
	better := 0
	for _, rival := range rivals {
		if rival[rung] < losses[rung] {
			better++
		}
	}
	places := 1 + len(rivals)/a.Factor
	return better >= places
}

// Median stops a trial once its best loss so far is worse than the median of its rivals' best by the same rung.
type Median struct{ First int }

// Rung grows by First, or by a quarter once that is more. So a long trial has few rungs.
func (m Median) Rung(i int) int {
	epoch := m.First
	for range i {
		epoch += max(m.First, epoch/4)
	}
	return epoch
}

// Stops needs three rivals.
func (Median) Stops(losses []float64, rivals [][]float64) bool {
	const fewest = 3
	if len(rivals) < fewest {
		return false
	}
	best := make([]float64, len(rivals))
	for i, rival := range rivals {
		best[i] = slices.Min(rival[:len(losses)])
	}
	return slices.Min(losses) > UpperMedian(best)
}

// UpperMedian returns the middle of some values, or the higher of the two in the middle.
func UpperMedian(values []float64) float64 {
	return slices.Sorted(slices.Values(values))[len(values)/2]
}
