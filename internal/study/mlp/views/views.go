// Package views has the tables and the parts of the report that are particular to the study mlp.
package views

import (
	"context"
	"slices"

	"github.com/pcsweep/pcsweep/internal/study/mlp/views/explanations"
	"github.com/pcsweep/pcsweep/internal/view"
	"github.com/pcsweep/pcsweep/internal/view/report"
)

// Tables are the study's result tables.
var Tables = view.Set{Tables: []view.Table{
	view.Trials, view.Epochs, view.Predictions, view.Summaries,
	biasVarianceTable, view.Comparisons, view.TunedMethods, view.Ranking, runningTimeTable, conditioningTable,
	explanations.Attributions, explanations.LocalAttributions, explanations.Quality,
}}

// Report is what the study adds to the report.
var Report = report.Parts{
	MoreTables: []string{
		view.Epochs.Name, biasVarianceTable.Name, runningTimeTable.Name, conditioningTable.Name,
		explanations.Attributions.Name, explanations.Quality.Name,
	},
	Means: []string{"r", "test_accuracy", "train_accuracy", "test_rmse", "train_rmse", "test_r2", "principal_angle_deg"},
	Load:  load,
}

// content puts a report together from its topics, each of which reads and draws its own tables.
type content struct {
	report.Plain
	spectra      spectra
	biasVariance biasVariances
	times        *times
	curves       *curves
	predictions  predictions
	conditioning conditioning
	explanations explanations.Report
}

func load(ctx context.Context, r *report.Reader) (_ report.Content, err error) {
	for _, s := range r.Sections {
		s.MetricLabel = withUnit(s, s.Spec.Metric)
	}
	c := &content{}
	if c.spectra, err = readSpectra(ctx, r); err != nil {
		return nil, err
	}
	if c.biasVariance, err = readBiasVariances(ctx, r); err != nil {
		return nil, err
	}
	if c.times, err = readTimes(ctx, r); err != nil {
		return nil, err
	}
	if c.curves, err = readCurves(ctx, r, c.times.hardware); err != nil {
		return nil, err
	}
	if c.predictions, err = readPredictions(ctx, r); err != nil {
		return nil, err
	}
	if c.conditioning, err = readConditioning(ctx, r); err != nil {
		return nil, err
	}
	if c.explanations, err = explanations.Read(ctx, r); err != nil {
		return nil, err
	}
	return c, nil
}

func (c *content) Timings(s *report.Section) report.Grid { return c.times.table(s) }

func (c *content) Columns() (before, after []report.Column) {
	before = []report.Column{report.MeanColumn("r", "r")}
	after = []report.Column{
		report.NumberColumn("bias²", c.biasVariance.bias),
		report.NumberColumn(c.biasVariance.varianceWords, c.biasVariance.variance),
		report.TimeColumn("time", c.times.total),
	}
	return before, after
}

func (c *content) Measures(s *report.Section) []report.Measure {
	return append(c.biasVariance.measures(s), c.times.measure(s))
}

func (c *content) Figures(s *report.Section) []report.Figure {
	return slices.Concat(
		c.curves.figures(s),
		c.biasVariance.widthFigures(s),
		report.MeasureFigures(s, s.Swept, c.Measures(s)),
		c.predictions.figures(s),
		c.spectra.figure(s),
		errorFigures(s),
		report.ParameterFigures(s),
		heatMap(s),
		c.times.subsetFigure(s),
		c.curves.timeFigure(s),
		report.MetricAgainstTime(s, c.times.measure(s)),
		driftFigure(s),
		c.conditioning.conditionFigure(s),
		c.conditioning.noiseGainFigure(s),
		report.Shares(s),
		report.ParallelCoordinates(s),
	)
}

func (c *content) ExplanationTable(s *report.Section) report.Grid {
	return c.explanations.Table(s)
}

func (c *content) ExplanationFigures(s *report.Section) []report.Figure {
	return c.explanations.Figures(s)
}
