package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/pcsweep/pcsweep/internal/report/chart"
	"github.com/pcsweep/pcsweep/internal/study/mlp"
)

func (s *section) timeFigures() []figure {
	on := " Timed on " + s.hardware + "."
	return slices.Concat(s.subsetTime(on), s.cumulativeTime(on), s.pareto(on))
}

// borrowed says whose r came from a decomposition that its time leaves out.
func (s *section) borrowed() (text string) {
	for _, name := range s.methods {
		switch method := mlp.TraitsOf(name); {
		case !slices.Contains(s.spec.Axis(mlp.Method).Values, name):
		case !method.UsesPCA():
			text += " " + name + " borrows r from the full PCA, and is charged for none."
		case method.OnSubset && slices.Contains(s.spec.Axis(mlp.RankFrom).Values, "full"):
			text += " " + name + " is charged for its subset's PCA only; with rank_from: full, it borrows r from the full one."
		}
	}
	return text
}

func (s *section) subsetTime(on string) []figure {
	axis := s.axis(mlp.Subset)
	if axis < 0 {
		return nil
	}
	x, place := s.parameterAxis(axis)
	ch := &chart.Chart{X: x, Y: chart.Axis{Label: "PCA time (milliseconds)", Zero: true}}
	s.along(ch, axis, func(c *config) chart.Point { return chart.At(place(c), 1000*value(c.time, "pca_seconds")) })
	if full := s.best(func(c *config) bool { return c.levels[axis] < 0 && c.time["pca_seconds"] > 0 }); full != nil && !ch.Empty() {
		ch.Horizontal(1000*full.time["pca_seconds"], chart.Plain(chart.Dashed))
		ch.Legend("all training rows", chart.Plain(chart.Dashed))
	}
	return []figure{{ch, "pca-time-by-subset", "PCA time against subset", "A subset of fewer than r + 1 rows is grown to that." + s.held(axis) + on}}
}

func (s *section) cumulativeTime(on string) []figure {
	ch := &chart.Chart{X: chart.Axis{Label: "epoch", Whole: true}, Y: chart.Axis{Label: "time so far (seconds)", Zero: true}}
	for _, c := range s.leaders() {
		points := byEpoch(c.detail.series["seconds"])
		for i := range points {
			points[i].Low = max(points[i].Low, 0)
		}
		ch.Add(chart.Series{Label: s.method(c), Style: s.style(c).Bare(chart.Solid), Points: points})
	}
	s.markUnfreezing(ch)
	return []figure{{ch, "time-by-epoch", "Running time by epoch", "PCA and training, without scoring." + s.borrowed() + s.bestOfEach() + on}}
}

func (s *section) pareto(on string) []figure {
	ch := &chart.Chart{X: chart.Axis{Label: "PCA and training (seconds per trial)", Log: true}, Y: chart.Axis{Label: withUnit(s.spec.Metric)}}
	at := func(c *config) chart.Point {
		return chart.At(value(c.time, "total_seconds"), c.interval(s.spec.Metric).Mean)
	}
	timed := slices.DeleteFunc(slices.Clone(s.configs), func(c *config) bool { return math.IsNaN(at(c).X+at(c).Y) || c.summary["seeds_diverged"] > 0 })
	if len(timed) < 2 {
		return nil
	}
	slices.SortFunc(timed, func(a, b *config) int { return cmp.Or(cmp.Compare(at(a).X, at(b).X), s.better(at(a).Y, at(b).Y)) })
	shown, sampled := s.sample(600)
	var front []chart.Point
	for _, c := range timed {
		if len(front) == 0 || s.better(at(c).Y, front[len(front)-1].Y) < 0 {
			if len(front) > 0 {
				front = append(front, chart.At(at(c).X, front[len(front)-1].Y))
			}
			if front = append(front, at(c)); !slices.Contains(shown, c) {
				shown = append(shown, c)
			}
		}
	}
	for _, leader := range s.leaders() {
		series := chart.Series{Label: s.method(leader), Style: s.style(leader).Marks()}
		for _, c := range shown {
			if s.method(c) == s.method(leader) {
				series.Points = append(series.Points, at(c))
			}
		}
		ch.Add(series)
	}
	front = append(front, chart.At(at(timed[len(timed)-1]).X, front[len(front)-1].Y))
	ch.Add(chart.Series{Label: "Pareto front", Style: chart.Plain(chart.Dashed), Points: front})
	return []figure{{ch, "pareto-front", capital(words(s.spec.Metric)) + " against time",
		"A mark for each configuration. Nothing is both faster and better than those on the front." + sampled + on}}
}

// timeTable lists each method's best configuration, with what it costs.
func (s *section) timeTable() grid {
	g := grid{
		Head:    []string{"best configuration", "PCA (ms)", "frozen epoch (ms)", "unfrozen epoch (ms)", "total (ms)", "to baseline (ms)", "seeds that got there"},
		Caption: "Means over seeds, on " + s.hardware + ". “To baseline” is the time to come within one point of the baseline's final test accuracy." + s.borrowed(),
	}
	for _, c := range s.leaders() {
		row := []string{s.describe(c)}
		for _, column := range []string{"pca_seconds", "frozen_epoch_seconds", "unfrozen_epoch_seconds", "total_seconds", "seconds_to_baseline"} {
			row = append(row, number(1000*value(c.time, column)))
		}
		g.Rows = append(g.Rows, append(row, fmt.Sprintf("%.0f of %.0f", c.time["seeds_reached"], c.time["seeds"])))
	}
	return g
}
