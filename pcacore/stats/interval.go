// Package stats summarises and compares results over seeds.
package stats

import (
	"math"
	"sync"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// Interval is a mean with its 95% confidence limits. What cannot be estimated,
// such as the limits of a single value, is NaN.
type Interval struct{ Mean, Low, High float64 }

// MeanInterval returns the mean of x and its t interval.
func MeanInterval(x []float64) Interval {
	if len(x) < 2 {
		return Interval{stat.Mean(x, nil), math.NaN(), math.NaN()}
	}
	x, unit := shrunk(x)
	mean, variance := stat.MeanVariance(x, nil)
	half := criticalValue(len(x)-1) * math.Sqrt(variance/float64(len(x)))
	return Interval{mean, mean - half, mean + half}.times(unit)
}

func student(degrees int) distuv.StudentsT {
	return distuv.StudentsT{Sigma: 1, Nu: float64(degrees)}
}

// criticalValues spares the root-finding, which costs far more than an interval.
var criticalValues sync.Map

func criticalValue(degrees int) float64 {
	value, known := criticalValues.Load(degrees)
	if !known {
		value = student(degrees).Quantile(0.975)
		criticalValues.Store(degrees, value)
	}
	return value.(float64)
}
