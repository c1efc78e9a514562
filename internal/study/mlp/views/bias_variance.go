package views

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/table"
	"github.com/pcsweep/pcsweep/internal/view"
	"github.com/pcsweep/pcsweep/internal/view/chart"
	"github.com/pcsweep/pcsweep/internal/view/report"
	"github.com/pcsweep/pcsweep/pcacore/stats"
)

var biasVarianceTable = view.Table{Name: "bias_variance", Columns: biasVarianceColumns, NewBuilder: view.EachConfig(biasVarianceRow)}

func biasVarianceColumns(s *view.Scope) []table.Column {
	numbers := []string{"r_mean"}
	if s.Spec.HasTask(sweep.Classification) {
		numbers = append(numbers, "brier_loss", "brier_bias2", "brier_variance", "zero_one_loss", "zero_one_bias", "zero_one_variance")
	}
	if s.Spec.HasTask(sweep.Regression) {
		numbers = append(numbers, "squared_loss", "squared_bias2", "squared_variance")
	}
	return slices.Concat(s.ConfigColumns(), table.Columns(table.Int, "seeds_ok", "rows"), table.Columns(table.Float, numbers...))
}

func biasVarianceRow(s *view.Scope, c *view.Config, emit view.Sink) {
	// Only the one of the data set's task gets any rows.
	var classes stats.BiasVariance
	var numbers stats.SquaredError
	for _, t := range c.Trials {
		stored := t.Result.Predictions
		switch {
		case !t.OK() || stored == nil:
		case s.Info.Data.Regression:
			for i, row := range stored.Rows {
				numbers.Add(int(row), stored.Targets[i], stored.Estimates[i])
			}
		default:
			for p := range t.Predictions(len(s.Info.ClassNames)) {
				classes.Add(p.Row, p.Label, p.Probabilities)
			}
		}
	}
	classified, brier, zeroOne := classes.Decompose()
	estimated, squared := numbers.Decompose()

	row := append(s.ConfigCells(c.Summary), int64(c.Seeds.OK), int64(classified+estimated), stat.Mean(c.Values("r"), nil))
	if s.Spec.HasTask(sweep.Classification) {
		row = append(row, brier.Loss, brier.Bias, brier.Variance, zeroOne.Loss, zeroOne.Bias, zeroOne.Variance)
	}
	if s.Spec.HasTask(sweep.Regression) {
		row = append(row, squared.Loss, squared.Bias, squared.Variance)
	}
	emit(row)
}

// biasVariances has the parts of each configuration's Brier loss or, in a regression, its squared error.
type biasVariances struct {
	parts map[*report.Config]stats.Decomposition
	// varianceWords heads a column beside the parameter `variance`, in all sections alike.
	varianceWords string
}

func readBiasVariances(ctx context.Context, r *report.Reader) (biasVariances, error) {
	b := biasVariances{parts: map[*report.Config]stats.Decomposition{}, varianceWords: "Brier variance"}
	if slices.ContainsFunc(r.Sections, regresses) {
		b.varianceWords = "prediction variance"
	}
	return b, r.Each(ctx, biasVarianceTable.Name, func(c *report.Config, row table.Record) {
		loss := "brier"
		if regresses(c.Section) {
			loss = "squared"
		}
		b.parts[c] = stats.Decomposition{Bias: row.Number(loss + "_bias2"), Variance: row.Number(loss + "_variance")}
	})
}

func (b biasVariances) of(c *report.Config) stats.Decomposition {
	if parts, ok := b.parts[c]; ok {
		return parts
	}
	return stats.Decomposition{Bias: math.NaN(), Variance: math.NaN()}
}

func (b biasVariances) bias(c *report.Config) float64     { return b.of(c).Bias }
func (b biasVariances) variance(c *report.Config) float64 { return b.of(c).Variance }

func (b biasVariances) measures(s *report.Section) []report.Measure {
	label := "Brier %s (squared probability)"
	if regresses(s) {
		label = "%s (the label's units, squared)"
	}
	return []report.Measure{
		{
			Name: "bias", Words: "bias²", Value: b.bias, Topic: report.TopicBiasVariance,
			Axis: report.MetricAxis(fmt.Sprintf(label, "bias²"), "bias2"),
		},
		{
			Name: "variance", Words: b.varianceWords, Value: b.variance, Topic: report.TopicBiasVariance,
			Axis: report.MetricAxis(fmt.Sprintf(label, "variance"), "variance"),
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
	for _, m := range b.measures(s) {
		ch := &chart.Chart{X: chart.Axis{Label: "r (components, mean over seeds)", Whole: true}, Y: m.Axis}
		slice.Draw(ch, func(c *report.Config) chart.Point { return c.At(c.Mean("r"), m.Value(c)) })
		figures = append(figures, report.Figure{
			Chart: ch, Name: m.Name + "-by-r", Title: report.Capital(m.Words) + " against r", Topic: m.Topic,
			Caption: expected[m.Name] + slice.Note,
		})
	}
	return figures
}
