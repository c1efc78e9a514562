package report

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/pcsweep/pcsweep/internal/report/chart"
	"github.com/pcsweep/pcsweep/pcacore/stats"
)

// figure is a chart with its words. The name is part of its file's.
type figure struct {
	*chart.Chart
	name, title, caption string
}

// figures returns a data set's figures, without those that have nothing to show.
func (s *section) figures() []figure {
	return slices.DeleteFunc(append(s.searchFigures(), s.parts.figures(s)...), func(f figure) bool { return f.Empty() })
}

// bestOfEach says which configurations a figure shows, where there was a choice.
func (s *section) bestOfEach() string {
	if slices.ContainsFunc(s.leaders(), func(c *config) bool { return s.describe(c) != s.method(c) }) {
		return " Each method is shown at its best configuration."
	}
	return ""
}

func (s *section) intervals(shape string) string {
	if len(s.spec.Seeds) == 1 {
		return ""
	}
	return " " + shape + " are 95% intervals over seeds."
}

// onCurve thins a long curve of n points, keeping both ends.
func onCurve(i, n int) bool {
	const most = 100
	return i%((n+most-1)/most) == 0 || i == n-1
}

// typical is the median, which suits values that span decades.
func typical(values []float64) float64 {
	if len(values) == 0 {
		return math.NaN()
	}
	return stat.Quantile(0.5, stat.Empirical, slices.Sorted(slices.Values(values)), nil)
}

func point(x float64, i stats.Interval) chart.Point {
	return chart.Point{X: x, Y: i.Mean, Low: i.Low, High: i.High}
}
