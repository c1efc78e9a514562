package report

import (
	"fmt"
	"math"
	"slices"

	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/view/chart"
)

// addDrawnValues gives each distribution, whose values are only its ends, those that the search drew.
func addDrawnValues(axes []sweep.Axis, trace *sweep.Trace) {
	for i, axis := range axes {
		if axis.Distribution == "" {
			continue
		}
		values := slices.Clone(axis.Values)
		for _, c := range trace.Candidates {
			if value, applies := c.Params[axis.Name]; applies {
				values = append(values, value)
			}
		}
		axes[i].Values = sweep.SortedNumbers(values)
	}
}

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

// drawCandidates marks each candidate's score at the first rung, which all reach.
func drawCandidates(ch *chart.Chart, s *Section, position func(i int, c sweep.Candidate) float64) (caption string) {
	for style, method := range s.Methods {
		series := chart.Series{Label: method, Style: chart.Numbered(style).Marks()}
		for i, c := range s.trace.Candidates {
			at := chart.At(position(i, c), scoreAt(s.Spec, c, 0))
			if c.Params[sweep.MethodParam] == method && !math.IsNaN(at.X+at.Y) {
				series.Points = append(series.Points, at)
			}
		}
		ch.Add(series)
	}
	caption = "Each mark is a configuration's mean over seeds"
	if s.Spec.Stopping().Live() {
		caption = "Each mark is a configuration's score on the first seed"
	}
	if epoch := firstCut(s.Spec); epoch > 0 {
		caption += fmt.Sprintf(" at epoch %d, the first cut", epoch)
	}
	return caption + ". Those that diverged or failed are left out."
}

// drawCandidatesBy shows the scores against one parameter, while the others vary too.
func drawCandidatesBy(ch *chart.Chart, s *Section, axis *Axis) (caption string) {
	return drawCandidates(ch, s, func(_ int, c sweep.Candidate) float64 {
		value, applies := c.Params[axis.Name]
		switch {
		case !applies:
			return math.NaN()
		case axis.Numeric():
			return Parse(value)
		}
		return float64(slices.Index(axis.Values, value))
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
	ch := &chart.Chart{X: chart.Axis{Label: "configuration, in the order tried", Whole: true}, Y: chart.Axis{Label: s.MetricLabel}}
	caption := drawCandidates(ch, s, func(i int, _ sweep.Candidate) float64 { return float64(i + 1) })
	best := chart.Series{Label: "best so far", Style: chart.Plain(chart.Solid)}
	least := sweep.Lost
	for i, c := range s.trace.Candidates {
		if len(c.Losses) > 0 {
			least = min(least, c.Losses[0])
		}
		if least < sweep.Lost {
			best.Points = append(best.Points, chart.At(float64(i+1), s.Spec.Loss(least)))
		}
	}
	ch.Add(best)
	return Figure{Chart: ch, Name: "search-history", Title: "The search's history", Caption: caption}
}

func rungFigure(s *Section) Figure {
	const mostLines = 300
	// Those that went furthest come last, to be kept and drawn on top.
	candidates := slices.Clone(s.trace.Candidates)
	slices.SortStableFunc(candidates, func(a, b sweep.Candidate) int { return len(a.Losses) - len(b.Losses) })
	candidates = candidates[max(0, len(candidates)-mostLines):]

	ch := &chart.Chart{X: chart.Axis{Label: "epoch", Whole: true, Zero: true}, Y: chart.Axis{Label: s.MetricLabel}}
	for _, c := range candidates {
		series := chart.Series{Style: chart.Numbered(0)}
		if c.Stopped {
			series.Style.Colour = chart.Muted().Colour
			series.Style.Line = chart.Faint
		}
		for rung, epochs := range c.Epochs {
			if score := scoreAt(s.Spec, c, rung); !math.IsNaN(score) {
				series.Points = append(series.Points, chart.At(float64(epochs), score))
			}
		}
		ch.Add(series)
	}
	return Figure{
		Chart: ch, Name: "search-rungs", Title: "Scores at each cut",
		Caption: fmt.Sprintf("A line follows a configuration for as long as it ran, and is grey if it was stopped. At most %d are drawn.", mostLines),
	}
}
