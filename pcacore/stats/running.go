package stats

import "math"

// Running takes in values one at a time, by Welford's method, and keeps none of them. Its zero value is empty.
type Running struct {
	count int
	mean  float64
	// squares is the sum of the squared differences from the mean.
	squares float64
}

// Add takes in a value.
func (r *Running) Add(x float64) {
	r.count++
	step := x - r.mean
	r.mean += step / float64(r.count)
	r.squares += step * (x - r.mean)
}

// Interval is MeanInterval of the values so far, up to rounding, as long as their squares are finite.
func (r *Running) Interval() Interval {
	switch r.count {
	case 0:
		return Interval{math.NaN(), math.NaN(), math.NaN()}
	case 1:
		return Interval{r.mean, math.NaN(), math.NaN()}
	}
	variance := r.squares / float64(r.count-1)
	half := criticalValue(r.count-1) * math.Sqrt(variance/float64(r.count))
	return Interval{r.mean, r.mean - half, r.mean + half}
}
