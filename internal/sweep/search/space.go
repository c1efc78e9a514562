package search

import (
	"math"
	"slices"
)

// Space is the parameters of a search.
type Space []Dimension

// Point has a value for each dimension, or NaN where it does not apply. Reals have 6 significant digits and lie within their range.
type Point []float64

// Condition holds when an earlier dimension, which has Choices, applies and takes one of these.
type Condition struct {
	Dimension int
	Choices   []int
}

// Size is the number of distinct points, or +Inf if a real range with Min < Max can apply.
func (s Space) Size() float64 {
	size := 1.0
	for i, d := range s {
		if d.When == nil {
			size *= s.sizeFrom(i)
		}
	}
	return size
}

// sizeFrom counts the settings of a dimension and of all that depend on it.
func (s Space) sizeFrom(i int) float64 {
	if s[i].Choices == 0 {
		return s[i].count()
	}
	sum := 0.0
	for choice := range s[i].Choices {
		product := 1.0
		for j := i + 1; j < len(s); j++ {
			if w := s[j].When; w != nil && w.Dimension == i && slices.Contains(w.Choices, choice) {
				product *= s.sizeFrom(j)
			}
		}
		sum += product
	}
	return sum
}

// point asks for the value of each dimension that applies, in order.
func (s Space) point(value func(i int) float64) Point {
	p := make(Point, len(s))
	for i, d := range s {
		if w := d.When; w == nil || !math.IsNaN(p[w.Dimension]) && slices.Contains(w.Choices, int(p[w.Dimension])) {
			p[i] = value(i)
		} else {
			p[i] = math.NaN()
		}
	}
	return p
}

// after returns the next point in lexical order, and the first after the last.
func (s Space) after(p Point) Point {
	turn := len(s) - 1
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
