package search

// gpMostDimensions is as far as gp was measured. Beyond it, its models have about one point for each length scale.
const gpMostDimensions = 64

// Auto names the sampler that suits a space and a budget of configurations. A large budget does not rule gp out:
// its models keep their size, and a search that is bounded by time may end long before its budget.
func Auto(s Space, budget int) string {
	switch {
	case budget <= startPoints || s.coveredBy(budget):
		return "sobol" // a model would have nothing to learn from, or nothing to choose
	case len(varying(s)) > gpMostDimensions:
		return "tpe"
	}
	return "gp"
}

// coveredBy reports whether the space has at most so many points that are not excluded.
func (s Space) coveredBy(budget int) bool {
	p := s.point(func(i int) float64 { return s[i].first() })
	first := p.Key()
	for {
		turn := s.excludedAt(p)
		if turn < 0 {
			budget--
			turn = len(s) - 1
		}
		if budget < 0 {
			return false
		}
		p = s.advance(p, turn)
		if p.Key() == first {
			return true
		}
	}
}
