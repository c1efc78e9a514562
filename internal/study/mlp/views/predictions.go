package views

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pcsweep/pcsweep/internal/phrase"
	"github.com/pcsweep/pcsweep/internal/study/mlp/views/explanations"
	"github.com/pcsweep/pcsweep/internal/table"
	"github.com/pcsweep/pcsweep/internal/trial"
	"github.com/pcsweep/pcsweep/internal/view"
	"github.com/pcsweep/pcsweep/internal/view/chart"
	"github.com/pcsweep/pcsweep/internal/view/report"
)

// A figure needs few predictions, so a leader's seeds are read only until they have this many numbers.
const mostPredicted = 250_000

// predictions has each leader's answers on the test rows, one entry for each seed that was read.
// They come from the results themselves, since the table has those of every trial.
type predictions map[*report.Config][]*trial.Predictions

// trialsToRead gathers the first of each leader's trials that are ok.
type trialsToRead struct {
	ids     map[*report.Section][]string
	leaders map[*report.Section][]*report.Config // of each id
	numbers map[*report.Config]int
}

func (t trialsToRead) add(c *report.Config, row table.Record) {
	if report.IsOK(row) && t.numbers[c] < mostPredicted {
		t.ids[c.Section] = append(t.ids[c.Section], strings.Clone(row.Text("trial_id")))
		t.leaders[c.Section] = append(t.leaders[c.Section], c)
		rows := cmp.Or(row.Int("test_rows"), c.Section.Info.Rows) // an unread trial's row lacks it
		t.numbers[c] += rows * max(1, len(c.Section.Info.ClassNames))
	}
}

func readPredictions(ctx context.Context, r *report.Reader) (predictions, error) {
	wanted := trialsToRead{map[*report.Section][]string{}, map[*report.Section][]*report.Config{}, map[*report.Config]int{}}
	if err := r.EachOf(ctx, view.Trials.Name, r.Leaders(), wanted.add); err != nil {
		return nil, err
	}
	found := predictions{}
	// A data set's leaders share their segments, so reading them together fetches each once.
	for s, ids := range wanted.ids {
		results, err := r.Source().Results(ctx, s.Info, ids...)
		if err != nil {
			return nil, err
		}
		for i, result := range results {
			c := wanted.leaders[s][i]
			if result != nil && result.Predictions != nil && len(result.Predictions.Rows) > 0 {
				found[c] = append(found[c], result.Predictions)
			}
		}
	}
	return found, nil
}

func (p predictions) figures(s *report.Section) []report.Figure {
	best := s.Configs.Where(func(c *report.Config) bool { return p[c] != nil }).Best()
	switch {
	case best == nil:
		return nil
	case regresses(s):
		return []report.Figure{p.estimatesFigure(best)}
	}
	return slices.Concat([]report.Figure{p.rocFigure(s), p.reliabilityFigure(s)}, p.confusionFigure(best))
}

// seedsNote says so where a figure leaves some of the seeds out.
func (p predictions) seedsNote(shown ...*report.Config) string {
	for _, c := range shown {
		if len(p[c]) > 0 && len(p[c]) < c.Seeds.OK {
			return " It is drawn from the first " + phrase.Count(len(p[c]), "seed") + "."
		}
	}
	return ""
}

// addDiagonal draws the line on which both axes agree.
func addDiagonal(ch *chart.Chart, label string, low, high float64) {
	ch.Add(chart.Series{Label: label, Style: chart.Plain(chart.Faint), Points: []chart.Point{chart.At(low, low), chart.At(high, high)}})
}

// estimatesFigure sets a regression's estimates against their targets.
func (p predictions) estimatesFigure(c *report.Config) report.Figure {
	const mostMarks = 400
	var targets, estimates []float64
	for _, seed := range p[c] {
		targets = append(targets, seed.Targets...)
		estimates = append(estimates, seed.Estimates...)
	}
	series := chart.Series{Label: c.Method, Style: c.Style().Marks()}
	for i := 0; i < len(targets); i += 1 + len(targets)/mostMarks {
		series.Points = append(series.Points, c.At(targets[i], estimates[i]))
	}

	label := explanations.Shorten(c.Section.Info.Label)
	ch := &chart.Chart{X: chart.Axis{Label: "true " + label}, Y: chart.Axis{Label: "predicted " + label}}
	ch.Add(series)
	addDiagonal(ch, "exact", slices.Min(targets), slices.Max(targets))
	return report.Figure{
		Chart: ch, Name: "predicted-against-true", Title: "Predicted against true values",
		Caption: fmt.Sprintf("%s: %d of its %d predictions for test rows, over %s.",
			c.Describe(), len(series.Points), len(targets), phrase.Count(len(p[c]), "seed")),
	}
}
