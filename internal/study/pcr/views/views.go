// Package views has the parts of the report that are particular to the study pcr.
package views

import (
	"context"
	"slices"

	"github.com/pcsweep/pcsweep/internal/view"
	"github.com/pcsweep/pcsweep/internal/view/chart"
	"github.com/pcsweep/pcsweep/internal/view/report"
)

// Tables are the study's result tables.
var Tables = view.Set{Tables: []view.Table{view.Trials, view.Predictions, view.Summaries, view.Comparisons, view.TunedMethods, view.Ranking}}

// Report is what the study adds to the report.
var Report = report.Parts{
	Means:     []string{"r", "risk", "test_mse", "bias2", "variance_term", "risk_theory", "bias2_theory", "variance_theory"},
	AxisLabel: errorWords,
	Load:      load,
}

// errorWords names a column that holds an error or a part of one.
func errorWords(column string) string {
	switch column {
	case "bias2":
		return "bias²"
	case "variance_term":
		return "variance"
	}
	return report.Words(column)
}

func errorAxis(column string) chart.Axis {
	return report.MetricAxis(errorWords(column)+" (squared label units)", column)
}

type content struct {
	report.Plain
	spectra map[*report.Section]spectrum
}

func load(ctx context.Context, r *report.Reader) (report.Content, error) {
	spectra, err := readSpectra(ctx, r)
	return content{spectra: spectra}, err
}

func (content) Columns() (before, after []report.Column) {
	before = []report.Column{report.MeanColumn("r", "r")}
	after = []report.Column{
		report.MeanColumn("bias²", "bias2"),
		report.MeanColumn("variance term", "variance_term"),
		report.MeanColumn("risk in theory", "risk_theory"),
	}
	return before, after
}

// Measures are the two parts of the risk, which only generated data has.
func (content) Measures(*report.Section) []report.Measure {
	part := func(column, words string) report.Measure {
		return report.Measure{
			Name: report.FileWord(column), Words: words, Axis: errorAxis(column), Topic: report.TopicBiasVariance,
			Value: func(c *report.Config) float64 { return c.Mean(column) },
		}
	}
	return []report.Measure{part("bias2", "bias²"), part("variance_term", "variance term")}
}

func (c content) Figures(s *report.Section) []report.Figure {
	// The risk's figures follow the parameters that set the problem.
	others := slices.DeleteFunc(slices.Clone(s.Swept), func(a *report.Axis) bool { return a.Problem })
	figures := slices.Concat(riskFigures(s), report.MeasureFigures(s, others, c.Measures(s)), spectrumFigure(s, c.spectra[s]))
	if s.Spec.HasProblems() {
		return figures // the others would compare across problems
	}
	return slices.Concat(figures, report.Shares(s), report.ParallelCoordinates(s))
}
