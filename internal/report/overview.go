package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/pcsweep/pcsweep/internal/report/chart"
	"github.com/pcsweep/pcsweep/pcacore/stats"
)

// shares splits the variation of the metric over all trials among the parameters and the seed.
func (s *section) shares() []figure {
	axes := s.swept()
	if len(axes) == 0 || s.spec.Scattered() {
		return nil
	}
	var scores []float64
	factors := make([][]int, len(axes)+1)
	for _, c := range s.configs {
		for place, score := range c.ranked {
			if math.IsNaN(score) {
				continue
			}
			for f, axis := range axes {
				factors[f] = append(factors[f], c.levels[axis])
			}
			scores, factors[len(axes)] = append(scores, score), append(factors[len(axes)], place)
		}
	}
	type bar struct {
		name  string
		share float64
	}
	var bars []bar
	rest := 1.0
	for f, share := range stats.Shares(scores, factors) {
		if rest -= share; f < len(axes) {
			bars = append(bars, bar{s.spec.Axes[axes[f]].Name, share})
		} else if len(s.spec.Seeds) > 1 {
			bars = append(bars, bar{"seed", share})
		}
	}
	if bars == nil {
		return nil
	}
	slices.SortStableFunc(bars, func(a, b bar) int { return cmp.Compare(a.share, b.share) })
	bars = slices.Insert(bars, 0, bar{"interactions and chance", max(rest, 0)})

	ch := &chart.Chart{X: chart.Axis{Label: "share of the variation in " + words(s.spec.Metric) + " (%)", Zero: true}}
	for i, b := range bars {
		ch.Y.Levels = append(ch.Y.Levels, b.name)
		ch.Bar(i, 100*b.share, fmt.Sprintf("%.1f%%", 100*b.share))
	}
	return []figure{{ch, "parameter-shares", "What the variation comes from",
		"Each parameter's main effect, as a share of the sum of squares over all trials. It depends on the values that were swept."}}
}

// sample keeps the best and an even spread of the other configurations, with the best last.
func (s *section) sample(most int) (kept []*config, caption string) {
	usable := s.scored()
	every := (len(usable) + most - 1) / most
	for i, c := range slices.Backward(usable) {
		if i%every == 0 {
			kept = append(kept, c)
		}
	}
	if len(kept) < len(usable) {
		caption = fmt.Sprintf(" %d of %d configurations are drawn, evenly by rank.", len(kept), len(usable))
	}
	return kept, caption
}

// parallel draws each configuration as a line across the swept parameters and the metric.
func (s *section) parallel() []figure {
	axes := s.swept()
	configs, sampled := s.sample(300)
	if len(axes) < 2 || len(configs) == 0 {
		return nil
	}
	ch := &chart.Chart{Wide: true, Y: chart.Axis{Hidden: true}}
	// A parameter that does not apply stands below its values.
	const absent = -0.14
	heights := make([][]float64, len(axes))
	for i, axis := range axes {
		values, places := s.ordered(axis)
		for _, place := range places {
			heights[i] = append(heights[i], float64(place)/float64(len(values)-1))
		}
		ch.X.Levels = append(ch.X.Levels, s.spec.Axes[axis].Name)
	}
	ch.X.Levels = append(ch.X.Levels, s.spec.Metric)
	score := func(c *config) float64 { return c.interval(s.spec.Metric).Mean }
	low := score(slices.MinFunc(configs, func(a, b *config) int { return cmp.Compare(score(a), score(b)) }))
	span := score(slices.MaxFunc(configs, func(a, b *config) int { return cmp.Compare(score(a), score(b)) })) - low

	for _, c := range s.leaders() {
		if s.method(c) != "" {
			ch.Legend(s.method(c), s.style(c).Bare(chart.Solid))
		}
	}
	for _, c := range configs {
		var points []chart.Point
		for i, axis := range axes {
			if points = append(points, chart.At(float64(i), absent)); c.levels[axis] >= 0 {
				points[i].Y = heights[i][c.levels[axis]]
			}
			// Methods would hide each other where they share their values.
			points[i].Y += 0.009 * (float64(slices.Index(s.methods, s.method(c))) - float64(len(s.methods)-1)/2)
		}
		points = append(points, chart.At(float64(len(axes)), (score(c)-low)/max(span, 1e-12)))
		series := chart.Series{Style: s.style(c).Bare(chart.Faint), Points: points}
		if c.rank == 1 {
			series.Style, series.Label = chart.Plain(chart.Solid), "first in rank"
		}
		ch.Add(series)
	}

	for i, axis := range axes {
		ch.Vertical(float64(i), chart.Plain(chart.Faint))
		values, _ := s.ordered(axis)
		const mostLabels = 10
		for place := 0; place < len(values); place += (len(values) + mostLabels - 1) / mostLabels {
			ch.Note(float64(i), float64(place)/float64(len(values)-1), values[place])
		}
		if slices.ContainsFunc(configs, func(c *config) bool { return c.levels[axis] < 0 }) {
			ch.Note(float64(i), absent, "n/a")
		}
	}
	ch.Vertical(float64(len(axes)), chart.Plain(chart.Faint))
	for _, height := range []float64{0, 0.25, 0.5, 0.75, 1} {
		ch.Note(float64(len(axes)), height, number(low+height*span))
	}
	return []figure{{ch, "parallel-coordinates", "Parallel coordinates", "A line for each configuration, ending at its mean over seeds." + sampled}}
}
