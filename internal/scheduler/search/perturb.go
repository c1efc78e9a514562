package search

import (
	"math"
	"math/rand/v2"
	"slices"
)

const (
	// A perturbed value moves by up to this share of its range, on its own scale.
	perturbStep = 0.2
	// It is drawn anew this often, so that a population can leave a poor region.
	redrawChance = 0.25
)

// Stream returns the random numbers for one decision of population-based training.
func Stream(seed int64, decision int) *rand.Rand { return stream(seed, 'b', decision) }

// Perturb returns a point near p that differs in some of the given dimensions, which
// no other may depend on. It returns nil if it finds none.
func (s Space) Perturb(p Point, dimensions []int, r *rand.Rand) Point {
	for range redraws {
		near := slices.Clone(p)
		for _, i := range dimensions {
			if !math.IsNaN(p[i]) {
				near[i] = s[i].perturb(p[i], r)
			}
		}
		if near.Key() != p.Key() && s.Allows(near) {
			return near
		}
	}
	return nil
}

func (d Dimension) perturb(v float64, r *rand.Rand) float64 {
	if unordered(d) || r.Float64() < redrawChance {
		return d.value(r.Float64())
	}
	step := perturbStep
	if d.whole() { // or the neighbouring values could be out of reach
		step = max(step, d.unit(v+0.5)-d.unit(v-0.5))
	}
	u := d.unit(v) + step*(2*r.Float64()-1)
	return d.value(min(max(u, 0), 1))
}
