package report

import (
	"cmp"
	"math"
	"slices"

	"github.com/pcsweep/pcsweep/internal/view"
	"github.com/pcsweep/pcsweep/internal/view/chart"
)

// MetricAgainstTime shows what a better score costs, with the Pareto front of the two.
func MetricAgainstTime(s *Section, time Measure) []Figure {
	at := func(c *Config) chart.Point { return c.At(time.Value(c), c.Mean(s.Spec.Metric)) }
	// A mean over the surviving seeds would flatter a configuration, so only complete ones can be on the front.
	var timed []chart.Point
	rivals := s.onShownProblem()
	for _, c := range rivals {
		point := at(c)
		if c.Complete() && point.X > 0 && !math.IsNaN(point.Y) {
			timed = append(timed, point)
		}
	}
	if len(timed) < 2 {
		return nil
	}
	front := staircase(s, timed)

	shown, sampleNote := rivals.Where((*Config).Complete).Sample(600)
	drawn := map[string]bool{}
	for _, point := range front {
		drawn[point.Config] = true
	}
	for _, c := range shown {
		drawn[c.ID] = true
	}
	shown = rivals.Where(func(c *Config) bool { return drawn[c.ID] })

	ch := &chart.Chart{X: time.Axis, Y: s.MetricAxis()}
	ch.X.Log = true
	for _, leader := range s.Leaders {
		marks := chart.Series{Label: leader.Method, Style: leader.Style().Marks()}
		for _, c := range shown.OfMethod(leader.Method) {
			marks.Points = append(marks.Points, at(c))
		}
		ch.Add(marks)
	}
	ch.Add(chart.Series{Label: "Pareto front", Style: chart.Plain(chart.Dashed), Points: front})
	return []Figure{{
		Chart: ch, Name: "pareto-front", Title: Capital(Words(s.Spec.Metric)) + " against time", Topic: TopicTime,
		Caption: "A mark for each configuration without a diverged or failed seed. Nothing is both faster and better than those on the front." +
			shownProblemNote(s) + sampleNote + time.Note,
	}}
}

// staircase sorts some points by time, and returns a line with a step at each that beats all faster ones.
func staircase(s *Section, points []chart.Point) []chart.Point {
	slices.SortStableFunc(points, func(a, b chart.Point) int {
		return cmp.Or(cmp.Compare(a.X, b.X), view.CompareScores(s.Spec.Goal, a.Y, b.Y))
	})
	best := points[0]
	steps := []chart.Point{best}
	for _, point := range points {
		if view.CompareScores(s.Spec.Goal, point.Y, best.Y) < 0 {
			steps = append(steps, chart.At(point.X, best.Y), point)
			best = point
		}
	}
	slowest := points[len(points)-1]
	return append(steps, chart.At(slowest.X, best.Y))
}
