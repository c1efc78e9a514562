package report

import (
	"math"
	"slices"

	"github.com/pcsweep/pcsweep/internal/sweep"
)

// scale is the range of a numeric parameter.
type scale struct {
	low, high float64
	log       bool
}

// newScale is logarithmic if the values span a factor of 30, or were drawn on that scale.
func newScale(values []float64, distribution sweep.Distribution) scale {
	s := scale{low: slices.Min(values), high: slices.Max(values)}
	s.log = s.low > 0 && (s.high >= 30*s.low || distribution == sweep.LogUniform)
	return s
}

// shareOf returns how far along the range a value lies, from 0 to 1.
func (s scale) shareOf(x float64) float64 {
	if s.log {
		return math.Log(x/s.low) / math.Log(s.high/s.low)
	}
	return (x - s.low) / (s.high - s.low)
}

// at is the inverse of shareOf.
func (s scale) at(share float64) float64 {
	if s.log {
		return s.low * math.Pow(s.high/s.low, share)
	}
	return s.low + share*(s.high-s.low)
}
