package report

import (
	"slices"

	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/view/chart"
	"github.com/pcsweep/pcsweep/pcacore/stats"
)

// Figure is a chart with its words.
type Figure struct {
	Chart *chart.Chart
	// Name is part of the figure's file name.
	Name           string
	Title, Caption string
	Topic          Topic
}

// Topic says where a figure belongs in a page.
type Topic string

// The topics. A figure without one shows something that is particular to its study.
const (
	TopicTuned        Topic = "tuned"
	TopicCurves       Topic = "curves"
	TopicParallel     Topic = "parallel"
	TopicParameters   Topic = "parameters"
	TopicSearch       Topic = "search"
	TopicBiasVariance Topic = "bias-variance"
	TopicTime         Topic = "time"
)

// topicOrder is the order of a page.
var topicOrder = []Topic{TopicTuned, TopicCurves, TopicParameters, TopicParallel, TopicSearch, TopicBiasVariance, "", TopicTime}

// Point returns a mean with its interval, at x.
func Point(x float64, i stats.Interval) chart.Point {
	return chart.Point{X: x, Y: i.Mean, Low: i.Low, High: i.High}
}

// MeanCurve returns the mean over seeds at each of n steps. It thins a long curve, and keeps both ends.
func MeanCurve(n int, step func(i int) (x float64, seeds []float64)) (points []chart.Point) {
	const most = 100
	for i := range n {
		if i%stride(n, most) == 0 || i == n-1 {
			x, seeds := step(i)
			points = append(points, Point(x, stats.MeanInterval(seeds)))
		}
	}
	return points
}

// stride is the step that takes at most so many of n items.
func stride(n, most int) int { return (n + most - 1) / most }

// The sentences below are added to captions, and so each is empty or starts with a space.

// IntervalsNote says what a figure's bars or bands are.
func IntervalsNote(s *Section, shape string) string {
	if len(s.Spec.Seeds) == 1 {
		return ""
	}
	return " " + shape + " are 95% intervals over seeds."
}

// LeadersNote says which configurations a figure of the leaders shows, where there was a choice.
func LeadersNote(s *Section) string { return bestOfEachNote(s) + shownProblemNote(s) }

func bestOfEachNote(s *Section) string {
	if leadersHaveOtherParams(s) {
		return " Each method is shown at its best configuration."
	}
	return ""
}

// HeldNote says where the other parameters stand in a figure along one axis.
func HeldNote(s *Section, axis *Axis) string {
	hasMethods := s.Axes.Named(sweep.MethodParam) != nil
	switch {
	case axis.isMethod():
		return bestOfEachNote(s)
	case !hasMethods && len(s.Swept) > 1:
		return " Other parameters are at their best."
	case hasMethods && leadersHaveOtherParams(s, axis):
		return " Other parameters are at each method's best."
	}
	return ""
}

func leadersHaveOtherParams(s *Section, except ...*Axis) bool {
	for _, axis := range s.Swept {
		if axis.Problem { // which has no best value
			except = append(except, axis)
		}
	}
	return slices.ContainsFunc(s.Leaders, func(c *Config) bool { return c.Describe(except...) != c.Method })
}
