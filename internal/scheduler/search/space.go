package search

import (
	"math"
	"slices"
)

// Space is the parameters of a search.
type Space []Dimension

// Point has a value for each dimension, or NaN where it does not apply. Reals have 6 significant digits and lie within their range.
type Point []float64

// Condition holds when an earlier dimension, which has choices or whole numbers, applies and takes one of these.
type Condition struct {
	Dimension int
	Choices   []int
}

func (p Point) meets(conditions []Condition) bool {
	for _, c := range conditions {
		if math.IsNaN(p[c.Dimension]) || !slices.Contains(c.Choices, int(p[c.Dimension])) {
			return false
		}
	}
	return true
}

// Exclude takes out the points that meet all of some conditions. Some point must be left, if any is to be proposed.
func (s Space) Exclude(conditions []Condition) {
	last := slices.MaxFunc(conditions, func(a, b Condition) int { return a.Dimension - b.Dimension }).Dimension
	s[last].exclusions = append(s[last].exclusions, conditions)
}

// Allows reports whether a point is not excluded.
func (s Space) Allows(p Point) bool { return s.excludedAt(p) < 0 }

// excludedAt returns the first dimension at which a point is known to be excluded, or -1.
func (s Space) excludedAt(p Point) int {
	return slices.IndexFunc(s, func(d Dimension) bool { return slices.ContainsFunc(d.exclusions, p.meets) })
}

// point asks for the value of each dimension that applies, in order.
func (s Space) point(value func(i int) float64) Point {
	p := make(Point, len(s))
	for i, d := range s {
		if p.meets(d.When) {
			p[i] = value(i)
		} else {
			p[i] = math.NaN()
		}
	}
	return p
}

// after returns the next point in lexical order that is not excluded, and the first after the last.
func (s Space) after(p Point) Point {
	p = s.advance(p, len(s)-1)
	for at := s.excludedAt(p); at >= 0; at = s.excludedAt(p) {
		p = s.advance(p, at)
	}
	return p
}

// advance returns the next point that differs in a dimension, or in an earlier one.
func (s Space) advance(p Point, turn int) Point {
	for turn >= 0 && (math.IsNaN(p[turn]) || p[turn] >= s[turn].last()) {
		turn--
	}
	return s.point(func(i int) float64 {
		switch {
		case i < turn:
			return p[i]
		case i == turn:
			return s[i].next(p[i])
		}
		return s[i].first()
	})
}
