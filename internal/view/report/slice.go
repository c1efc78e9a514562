package report

import (
	"cmp"
	"math"
	"slices"

	"github.com/pcsweep/pcsweep/internal/view/chart"
)

// A line through more points than this has a band in place of marks and bars.
const mostMarks = 12

// Slice is the configurations that a figure along one parameter shows. In a grid
// they make a line for each method. A search leaves no grid, so there they are marks.
type Slice struct {
	// Note is for the caption. It is empty or starts with a space.
	Note string

	axis      *Axis
	scattered bool
	byMethod  []Configs
}

// SliceOf returns the configurations along a parameter.
func SliceOf(s *Section, axis *Axis) Slice {
	slice := Slice{axis: axis, scattered: s.Spec.Scattered(), Note: HeldNote(s, axis)}
	configs := s.Configs.Where(axis.AppliesTo)
	if slice.scattered {
		shown, sampleNote := configs.Sample(300)
		slice.Note = " Each mark is a configuration that ran to the end; its other parameters vary too." + sampleNote
		for _, leader := range s.BestOfEachMethod(shown) {
			slice.byMethod = append(slice.byMethod, shown.OfMethod(leader.Method))
		}
		return slice
	}

	if s.Spec.HasProblems() && len(configs) > 0 {
		// Methods can be set side by side only on one problem.
		var setting string
		configs, setting = onOneProblem(configs, axis)
		if setting != "" {
			slice.Note += " At " + setting + "."
		}
	}
	for _, leader := range s.BestOfEachMethod(configs) {
		line := Configs{leader}
		if !axis.isMethod() {
			line = lineThrough(configs, leader, axis)
		}
		slice.byMethod = append(slice.byMethod, line)
	}
	return slice
}

// onOneProblem keeps the configurations that face the same problem as the first, but for one axis, and names it.
func onOneProblem(configs Configs, axis *Axis) (kept Configs, setting string) {
	first := cmp.Or(configs.Best(), configs[0])
	var free Axes
	var settings []string
	for _, other := range first.Section.Swept {
		if !other.Problem || other == axis {
			free = append(free, other)
		} else if other.AppliesTo(first) {
			settings = append(settings, other.Name+" "+other.shown(first))
		}
	}
	return configs.Through(first, free...), listed(settings)
}

// lineThrough returns a configuration with a score for each of an axis's values, rising, with the other parameters held at c's.
func lineThrough(ranked Configs, c *Config, axis *Axis) Configs {
	line := ranked.Through(c, axis).Where(func(other *Config) bool { return other.hasScore() && axis.AppliesTo(other) })
	// A value may bring a parameter of its own. The sort is stable, so the best of those is kept.
	slices.SortStableFunc(line, func(a, b *Config) int { return axis.Tick(a) - axis.Tick(b) })
	return slices.CompactFunc(line, func(a, b *Config) bool { return axis.Tick(a) == axis.Tick(b) })
}

// Draw adds a point for each configuration.
func (slice Slice) Draw(ch *chart.Chart, at func(*Config) chart.Point) {
	for i, configs := range slice.byMethod {
		series := chart.Series{Label: configs[0].Method, Style: configs[0].Style()}
		for _, c := range configs {
			series.Points = append(series.Points, at(c))
		}
		if !slice.scattered {
			slices.SortStableFunc(series.Points, func(a, b chart.Point) int { return cmp.Compare(a.X, b.X) })
		}
		switch {
		case slice.axis.isMethod(): // the axis names it
			series.Label = ""
			series.Style = series.Style.Marks()
		case slice.scattered || !slice.axis.Numeric(): // nothing lies between categories
			series.Style = series.Style.Marks()
		case len(configs) > mostMarks:
			series.Style = series.Style.Bare(chart.Solid)
		}
		hasBars := series.Style.Shape != nil && !math.IsNaN(series.Points[0].Low)
		if hasBars && !slice.axis.isMethod() {
			series.Shift = 2.5 * FromMiddle(i, len(slice.byMethod))
		}
		ch.Add(series)
	}
}

// FromMiddle is how far the i-th of n things lies from their middle. It keeps marks from hiding each other.
func FromMiddle(i, n int) float64 { return float64(i) - float64(n-1)/2 }
