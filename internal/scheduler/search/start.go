package search

import "math"

// Complete returns a point with the values that given has, and random ones where it has NaN.
// The seed and the index fix it. It returns nil if it finds none in which all those values apply.
func (s Space) Complete(given Point, seed int64, index int) Point {
	const tries = 1000
	r := stream(seed, 'c', index)
	for range tries {
		p := s.point(func(i int) float64 {
			if math.IsNaN(given[i]) {
				return s[i].value(r.Float64())
			}
			return given[i]
		})
		if p.keeps(given) && s.Allows(p) {
			return p
		}
	}
	return nil
}

func (p Point) keeps(given Point) bool {
	for i, v := range given {
		if !math.IsNaN(v) && p[i] != v {
			return false
		}
	}
	return true
}
