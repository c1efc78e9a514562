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

func (c *Config) boundedDifference(metric string, difference stats.Interval) stats.Interval {
	return view.BoundedDifference(metric, c.Mean(metric), difference)
}

// MetricAxis keeps itself and its intervals to the range that a metric can have.
func MetricAxis(label, metric string) chart.Axis {
	possible := func(value float64) (least, most float64) { return view.PossibleRange(metric, value) }
	return chart.Axis{Label: label, Seconds: isTime(metric), Possible: possible}
}

// TimeAxis shows seconds from 0.
func TimeAxis(label string) chart.Axis {
	axis := MetricAxis(label, "seconds")
	axis.Zero = true
	return axis
}
