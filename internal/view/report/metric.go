package report

import (
	"math"
	"strings"

	"github.com/pcsweep/pcsweep/internal/view"
	"github.com/pcsweep/pcsweep/internal/view/chart"
	"github.com/pcsweep/pcsweep/pcacore/stats"
)

// isTime reports whether a metric's name says that it counts seconds.
func isTime(metric string) bool {
	return metric == "seconds" || strings.HasSuffix(metric, "_seconds") || strings.HasSuffix(metric, "/seconds")
}

// Score words a metric's mean, with the digits that tell close scores apart.
func Score(metric string, x float64) string {
	if isTime(metric) {
		return Time(x)
	}
	return Precise(x)
}

// Amount words a metric's value, or a difference in it, with fewer digits than Score.
func Amount(metric string, x float64) string {
	if isTime(metric) {
		return Time(x)
	}
	return Number(x)
}

// ScoreLimits words the range of a metric's interval.
func ScoreLimits(metric string, i stats.Interval) string {
	if math.IsNaN(i.Low) || math.IsNaN(i.High) {
		return Missing
	}
	return Amount(metric, i.Low) + " to " + Amount(metric, i.High)
}

// possibleRange returns the least and the most that a metric with some value can be.
func possibleRange(metric string, value float64) (least, most float64) {
	widest := view.Bounded(metric, stats.Interval{Mean: value, Low: math.Inf(-1), High: math.Inf(1)})
	return widest.Low, widest.High
}

// boundedDifference cuts the interval of a difference from c to the width of the metric's range.
func (c *Config) boundedDifference(metric string, difference stats.Interval) stats.Interval {
	least, most := possibleRange(metric, c.Mean(metric))
	width := most - least
	if math.Abs(difference.Mean) <= width { // or else the metric's name has misled
		difference.Low = max(difference.Low, -width)
		difference.High = min(difference.High, width)
	}
	return difference
}

// MetricAxis keeps itself and its intervals to the range that a metric can have.
func MetricAxis(label, metric string) chart.Axis {
	possible := func(value float64) (least, most float64) { return possibleRange(metric, value) }
	return chart.Axis{Label: label, Seconds: isTime(metric), Possible: possible}
}

// TimeAxis shows seconds from 0.
func TimeAxis(label string) chart.Axis {
	axis := MetricAxis(label, "seconds")
	axis.Zero = true
	return axis
}
