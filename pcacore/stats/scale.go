package stats

import "math"

// shrunk returns x in a unit in which its sums of squares cannot overflow. The unit is a power of two,
// which changes no digit, and it is 1 for all but huge values.
func shrunk(x []float64) (values []float64, unit float64) {
	const huge, hugeUnit = 0x1p480, 0x1p560
	for _, value := range x {
		if math.Abs(value) > huge {
			return inUnit(x, hugeUnit), hugeUnit
		}
	}
	return x, 1
}

func inUnit(x []float64, unit float64) []float64 {
	values := make([]float64, len(x))
	for i, value := range x {
		values[i] = value / unit
	}
	return values
}

func (i Interval) times(unit float64) Interval {
	return Interval{i.Mean * unit, i.Low * unit, i.High * unit}
}
