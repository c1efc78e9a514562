package report

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/pcsweep/pcsweep/internal/ledger"
	"github.com/pcsweep/pcsweep/internal/report/chart"
	"github.com/pcsweep/pcsweep/internal/spelling"
	"github.com/pcsweep/pcsweep/internal/sweep"
)

// loadSearch reads a section's search, and gives each distribution the values that were drawn.
func (s *section) loadSearch(ctx context.Context, l *ledger.Ledger, run *ledger.Run) error {
	if run.Spec.Search == nil {
		return nil
	}
	results, err := l.Results(ctx, run, false)
	if err != nil {
		return err
	}
	search, err := results.Search(ctx, s.info.Data)
	if err != nil {
		return err
	}
	s.trace = &search.Trace
	for i, axis := range s.spec.Axes {
		if axis.Distribution == "" {
			continue
		}
		values := slices.Clone(axis.Values)
		for _, c := range s.trace.Candidates {
			if value, applies := c.Params[axis.Name]; applies {
				values = append(values, value)
			}
		}
		s.spec.Axes[i].Values = sweep.SortedNumbers(values)
	}
	return nil
}

// score returns a candidate's mean metric at a rung, or NaN.
func (s *section) score(c sweep.Candidate, rung int) float64 {
	if rung >= len(c.Losses) || c.Losses[rung] == sweep.Lost {
		return math.NaN()
	}
	return s.spec.Loss(c.Losses[rung])
}

func (s *section) searchFinding(hasWinner bool) string {
	if s.trace == nil || len(s.trace.Candidates) == 0 {
		return ""
	}
	text := fmt.Sprintf(" The search (%s) tried %s", s.spec.Search.About(), spelling.Count(len(s.trace.Candidates), "configuration"))
	if s.spec.Search.Stopping != nil {
		rungs, spent, stopped := s.spec.Rungs(), 0, 0
		for _, c := range s.trace.Candidates {
			if len(c.Losses) > 0 {
				spent += rungs[len(c.Losses)-1] * len(s.spec.Seeds)
			}
			if c.Stopped {
				stopped++
			}
		}
		full := len(s.trace.Candidates) * len(s.spec.Seeds) * rungs[len(rungs)-1]
		text += fmt.Sprintf(" and stopped %d early. That took %d epochs in place of %d, and saved %.0f%%", stopped, spent, full, 100-100*float64(spent)/float64(full))
	}
	if tested := testedMetric(s.spec); hasWinner && tested != s.spec.Metric {
		return text + fmt.Sprintf(". It chose by %s, so the winner's %s is an honest estimate.", words(s.spec.Metric), words(tested))
	}
	return text + "."
}

// firstScores draws each candidate's score at the first rung, which all reach, by method.
func (s *section) firstScores(ch *chart.Chart, x func(place int, c sweep.Candidate) float64) (caption string) {
	for style, method := range s.methods {
		series := chart.Series{Label: method, Style: chart.Numbered(style).Marks()}
		for i, c := range s.trace.Candidates {
			if at, y := x(i, c), s.score(c, 0); c.Params[sweep.MethodParam] == method && !math.IsNaN(at+y) {
				series.Points = append(series.Points, chart.At(at, y))
			}
		}
		ch.Add(series)
	}
	if ch.Y.Label, caption = s.parts.unit(s.spec.Metric), "Each mark is a configuration's mean over seeds"; s.spec.Search.Stopping != nil {
		caption += fmt.Sprintf(" at epoch %d, the first cut", s.spec.Rungs()[0])
	}
	return caption + ". Those that diverged or failed are left out."
}

// scatter shows the scores against one parameter, while the others vary too.
func (s *section) scatter(ch *chart.Chart, axis int) (caption string) {
	a := s.spec.Axes[axis]
	return s.firstScores(ch, func(_ int, c sweep.Candidate) float64 {
		if value, applies := c.Params[a.Name]; !applies {
			return math.NaN()
		} else if s.isNumeric(axis) {
			return parse(value)
		}
		return float64(slices.Index(a.Values, c.Params[a.Name]))
	})
}

func (s *section) searchFigures() []figure {
	if s.trace == nil {
		return nil
	}
	history := &chart.Chart{X: chart.Axis{Label: "configuration, in the order tried", Whole: true}}
	caption := s.firstScores(history, func(place int, _ sweep.Candidate) float64 { return float64(place + 1) })
	best := chart.Series{Label: "best so far", Style: chart.Plain(chart.Solid)}
	least := sweep.Lost
	for i, c := range s.trace.Candidates {
		if len(c.Losses) > 0 {
			least = min(least, c.Losses[0])
		}
		if least < sweep.Lost {
			best.Points = append(best.Points, chart.At(float64(i+1), s.spec.Loss(least)))
		}
	}
	history.Add(best)
	figures := []figure{{history, "search-history", "The search's history", caption}}
	if s.spec.Search.Stopping != nil {
		figures = append(figures, s.rungFigure())
	}
	return figures
}

func (s *section) rungFigure() figure {
	const mostLines = 300
	rungs := s.spec.Rungs()
	ch := &chart.Chart{X: chart.Axis{Label: "epoch", Whole: true, Zero: true}, Y: chart.Axis{Label: s.parts.unit(s.spec.Metric)}}
	furthest := slices.SortedStableFunc(slices.Values(s.trace.Candidates), func(a, b sweep.Candidate) int { return len(a.Losses) - len(b.Losses) })
	for _, c := range furthest[max(0, len(furthest)-mostLines):] {
		series := chart.Series{Style: chart.Numbered(0)}
		if c.Stopped {
			series.Style.Colour, series.Style.Line = chart.Muted().Colour, chart.Faint
		}
		for rung, length := range rungs {
			if y := s.score(c, rung); !math.IsNaN(y) {
				series.Points = append(series.Points, chart.At(float64(length), y))
			}
		}
		ch.Add(series)
	}
	return figure{ch, "search-rungs", "Scores at each cut", fmt.Sprintf("A line follows a configuration for as long as it ran, and is grey if it was stopped. At most %d are drawn.", mostLines)}
}
