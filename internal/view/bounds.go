package view

import (
	"math"
	"strings"

	"github.com/pcsweep/pcsweep/internal/table"
	"github.com/pcsweep/pcsweep/pcacore/stats"
)

// ceilings has the words that mark a metric which is never negative, each with the most that it can be.
var ceilings = map[string]float64{
	"accuracy": 1, "acc": 1, "auc": 1, "f1": 1, "precision": 1, "recall": 1, "ece": 1, "retained": 1, "angle": 90,
	"loss": math.Inf(1), "mse": math.Inf(1), "rmse": math.Inf(1), "mae": math.Inf(1), "risk": math.Inf(1),
	"bias2": math.Inf(1), "variance": math.Inf(1), "seconds": math.Inf(1), "r": math.Inf(1),
}

// PossibleRange returns the least and the most that a metric with some value can be.
// That follows from the metric's name, unless the value shows that the name has misled.
func PossibleRange(metric string, value float64) (least, most float64) {
	ceiling := math.NaN()
	for word := range strings.FieldsFuncSeq(strings.ToLower(metric), func(r rune) bool { return strings.ContainsRune("_/ .-", r) }) {
		if word == "r2" && value <= 1 { // which has no floor
			return math.Inf(-1), 1
		}
		if known, ok := ceilings[word]; ok {
			ceiling = known
		}
	}
	if ceiling == 1 && value > 1 { // in per cent
		ceiling = 100
	}
	if value >= 0 && value <= ceiling {
		return 0, ceiling
	}
	return math.Inf(-1), math.Inf(1)
}

// Bounded cuts an interval to its metric's PossibleRange, which a t interval knows nothing of.
func Bounded(metric string, i stats.Interval) stats.Interval {
	least, most := PossibleRange(metric, i.Mean)
	i.Low = max(i.Low, least)
	i.High = min(i.High, most)
	return i
}

// BoundedDifference cuts the interval of a difference between a mean and another to the width of their metric's range.
func BoundedDifference(metric string, mean float64, difference stats.Interval) stats.Interval {
	least, most := PossibleRange(metric, mean)
	width := most - least
	if math.Abs(difference.Mean) <= width { // or else the metric's name has misled
		difference.Low = max(difference.Low, -width)
		difference.High = min(difference.High, width)
	}
	return difference
}

// MeanOf returns a metric's mean and its Bounded interval from a row of the summary.
func MeanOf(row table.Record, metric string) stats.Interval {
	return Bounded(metric, stats.Interval{Mean: row.Number(metric + "_mean"), Low: row.Number(metric + "_ci_low"), High: row.Number(metric + "_ci_high")})
}
