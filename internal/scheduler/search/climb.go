package search

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
)

const climbers = 4 // candidates are improved by local search

// climber looks for the free point of a region with the highest score. It takes no gradients, so that choices, whole numbers
// and conditions need no relaxation, and every point that it scores is one that may be proposed.
type climber struct {
	region region
	score  func(Point) float64
	taken  taken
	random *rand.Rand
}

// scored is a candidate, with the size of the steps that suit it, as a share of the region.
type scored struct {
	point       Point
	score, step float64
}

// maximize scores about so many points, and returns nil if all are taken. It starts from random ones and from ones near
// the leaders, climbs from the best few, and then further from the best of those.
func (c climber) maximize(leaders []Point, evaluations int) Point {
	var far, near []scored
	for range evaluations / 5 {
		far = append(far, c.rate(c.anywhere(), 0.1))
		step := math.Pow(10, -0.5-2*c.random.Float64())
		p := c.shift(leaders[c.random.IntN(len(leaders))], step)
		if c.random.IntN(2) == 0 {
			p = c.jump(p)
		}
		near = append(near, c.rate(p, step))
	}
	starts := slices.Concat(highest(far, climbers/2), highest(near, climbers/2))
	for i, start := range starts {
		starts[i] = c.climb(start, evaluations*2/5/climbers)
	}
	winner := c.climb(highest(starts, 1)[0], evaluations/5)
	if math.IsInf(winner.score, -1) {
		return nil
	}
	return winner.point
}

func highest(all []scored, n int) []scored {
	slices.SortStableFunc(all, func(a, b scored) int { return cmp.Compare(b.score, a.score) })
	return all[:n]
}

func (c climber) rate(p Point, step float64) scored {
	if c.taken.has(p) {
		return scored{p, math.Inf(-1), step}
	}
	return scored{p, c.score(p), step}
}

// climb is a (1+1) evolution strategy: its steps grow while more than a fifth of them succeed, and otherwise shrink.
func (c climber) climb(at scored, tries int) scored {
	for range tries {
		if c.random.IntN(4) == 0 {
			if next := c.rate(c.jump(at.point), at.step); next.score > at.score {
				at = next
			}
			continue
		}
		if next := c.rate(c.shift(at.point, at.step), at.step); next.score > at.score {
			at = next
			at.step = min(at.step*1.5, 0.5)
		} else {
			at.step *= 0.9
		}
	}
	return at
}

func (c climber) anywhere() Point {
	return c.rebuild(slices.Repeat(Point{math.NaN()}, len(c.region.space)))
}

// shift moves a point by a normal step in its ranges and ordered choices.
func (c climber) shift(p Point, step float64) Point {
	moved := slices.Clone(p)
	for side, feature := range c.region.features(p) {
		i := c.region.dimensions[side]
		if !c.region.unordered[side] && !math.IsNaN(p[i]) {
			moved[i] = c.region.value(side, feature+step*c.random.NormFloat64())
		}
	}
	return c.rebuild(moved)
}

// jump draws one dimension anew.
func (c climber) jump(p Point) Point {
	moved := slices.Clone(p)
	moved[c.region.dimensions[c.random.IntN(len(c.region.dimensions))]] = math.NaN()
	return c.rebuild(moved)
}

// rebuild draws the values that apply and are missing, and drops those that do not apply.
func (c climber) rebuild(p Point) Point {
	return c.region.space.point(func(i int) float64 {
		if !math.IsNaN(p[i]) {
			return p[i]
		}
		if side, varies := slices.BinarySearch(c.region.dimensions, i); varies {
			return c.region.value(side, c.random.Float64())
		}
		return c.region.space[i].first()
	})
}
