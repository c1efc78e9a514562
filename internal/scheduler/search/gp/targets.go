package gp

import (
	"cmp"
	"math"
	"slices"
)

const (
	poolReach = 5    // a standard error is pooled with this many better and this many worse ones
	ownShare  = 0.25 // of its variance is its own, as a few seeds estimate it poorly
)

// targets is the values that a model is fitted to, under one warp.
type targets struct {
	warp      warp
	values    []float64
	variances []float64 // of their noise, as far as it is known
	// logJacobian makes likelihoods under different warps comparable.
	logJacobian float64
}

// candidates returns the data under each warp. A failure counts as the worst value, or as worse if all are equal.
func candidates(d Data) []targets {
	order := make([]int, len(d.Y))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(d.Y[a], d.Y[b]) })
	finite := slices.DeleteFunc(slices.Sorted(slices.Values(d.Y)), func(y float64) bool { return math.IsInf(y, 1) })
	var all []targets
	for _, w := range warps(finite, d.Zoom) {
		worst := w.apply(finite[len(finite)-1])
		if worst == 0 {
			worst = 1
		}
		t := targets{warp: w}
		for i, y := range d.Y {
			image := min(w.apply(y), worst)
			stretch := w.logStretch(image)
			noise := min(d.Noise[i]/2/w.unit/math.Exp(stretch), worst)
			t.values = append(t.values, image)
			t.variances = append(t.variances, noise*noise)
			t.logJacobian -= stretch + math.Log(w.unit)
		}
		t.variances = pool(t.variances, order)
		all = append(all, t)
	}
	return all
}

// pool shrinks each variance towards those of similar losses, since poor configurations tend to vary more. 0 is unknown.
func pool(variances []float64, order []int) []float64 {
	pooled := make([]float64, len(variances))
	for rank, i := range order {
		var sum, count float64
		for _, j := range order[max(rank-poolReach, 0):min(rank+poolReach+1, len(order))] {
			if variances[j] > 0 {
				sum += variances[j]
				count++
			}
		}
		pooled[i] = sum / max(count, 1)
		if variances[i] > 0 {
			pooled[i] += ownShare * (variances[i] - pooled[i])
		}
	}
	return pooled
}
