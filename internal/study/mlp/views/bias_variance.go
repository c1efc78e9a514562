package views

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/pcsweep/pcsweep/internal/table"
	"github.com/pcsweep/pcsweep/internal/view"
	"github.com/pcsweep/pcsweep/internal/view/chart"
	"github.com/pcsweep/pcsweep/internal/view/report"
	"github.com/pcsweep/pcsweep/pcacore/stats"
)

var biasVarianceTable = view.Table{Name: "bias_variance", Columns: biasVarianceColumns, NewBuilder: view.EachConfig(biasVarianceRow)}

func biasVarianceColumns(s *view.Scope) []table.Column {
	return slices.Concat(
		s.ConfigColumns(),
		table.Columns(table.Int, "seeds_ok", "rows"),
		table.Columns(table.Float, "r_mean", "brier_loss", "brier_bias2", "brier_variance", "zero_one_loss", "zero_one_bias", "zero_one_variance"),
	)
}

func biasVarianceRow(s *view.Scope, c *view.Config, emit view.Sink) {
	var predictions stats.BiasVariance
	for _, t := range c.Trials {
		if !t.OK() {
			continue
		}
		for p := range t.Predictions(len(s.Info.ClassNames)) {
			predictions.Add(p.Row, p.Label, p.Probabilities)
		}
	}
	rows, brier, zeroOne := predictions.Decompose()
	widths := c.Values("r")
	row := append(s.ConfigCells(c.Summary), int64(len(widths)), int64(rows), stat.Mean(widths, nil))
	emit(append(row, brier.Loss, brier.Bias, brier.Variance, zeroOne.Loss, zeroOne.Bias, zeroOne.Variance))
}

// biasVariances has the parts of each configuration's Brier loss.
type biasVariances map[*report.Config]stats.Decomposition

func readBiasVariances(ctx context.Context, r *report.Reader) (biasVariances, error) {
	b := biasVariances{}
	return b, r.Each(ctx, biasVarianceTable.Name, func(c *report.Config, row table.Record) {
		b[c] = stats.Decomposition{Bias: row.Number("brier_bias2"), Variance: row.Number("brier_variance")}
	})
}

func (b biasVariances) of(c *report.Config) stats.Decomposition {
	if parts, ok := b[c]; ok {
		return parts
	}
	return stats.Decomposition{Bias: math.NaN(), Variance: math.NaN()}
}

func (b biasVariances) bias(c *report.Config) float64     { return b.of(c).Bias }
func (b biasVariances) variance(c *report.Config) float64 { return b.of(c).Variance }

func (b biasVariances) measures() []report.Measure {
	return []report.Measure{
		{
			Name: "bias", Words: "bias²", Value: b.bias, Topic: report.TopicBiasVariance,
			Axis: report.MetricAxis("Brier bias² (squared probability)", "brier_bias2"),
		},
		{
			Name: "variance", Words: "Brier variance", Value: b.variance, Topic: report.TopicBiasVariance,
			Axis: report.MetricAxis("Brier variance (squared probability)", "brier_variance"),
		},
	}
}

// widthFigures set both parts against r, which a threshold of variance gives only indirectly.
func (b biasVariances) widthFigures(s *report.Section) (figures []report.Figure) {
	axis := widthAxis(s)
	if axis == nil {
		return nil
	}
	expected := map[string]string{
		"bias":     "It includes label noise, and is expected to fall as r grows.",
		"variance": "How much predictions differ between seeds; it is expected to rise with r.",
	}
	slice := report.SliceOf(s, axis)
	for _, m := range b.measures() {
		ch := &chart.Chart{X: chart.Axis{Label: "r (components, mean over seeds)", Whole: true}, Y: m.Axis}
		slice.Draw(ch, func(c *report.Config) chart.Point { return c.At(c.Mean("r"), m.Value(c)) })
		figures = append(figures, report.Figure{
			Chart: ch, Name: m.Name + "-by-r", Title: report.Capital(m.Words) + " against r", Topic: m.Topic,
			Caption: expected[m.Name] + slice.Note,
		})
	}
	return figures
}
