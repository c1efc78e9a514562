package search

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/pcsweep/pcsweep/internal/scheduler/search/gp"
)

// varying lists the dimensions that have more than one value.
func varying(s Space) []int {
	var dimensions []int
	for i, d := range s {
		if d.first() < d.last() {
			dimensions = append(dimensions, i)
		}
	}
	return dimensions
}

// region is a box in a space, with each range mapped to [0, 1]. It has a side for each varying dimension, and turns
// points into the features of a model, which run from 0 to 1 across the box.
type region struct {
	space      Space
	dimensions []int
	unordered  []bool
	low, width []float64
}

func wholeRegion(s Space) region {
	r := region{space: s, dimensions: varying(s)}
	for _, i := range r.dimensions {
		r.unordered = append(r.unordered, unordered(s[i]))
		r.low = append(r.low, 0)
		r.width = append(r.width, 1)
	}
	return r
}

// features puts a dimension that does not apply in the middle of its range, or gives it a label of its own.
func (r region) features(p Point) []float64 {
	x := make([]float64, len(r.dimensions))
	for f, i := range r.dimensions {
		switch {
		case math.IsNaN(p[i]) && r.unordered[f]:
			x[f] = -1
		case math.IsNaN(p[i]):
			x[f] = 0.5
		default:
			x[f] = (r.space[i].unit(p[i]) - r.low[f]) / r.width[f]
		}
	}
	return x
}

func (r region) featuresOf(history []Observation) [][]float64 {
	x := make([][]float64, len(history))
	for i, o := range history {
		x[i] = r.features(o.Point)
	}
	return x
}

// value is the inverse of features for one side, and stays within the box.
func (r region) value(side int, feature float64) float64 {
	u := r.low[side] + r.width[side]*min(max(feature, 0), 1)
	return r.space[r.dimensions[side]].value(u)
}

// around returns the least box about a centre that holds some observations. Unordered choices are not narrowed.
func (r region) around(centre Point, near []Observation) region {
	r.low = slices.Clone(r.low)
	r.width = slices.Clone(r.width)
	for f, i := range r.dimensions {
		d := r.space[i]
		if r.unordered[f] || math.IsNaN(centre[i]) {
			continue
		}
		middle := d.unit(centre[i])
		reach := 1e-6
		if d.whole() { // the next values stay in reach
			reach = max(reach, d.unit(centre[i]+1)-middle, middle-d.unit(max(centre[i]-1, d.first())))
		}
		for _, o := range near {
			if !math.IsNaN(o.Point[i]) {
				reach = max(reach, math.Abs(d.unit(o.Point[i])-middle))
			}
		}
		r.low[f] = max(middle-reach, 0)
		r.width[f] = min(middle+reach, 1) - r.low[f]
	}
	return r
}

// spreadOut picks up to n rows: the first `keep`, then again and again the one that is farthest from all those picked.
func spreadOut(rows [][]float64, unordered []bool, keep, n int) []int {
	inputs := gp.NewInputs(rows, unordered)
	weights := slices.Repeat([]float64{1}, len(unordered))
	distances := make([]float64, len(rows))
	nearest := slices.Repeat([]float64{math.Inf(1)}, len(rows))
	var picked []int
	for len(picked) < min(n, len(rows)) {
		next := len(picked)
		if next >= keep && n < len(rows) {
			next = floats.MaxIdx(nearest)
		}
		picked = append(picked, next)
		inputs.Distances(distances, rows[next], weights)
		for i, distance := range distances {
			nearest[i] = min(nearest[i], distance)
		}
		nearest[next] = -1
	}
	return picked
}
