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

func (b biasVariances) figures(s *report.Section) []report.Figure {
	axis := widthAxis(s)
	if axis == nil {
		return nil
	}
	figure := func(name, part, expected string, value func(*report.Config) float64) report.Figure {
		ch := &chart.Chart{
			X: chart.Axis{Label: "r (components, mean over seeds)", Whole: true},
			Y: chart.Axis{Label: "Brier " + part + " (squared probability)"},
		}
		report.DrawAlong(ch, s, axis, func(c *report.Config) chart.Point { return chart.At(c.Mean("r"), value(c)) })
		return report.Figure{Chart: ch, Name: name, Title: report.Capital(part) + " against r", Caption: expected + report.HeldNote(s, axis)}
	}
	return []report.Figure{
		figure("bias-by-r", "bias²", "It includes label noise, and is expected to fall as r grows.", b.bias),
		figure("variance-by-r", "variance", "How much predictions differ between seeds; it is expected to rise with r.", b.variance),
	}
}
