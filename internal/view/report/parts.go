package report

import (
	"context"
	"slices"

	"github.com/pcsweep/pcsweep/internal/view"
)

// Parts is what a study adds to the report. The zero value gives the plain report.
type Parts struct {
	// MoreTables names the tables that Load reads, besides summary, trials and comparisons.
	MoreTables []string
	// Means names the columns, besides the metric, that every Config has a mean of.
	Means []string
	// AxisLabel labels an axis that shows a metric. By default it is Words.
	AxisLabel func(metric string) string
	// Load is called once the sections have their configurations.
	Load func(context.Context, *Reader) (Content, error)
}

// Tables names all the tables that the report is made from.
func (p Parts) Tables() []string {
	return append([]string{view.Summaries.Name, view.Trials.Name, view.Comparisons.Name}, p.MoreTables...)
}

// Content is the words, tables and figures that differ between studies. A study
// embeds Plain, and replaces the methods where it has more to say.
type Content interface {
	// Finding says who leads. It is called only if the first in rank has a score.
	Finding(*Section) string
	// Caveats say how far the findings can be trusted.
	Caveats(*Report) []string
	// Remarks say what is special about a data set's trials.
	Remarks(*Section) []string
	// SameData says what can have changed since the run before, when the data has not.
	SameData() string

	// Overview stands with the leaderboard. A grid without rows is left out.
	Overview(*Section) Grid
	// Columns stand before and after the metric in the table of configurations.
	Columns() (before, after []Column)
	// Measures are what the sentences on each parameter follow, besides the metric.
	Measures(*Section) []Measure
	// Figures may include some with nothing to draw, which are left out.
	Figures(*Section) []Figure
	// Timings opens the part on running time.
	Timings(*Section) Grid

	// ExplanationTable and ExplanationFigures close a section whose models were explained.
	ExplanationTable(*Section) Grid
	ExplanationFigures(*Section) []Figure
}

// Plain is the Content that suits any study.
type Plain struct{}

// Finding compares the leader with the runner-up and the baseline. Of several problems it tells in brief, and leaves each to Headlines.
func (Plain) Finding(s *Section) string {
	if s.problems != nil {
		return problemsFinding(s)
	}
	return problemFinding(s)
}

// Caveats claim nothing of how a study uses its seeds or its rows.
func (Plain) Caveats(r *Report) []string {
	ranking := "Configurations are ranked by " + Words(r.Spec.Metric) + ". The best of many is optimistic: part of its score is luck."
	if len(r.Spec.Seeds) == 1 {
		return []string{ranking, "There is one seed, so there are no intervals."}
	}
	return []string{ranking, "Intervals are 95% t intervals over seeds, and a lead is claimed only where the interval of the paired difference excludes 0."}
}

// Remarks has none.
func (Plain) Remarks(*Section) []string { return nil }

// SameData holds where a trial's id covers all that decides its result.
func (Plain) SameData() string {
	return "The data is unchanged, so only new seeds or settings can move a mean."
}

// Overview is empty.
func (Plain) Overview(*Section) Grid { return Grid{} }

// Columns has none.
func (Plain) Columns() (before, after []Column) { return nil, nil }

// Measures has none.
func (Plain) Measures(*Section) []Measure { return nil }

// Timings is empty.
func (Plain) Timings(*Section) Grid { return Grid{} }

// Figures show the metric against each parameter, and against all at once.
func (Plain) Figures(s *Section) []Figure {
	return slices.Concat(ParameterFigures(s), Shares(s), ParallelCoordinates(s))
}

// ExplanationTable is empty.
func (Plain) ExplanationTable(*Section) Grid { return Grid{} }

// ExplanationFigures has none.
func (Plain) ExplanationFigures(*Section) []Figure { return nil }
