// Package views has the parts of the report that are particular to the study pcr.
package views

import (
	"context"
	"slices"

	"github.com/pcsweep/pcsweep/internal/view"
	"github.com/pcsweep/pcsweep/internal/view/report"
)

// Tables are the study's result tables.
var Tables = view.Set{Tables: []view.Table{view.Trials, view.Summaries, view.Comparisons}}

// Report is what the study adds to the report.
var Report = report.Parts{
	Means:     []string{"r", "risk", "test_mse", "bias2", "variance_term", "risk_theory", "bias2_theory", "variance_theory"},
	TrainRows: "n",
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

func (c content) Figures(s *report.Section) []report.Figure {
	figures := slices.Concat(riskFigures(s), spectrumFigure(s, c.spectra[s]))
	if s.Spec.HasProblems() {
		return figures // the others would compare across problems
	}
	return slices.Concat(figures, report.Shares(s), report.ParallelCoordinates(s))
}
