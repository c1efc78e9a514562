package gp

import "math"

// tail is the z below which the normal density is about to underflow, and series stand in for it.
const tail = -25

func density(z float64) float64 { return math.Exp(-z*z/2) / math.Sqrt(2*math.Pi) }

func logDensity(z float64) float64 { return -z*z/2 - math.Log(2*math.Pi)/2 }

func below(z float64) float64 { return math.Erfc(-z/math.Sqrt2) / 2 }

// LogBelow is the logarithm of the probability of a value below the limit.
func (n Normal) LogBelow(limit float64) float64 {
	z := (limit - n.Mean) / n.Deviation
	if z > tail {
		return math.Log(below(z))
	}
	s := 1 / (z * z)
	return logDensity(z) - math.Log(-z) + math.Log1p(-s+3*s*s)
}

// improvement is the expectation of max(best − value, 0).
func (n Normal) improvement(best float64) float64 {
	z := (best - n.Mean) / n.Deviation
	switch {
	case z <= tail:
		return 0
	case z >= 8:
		return best - n.Mean
	}
	return n.Deviation * (density(z) + z*below(z))
}

// LogImprovement is the logarithm of the expected improvement on best. It still ranks inputs where the
// improvement itself rounds to 0, as it does nearly everywhere late in a search.
func (n Normal) LogImprovement(best float64) float64 {
	z := (best - n.Mean) / n.Deviation
	if z > tail {
		return math.Log(n.improvement(best))
	}
	s := 1 / (z * z)
	return math.Log(n.Deviation) + logDensity(z) - 2*math.Log(-z) + math.Log1p(-3*s+15*s*s)
}
