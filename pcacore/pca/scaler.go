package pca

import "math"

// Scaler standardises columns. A missing cell, marked NaN, takes the mean.
type Scaler struct {
	Mean []float64
	// Deviation is the population standard deviation after filling, and 0
	// for a constant column.
	Deviation []float64
}

// FitScaler measures the columns of x.
func FitScaler(x Rows) Scaler {
	s := Scaler{make([]float64, x.P), make([]float64, x.P)}
	low := make([]float64, x.P)
	high := make([]float64, x.P)
	count := make([]int, x.P)
	share := 1 / float64(x.N)
	x.each(func(row []float64) {
		for j, v := range row {
			if math.IsNaN(v) {
				continue
			}
			if count[j] == 0 || v < low[j] {
				low[j] = v
			}
			if count[j] == 0 || v > high[j] {
				high[j] = v
			}
			count[j]++
			s.Mean[j] += float64(v * share) // unfused on every processor
		}
	})
	// Deviations are summed in units of each column's range, so that no
	// square overflows or vanishes, whatever the data's units.
	unit := make([]float64, x.P)
	for j := range unit {
		unit[j] = float64(high[j]/2) - float64(low[j]/2)
		if unit[j] == 0 {
			s.Mean[j] = low[j]
		} else {
			s.Mean[j] *= float64(x.N) / float64(count[j])
		}
	}
	x.each(func(row []float64) {
		for j, v := range row {
			if unit[j] > 0 && !math.IsNaN(v) {
				d := (v - s.Mean[j]) / unit[j]
				s.Deviation[j] += float64(d * d)
			}
		}
	})
	for j, squares := range s.Deviation {
		s.Deviation[j] = unit[j] * math.Sqrt(squares*share)
	}
	return s
}

// Apply standardises a row in place. Constant columns become 0.
func (s Scaler) Apply(row []float64) {
	for j, v := range row {
		if s.Deviation[j] == 0 || math.IsNaN(v) {
			row[j] = 0
		} else {
			row[j] = (v - s.Mean[j]) / s.Deviation[j]
		}
	}
}
