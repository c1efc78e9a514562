package chart

import (
	"math"
	"slices"
)

// scaled returns the axis as it is drawn, which may be logarithmic without having been asked to be.
func (a *Axis) scaled() *Axis {
	if !a.callsForLog() {
		return a
	}
	log := *a
	log.Log = true
	log.low = slices.Min(a.values)
	if a.lowEnd > 0 {
		log.low = min(log.low, a.lowEnd)
	}
	return &log
}

// callsForLog reports whether the values are positive, span decades, and would crowd at the low end of an even scale.
// Evenly spaced ones, such as epochs, do not crowd however many decades they span.
func (a *Axis) callsForLog() bool {
	if a.Log || a.Levels != nil || a.hasBars || len(a.values) < 3 {
		return false
	}
	sorted := slices.Sorted(slices.Values(a.values))
	low := sorted[0]
	median := sorted[(len(sorted)-1)/2]
	high := sorted[len(sorted)-1]
	if a.Possible != nil {
		if _, most := a.Possible(high); !math.IsInf(most, 1) { // a share is read against its whole
			return false
		}
	}
	const (
		leastRatio = 30
		// A value further below the rest than this is 0 but for rounding.
		mostRatio = 1e12
		crowded   = 0.15
	)
	return low > 1e-100 && high >= leastRatio*low && high <= mostRatio*low && median-low < crowded*(high-low)
}
