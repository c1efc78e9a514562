package report

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/pcsweep/pcsweep/internal/report/chart"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/table"
)

func (s *section) label(axis int) string {
	return cmp.Or(s.parts.labels[s.spec.Axes[axis].Name], words(s.spec.Axes[axis].Name))
}

func (s *section) isNumeric(axis int) bool { return s.spec.Axes[axis].Numeric() }

// ordered returns an axis's values, with numbers rising, and each level's place among them.
func (s *section) ordered(axis int) (values []string, places []int) {
	given := s.spec.Axes[axis].Values
	order := make([]int, len(given))
	for i := range order {
		order[i] = i
	}
	if s.isNumeric(axis) {
		slices.SortFunc(order, func(a, b int) int { return cmp.Compare(parse(given[a]), parse(given[b])) })
	}
	places = make([]int, len(given))
	for place, level := range order {
		text := given[level]
		if s.isNumeric(axis) {
			text = chart.Number(parse(text), 4)
		}
		values, places[level] = append(values, text), place
	}
	return values, places
}

func parse(text string) float64 {
	x, _ := strconv.ParseFloat(text, 64)
	return x
}

// A line through more points than this has a band in place of marks and bars.
const mostMarks = 12

// along draws a line for each method through its best configuration, moving only on one axis.
func (s *section) along(ch *chart.Chart, axis int, at func(*config) chart.Point) {
	leaders := slices.DeleteFunc(s.leaders(), func(c *config) bool { return c.levels[axis] < 0 || s.spec.Scattered() })
	for i, leader := range leaders {
		var points []chart.Point
		for _, c := range s.through(leader, axis) {
			points = append(points, at(c))
		}
		slices.SortFunc(points, func(a, b chart.Point) int { return cmp.Compare(a.X, b.X) })
		series := chart.Series{Label: s.method(leader), Style: s.style(leader), Points: points}
		if len(points) > mostMarks {
			series.Style = series.Style.Bare(chart.Solid)
		} else if !math.IsNaN(points[0].Low) {
			series.Shift = 2.5 * (float64(i) - float64(len(leaders)-1)/2)
		}
		ch.Add(series)
	}
}

// held says where the other parameters stand in a figure along some axes.
func (s *section) held(axes ...int) string {
	if s.place(sweep.MethodParam) < 0 {
		if len(s.swept()) > len(axes) {
			return " Other parameters are at their best."
		}
	} else if slices.ContainsFunc(s.leaders(), func(c *config) bool { return s.describe(c, axes...) != s.method(c) }) {
		return " Other parameters are at each method's best."
	}
	return ""
}

// parameterAxis returns a chart's axis for a parameter, and where a configuration stands on it.
func (s *section) parameterAxis(axis int) (chart.Axis, func(*config) float64) {
	values, _ := s.ordered(axis)
	if !s.isNumeric(axis) {
		return chart.Axis{Label: s.label(axis), Levels: values}, func(c *config) float64 { return float64(c.levels[axis]) }
	}
	low, high := parse(values[0]), parse(values[len(values)-1])
	return chart.Axis{Label: s.label(axis), Log: low > 0 && high >= 30*low, Whole: s.spec.Axes[axis].Type == table.Int},
		func(c *config) float64 { return parse(s.param(c, axis)) }
}

// parameterFigures shows the metric against each swept parameter.
func (s *section) parameterFigures() (figures []figure) {
	for _, axis := range s.swept() {
		name := s.spec.Axes[axis].Name
		if name == sweep.MethodParam {
			continue
		}
		x, place := s.parameterAxis(axis)
		ch := &chart.Chart{X: x, Y: chart.Axis{Label: s.parts.unit(s.spec.Metric)}}
		s.along(ch, axis, func(c *config) chart.Point { return point(place(c), c.interval(s.spec.Metric)) })
		shape := "Bars"
		if len(s.spec.Axes[axis].Values) > mostMarks {
			shape = "Bands"
		}
		caption := strings.TrimSpace(s.intervals(shape) + s.held(axis))
		if s.spec.Scattered() {
			caption = s.scatter(ch, axis)
		}
		figures = append(figures, figure{ch, "metric-by-" + fileWord(unsafeInFileName.ReplaceAllString(name, "-")), capital(words(s.spec.Metric)) + " against " + words(name),
			caption})
	}
	return figures
}

// heat draws a column's mean over two axes. It returns nil if they have too many values.
func (s *section) heat(configs []*config, across, up int, column, legend string, goal sweep.Goal) *chart.Chart {
	const mostCells = 5000
	columns, columnOf := s.ordered(across)
	rows, rowOf := s.ordered(up)
	if len(rows)*len(columns) > mostCells {
		return nil
	}
	cells := make([][]float64, len(rows))
	for i := range cells {
		cells[i] = slices.Repeat([]float64{math.NaN()}, len(columns))
	}
	for _, c := range configs {
		cells[rowOf[c.levels[up]]][columnOf[c.levels[across]]] = c.interval(column).Mean
	}
	ch := &chart.Chart{X: chart.Axis{Label: s.label(across), Levels: columns}, Y: chart.Axis{Label: s.label(up), Levels: rows}}
	ch.Legend(legend+":", chart.Style{})
	ch.Heat(cells, goal == sweep.Max)
	return ch
}
