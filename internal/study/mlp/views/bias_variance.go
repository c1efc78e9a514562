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

var (
	sampleColumns = []table.Column{
		table.Int.Column("seeds_ok", "The number of seeds whose trial is `ok`"),
		table.Int.Column("rows", "The number of rows that were test rows under two seeds or more. The losses are means over these"),
		table.Float.Column("r_mean", "The mean of `r` over the seeds"),
	}
	classLossColumns = []table.Column{
		table.Float.Column("brier_loss", "A classifier's Brier loss: the squared distance of its probabilities from the one-hot label"),
		table.Float.Column("brier_bias2", "`brier_loss` minus `brier_variance`. It includes label noise"),
		table.Float.Column("brier_variance", "The variance of the probabilities over the seeds, summed over the classes"),
		table.Float.Column("zero_one_loss", "The share of the seeds' predicted classes that are wrong"),
		table.Float.Column("zero_one_bias", "The share of rows whose commonest predicted class is wrong"),
		table.Float.Column("zero_one_variance", "The share of the seeds' predicted classes that differ from the commonest"),
	}
	squaredLossColumns = []table.Column{
		table.Float.Column("squared_loss", "A regression's mean squared error"),
		table.Float.Column("squared_bias2", "`squared_loss` minus `squared_variance`. It includes the target's noise"),
		table.Float.Column("squared_variance", "The variance of the estimates over the seeds"),
	}
)

func biasVarianceColumns(s *view.Scope) []table.Column {
	columns := slices.Concat(s.ConfigColumns(), sampleColumns)
	if s.Spec.HasTask(sweep.Classification) {
		columns = append(columns, classLossColumns...)
	}
	if s.Spec.HasTask(sweep.Regression) {
		columns = append(columns, squaredLossColumns...)
	}
	return columns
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
