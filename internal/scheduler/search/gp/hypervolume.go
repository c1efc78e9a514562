package gp

import (
	"math"
	"slices"
)

// Hypervolume gives the expected gain in the volume that a Pareto front dominates, for a model of each metric.
//
// It cuts the region that is not dominated into boxes. The metrics are taken as independent, so the expected gain in a box
// is a product over them, of the integral of P(value < t) along the box's side.
type Hypervolume struct {
	axes  []axis
	boxes []box
}

// axis has the places at which boxes can end in one metric.
type axis struct {
	cuts []float64 // warped and ascending, from −Inf to the reference
	// stretches undoes the warp between a cut and the one before, so that volumes are in the metrics' own units.
	stretches []float64
	integrals []float64 // scratch: of P(value < t), up to each cut
}

// box has a side for each metric.
type box []side

// side is a range of an axis, as indices of its cuts.
type side struct{ low, high int }

// NewHypervolume takes the front and the reference, which is worse in every metric, as warped values.
func NewHypervolume(models []*Model, front [][]float64, reference []float64) Hypervolume {
	var h Hypervolume
	var whole box
	for metric, m := range models {
		cuts := []float64{math.Inf(-1), reference[metric]}
		for _, values := range front {
			cuts = append(cuts, values[metric])
		}
		slices.Sort(cuts)
		h.axes = append(h.axes, newAxis(cuts, m.warp))
		whole = append(whole, side{0, len(cuts) - 1})
	}
	h.boxes = []box{whole}
	for _, values := range slices.SortedFunc(slices.Values(front), slices.Compare) { // this order makes fewer boxes
		corner := make([]int, len(values))
		for metric, v := range values {
			corner[metric], _ = slices.BinarySearch(h.axes[metric].cuts, v)
		}
		var left []box
		for _, b := range h.boxes {
			left = b.appendUndominated(left, corner)
		}
		h.boxes = left
	}
	return h
}

func newAxis(cuts []float64, w warp) axis {
	a := axis{cuts, make([]float64, len(cuts)), make([]float64, len(cuts))}
	for i := 1; i < len(cuts); i++ {
		middle := (cuts[max(i-1, 1)] + cuts[i]) / 2
		a.stretches[i] = math.Exp(w.logStretch(middle) - w.logStretch(cuts[len(cuts)-1])) // at most 1, lest volumes overflow
	}
	return a
}

// appendUndominated appends the parts of the box that a corner does not dominate.
func (b box) appendUndominated(to []box, corner []int) []box {
	for metric, s := range b {
		if corner[metric] >= s.high {
			return append(to, b)
		}
	}
	for metric, cut := range corner {
		if cut > b[metric].low {
			part := slices.Clone(b)
			part[metric].high = cut
			to = append(to, part)
			b[metric].low = cut
		}
	}
	return to
}

// LogImprovement is the logarithm of the expected gain, less a constant, from a point with these predictions.
func (h Hypervolume) LogImprovement(predictions []Normal) float64 {
	for metric, a := range h.axes {
		before := 0.0
		for i := 1; i < len(a.cuts); i++ {
			upTo := predictions[metric].improvement(a.cuts[i])
			a.integrals[i] = a.integrals[i-1] + a.stretches[i]*(upTo-before)
			before = upTo
		}
	}
	sum := 0.0
	for _, b := range h.boxes {
		volume := 1.0
		for metric, s := range b {
			integrals := h.axes[metric].integrals
			volume *= integrals[s.high] - integrals[s.low]
		}
		sum += volume
	}
	return math.Log(max(sum, 1e-300))
}
