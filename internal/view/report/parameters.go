package report

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/view"
	"github.com/pcsweep/pcsweep/internal/view/chart"
)

// A line through more points than this has a band in place of marks and bars.
const mostMarks = 12

// ParameterFigures shows the metric against each swept parameter.
func ParameterFigures(s *Section) (figures []Figure) {
	for _, axis := range s.Swept {
		if axis.Name == sweep.MethodParam {
			continue
		}
		ch := &chart.Chart{X: axis.ChartAxis(), Y: chart.Axis{Label: s.MetricLabel}}
		var caption string
		if s.Spec.Scattered() {
			caption = drawCandidatesBy(ch, s, axis)
		} else {
			caption = drawMetricAlong(ch, s, axis)
		}
		figures = append(figures, Figure{
			Chart:   ch,
			Name:    "metric-by-" + FileWord(unsafeInFileName.ReplaceAllString(axis.Name, "-")),
			Title:   Capital(Words(s.Spec.Metric)) + " against " + Words(axis.Name),
			Caption: caption,
		})
	}
	return figures
}

func drawMetricAlong(ch *chart.Chart, s *Section, axis *Axis) (caption string) {
	DrawAlong(ch, s, axis, func(c *Config) chart.Point { return Point(axis.Position(c), c.Interval(s.Spec.Metric)) })
	shape := "Bars"
	if len(axis.Values) > mostMarks {
		shape = "Bands"
	}
	return strings.TrimSpace(IntervalsNote(s, shape) + HeldNote(s, axis))
}

// DrawAlong draws a line for each method through its best configuration, moving
// only on one axis. It draws nothing if a search has left no grid.
func DrawAlong(ch *chart.Chart, s *Section, axis *Axis, at func(*Config) chart.Point) {
	if s.Spec.Scattered() {
		return
	}
	leaders := s.Leaders.Where(axis.AppliesTo)
	for i, leader := range leaders {
		var points []chart.Point
		for _, c := range s.Configs.Through(leader, axis) {
			point := at(c)
			point.Config = c.ID
			points = append(points, point)
		}
		slices.SortFunc(points, func(a, b chart.Point) int { return cmp.Compare(a.X, b.X) })
		series := chart.Series{Label: leader.Method, Style: leader.Style(), Points: points}
		if len(points) > mostMarks {
			series.Style = series.Style.Bare(chart.Solid)
		} else if !math.IsNaN(points[0].Low) {
			series.Shift = 2.5 * FromMiddle(i, len(leaders))
		}
		ch.Add(series)
	}
}

// FromMiddle is how far the i-th of n things lies from their middle. It keeps marks from hiding each other.
func FromMiddle(i, n int) float64 { return float64(i) - float64(n-1)/2 }

// HeatMap shows a column's mean over two parameters, darker where it is better.
type HeatMap struct {
	Across, Up     *Axis
	Column, Legend string
	Goal           sweep.Goal
}

// Draw returns nil if the parameters have too many values.
func (h HeatMap) Draw(configs Configs) *chart.Chart {
	const mostCells = 5000
	if len(h.Up.Ticks)*len(h.Across.Ticks) > mostCells {
		return nil
	}
	cells := make([][]float64, len(h.Up.Ticks))
	for i := range cells {
		cells[i] = view.NaNs(len(h.Across.Ticks))
	}
	for _, c := range configs {
		cells[h.Up.Tick(c)][h.Across.Tick(c)] = c.Mean(h.Column)
	}
	ch := &chart.Chart{
		X: chart.Axis{Label: h.Across.Title, Levels: h.Across.Ticks},
		Y: chart.Axis{Label: h.Up.Title, Levels: h.Up.Ticks},
	}
	ch.Legend(h.Legend+":", chart.Style{})
	ch.Heat(cells, h.Goal == sweep.Max)
	return ch
}
