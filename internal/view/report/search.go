package report

import (
	"fmt"
	"math"
	"slices"

	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/view/chart"
)

// scoreAt returns a candidate's mean metric at a rung, or NaN.
func scoreAt(spec *sweep.Spec, c sweep.Candidate, rung int) float64 {
	if rung >= len(c.Losses) || c.Losses[rung] == sweep.Lost {
		return math.NaN()
	}
	return spec.Loss(c.Losses[rung])
}

// firstCut returns the epoch at which all of a search's candidates have a score, or 0 if that is their last.
func firstCut(spec *sweep.Spec) int {
	if stop := spec.Stopping(); stop != nil {
		return stop.MinEpochs
	}
	return 0
}

// firstCutNote says what the score is that all of a search's candidates have.
func firstCutNote(spec *sweep.Spec) string {
	text := "a configuration's mean over seeds"
	if spec.Stopping().Live() {
		text = "a configuration's score on the first seed"
	}
	if epoch := firstCut(spec); epoch > 0 {
		text += fmt.Sprintf(" at epoch %d, the first cut", epoch)
	}
	return text
}

// drawCandidates marks each candidate's score at the first rung, which all reach.
func drawCandidates(ch *chart.Chart, s *Section, position func(candidate) float64) (caption string) {
	const mostMarks = 1000
	shown := thinCandidates(s.candidates, mostMarks)
	for style, method := range s.Methods {
		series := chart.Series{Label: method, Style: chart.Numbered(style).Marks()}
		for _, c := range shown {
			if c.Params[sweep.MethodParam] == method {
				series.Points = append(series.Points, c.at(position(c), scoreAt(s.Spec, c.Candidate, 0)))
			}
		}
		ch.Add(series)
	}
	caption = "Each mark is " + firstCutNote(s.Spec) + ". Those that diverged or failed are left out."
	if len(shown) < len(s.candidates) {
		caption += fmt.Sprintf(" %d of %d are drawn, the best among them.", len(shown), len(s.candidates))
	}
	return caption
}

// drawCandidatesBy shows the scores against one parameter, while the others vary too.
func drawCandidatesBy(ch *chart.Chart, s *Section, axis *Axis) (caption string) {
	return drawCandidates(ch, s, func(c candidate) float64 {
		level := axis.levelIn(c.Params)
		if level == notApplicable {
			return math.NaN()
		}
		return axis.positionOf(level)
	})
}

func searchFigures(s *Section) []Figure {
	switch {
	case s.trace == nil:
		return nil
	case s.Spec.Search.Stopping == nil:
		return []Figure{historyFigure(s)}
	}
	return []Figure{historyFigure(s), rungFigure(s)}
}

func historyFigure(s *Section) Figure {
	ch := &chart.Chart{X: chart.Axis{Label: "configuration, in the order tried", Whole: true}, Y: s.MetricAxis()}
	caption := drawCandidates(ch, s, func(c candidate) float64 { return float64(c.number) })
	ch.Add(chart.Series{Label: "best so far", Style: chart.Plain(chart.Solid), Points: bestSoFar(s)})
	if s.Spec.Constraints != nil {
		caption += " The line follows only those that have ended feasible."
	}
	return Figure{Chart: ch, Name: "search-history", Title: "The search's history", Caption: caption, Topic: TopicSearch}
}

// bestSoFar is a staircase, with a step at each candidate that beats all before it.
func bestSoFar(s *Section) (points []chart.Point) {
	least := sweep.Lost
	for i, c := range s.candidates {
		x := float64(c.number)
		improves := c.beats(least)
		if points != nil && (improves || i == len(s.candidates)-1) {
			points = append(points, chart.At(x, s.Spec.Loss(least)))
		}
		if improves {
			least = c.firstLoss()
			points = append(points, c.at(x, s.Spec.Loss(least)))
		}
	}
	return points
}

func rungFigure(s *Section) Figure {
	const mostLines = 300
	// Those that went furthest come last, to be kept and drawn on top.
	candidates := slices.Clone(s.candidates)
	slices.SortStableFunc(candidates, func(a, b candidate) int { return len(a.Losses) - len(b.Losses) })
	candidates = candidates[max(0, len(candidates)-mostLines):]

	ch := &chart.Chart{X: chart.Axis{Label: "epoch", Whole: true, Zero: true}, Y: s.MetricAxis()}
	for _, c := range candidates {
		series := chart.Series{Style: chart.Numbered(0)}
		if c.Stopped {
			series.Style.Colour = chart.Muted().Colour
			series.Style.Line = chart.Faint
		}
		for rung, epochs := range c.Epochs {
			if score := scoreAt(s.Spec, c.Candidate, rung); !math.IsNaN(score) {
				series.Points = append(series.Points, c.at(float64(epochs), score))
			}
		}
		ch.Add(series)
	}
	return Figure{
		Chart: ch, Name: "search-rungs", Title: "Scores at each cut", Topic: TopicSearch,
		Caption: fmt.Sprintf("A line follows a configuration for as long as it ran, and is grey if it was stopped. At most %d are drawn.", mostLines),
	}
}
