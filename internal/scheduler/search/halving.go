package search

import (
	"math"
	"slices"
)

// Halving is successive halving. It knows nothing of how the configurations were chosen.
type Halving struct {
	// First is the length at the first cut, and Factor both the growth of the
	// length and the share that goes on, as 1/Factor.
	First, Factor int
}

// Rungs returns the lengths at which configurations are judged. The last is full.
func (h Halving) Rungs(full int) (rungs []int) {
	for length := h.First; length < full; length *= h.Factor {
		rungs = append(rungs, length)
	}
	return append(rungs, full)
}

// Promote says which configurations go on. Those that tie exactly go on
// together, since they may not have had time to differ. A loss of +Inf never does.
func (h Halving) Promote(losses []float64) []bool {
	cut := slices.Sorted(slices.Values(losses))[(len(losses)-1)/h.Factor]
	promoted := make([]bool, len(losses))
	for i, loss := range losses {
		promoted[i] = loss <= cut && !math.IsInf(loss, 1)
	}
	return promoted
}
