package view

import (
	"math"
	"strings"

	"github.com/pcsweep/pcsweep/internal/table"
	"github.com/pcsweep/pcsweep/pcacore/stats"
)

// ceilings has the words that mark a metric which is never negative, each with the most that it can be.
var ceilings = map[string]float64{
	"accuracy": 1, "acc": 1, "auc": 1, "f1": 1, "precision": 1, "recall": 1, "retained": 1, "angle": 90,
	"loss": math.Inf(1), "mse": math.Inf(1), "rmse": math.Inf(1), "mae": math.Inf(1), "risk": math.Inf(1),
	"bias2": math.Inf(1), "variance": math.Inf(1), "seconds": math.Inf(1), "r": math.Inf(1),
}

// Bounded cuts an interval to the range that its metric can have, which a t interval knows nothing of.
// The range follows from the metric's name. A mean outside it shows that the name has misled.
func Bounded(metric string, i stats.Interval) stats.Interval {
	ceiling := math.NaN()
	for word := range strings.FieldsFuncSeq(strings.ToLower(metric), func(r rune) bool { return strings.ContainsRune("_/ .-", r) }) {
		if known, ok := ceilings[word]; ok {
			ceiling = known
		}
	}
	if ceiling == 1 && i.Mean > 1 { // in per cent
		ceiling = 100
	}
	if i.Mean >= 0 && i.Mean <= ceiling {
		i.Low = max(i.Low, 0)
		i.High = min(i.High, ceiling)
	}
	return i
}

// MeanOf returns a metric's mean and its Bounded interval from a row of the summary.
func MeanOf(row table.Record, metric string) stats.Interval {
	return Bounded(metric, stats.Interval{Mean: row.Number(metric + "_mean"), Low: row.Number(metric + "_ci_low"), High: row.Number(metric + "_ci_high")})
}
