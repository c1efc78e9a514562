package views

import (
	"cmp"
	"slices"

	"github.com/pcsweep/pcsweep/internal/study/mlp"
	"github.com/pcsweep/pcsweep/internal/view/chart"
	"github.com/pcsweep/pcsweep/internal/view/report"
)

// errorFigures follow the error as the network or its training set grows.
func errorFigures(s *report.Section) (figures []report.Figure) {
	if width := s.Axes.Varying(mlp.Width); width != nil {
		figures = append(figures, errorFigure(s, width, "Error against width",
			"Double descent shows as a peak in the test error, near the width at which the training error first reaches 0."))
	}
	if rows := s.Axes.Varying(mlp.TrainRows); rows != nil {
		figures = append(figures, errorFigure(s, rows, "Learning curve", "Every size is scored on the same test rows."))
	}
	return figures
}

func errorFigure(s *report.Section, axis *report.Axis, title, caption string) report.Figure {
	ch := &chart.Chart{X: axis.ChartAxis(), Y: errorAxis(s)}
	ch.X.Log = true
	slice := report.SliceOf(s, axis)
	var shown report.Configs
	slice.Draw(ch, func(c *report.Config) chart.Point {
		shown = append(shown, c)
		return errorAt(c, axis.Position(c), "test")
	})
	if !s.Spec.Scattered() {
		drawTrainingErrors(ch, axis, shown)
		caption += " The training error is on the labels as the network saw them, with any noise."
	}
	return report.Figure{
		Chart: ch, Name: "error-by-" + report.FileWord(axis.Name), Title: title, Topic: report.TopicParameters,
		Caption: caption + report.IntervalsNote(s, "Bars") + slice.Note,
	}
}

func drawTrainingErrors(ch *chart.Chart, axis *report.Axis, shown report.Configs) {
	if len(shown) == 0 {
		return
	}
	for _, leader := range shown[0].Section.BestOfEachMethod(shown) {
		series := chart.Series{Style: leader.Style().Bare(chart.Faint)}
		for _, c := range shown.OfMethod(leader.Method) {
			point := errorAt(c, axis.Position(c), "train")
			series.Points = append(series.Points, c.At(point.X, point.Y))
		}
		slices.SortFunc(series.Points, func(a, b chart.Point) int { return cmp.Compare(a.X, b.X) })
		ch.Add(series)
	}
	ch.Legend("training rows", chart.Plain(chart.Faint))
}

func errorAxis(s *report.Section) chart.Axis {
	if regresses(s) {
		return report.MetricAxis("test RMSE (the label's units)", "test_rmse")
	}
	return report.MetricAxis("test error (share wrong)", "test_accuracy")
}

// errorAt returns a configuration's error on its "test" or "train" rows.
func errorAt(c *report.Config, x float64, rows string) chart.Point {
	if regresses(c.Section) {
		return c.MeanAt(x, rows+"_rmse")
	}
	accuracy := c.MeanAt(x, rows+"_accuracy")
	return chart.Point{X: x, Y: 1 - accuracy.Y, Low: 1 - accuracy.High, High: 1 - accuracy.Low, Config: c.ID}
}
