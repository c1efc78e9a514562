package view

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/pcsweep/pcsweep/internal/sweep"
)

// Mean is a running mean that ignores NaN. Its zero value is empty.
type Mean struct {
	Count int
	sum   float64
}

// Add includes x, unless it is NaN.
func (m *Mean) Add(x float64) {
	if !math.IsNaN(x) {
		m.sum += x
		m.Count++
	}
}

// Value is NaN for an empty mean.
func (m Mean) Value() float64 { return m.sum / float64(m.Count) }

// Median suits values that span decades. It is NaN if there are none.
func Median(values []float64) float64 {
	if len(values) == 0 {
		return math.NaN()
	}
	return stat.Quantile(0.5, stat.Empirical, slices.Sorted(slices.Values(values)), nil)
}

// CompareScores orders two scores by a goal, the better first.
func CompareScores(goal sweep.Goal, a, b float64) int {
	if goal == sweep.Min {
		return cmp.Compare(a, b)
	}
	return cmp.Compare(b, a)
}

// NaNs returns n missing values.
func NaNs(n int) []float64 { return slices.Repeat([]float64{math.NaN()}, n) }

// Float64s converts stored values for computing.
func Float64s(values []float32) []float64 {
	wide := make([]float64, len(values))
	for i, x := range values {
		wide[i] = float64(x)
	}
	return wide
}
