package view

import (
	"iter"
	"slices"

	"github.com/pcsweep/pcsweep/internal/table"
)

// Predictions has a row for each test row of each trial of a classifier.
var Predictions = Table{Name: "predictions", Columns: predictionColumns, NewBuilder: EachConfig(predictionRows), Long: true}

// Prediction is a classifier's answer on one test row.
type Prediction struct {
	// Row is the row's position in the data set's table.
	Row, Label, Predicted int
	// Probabilities is overwritten by the next prediction.
	Probabilities []float64
}

// Predictions yields the trial's answers, if it has any.
func (t Trial) Predictions(classes int) iter.Seq[Prediction] {
	return func(yield func(Prediction) bool) {
		stored := t.Result.Predictions
		if stored == nil {
			return
		}
		probabilities := make([]float64, classes)
		for i, row := range stored.Rows {
			for class := range probabilities {
				probabilities[class] = float64(stored.Probabilities[i*classes+class])
			}
			if !yield(Prediction{int(row), int(stored.Labels[i]), int(stored.Predicted[i]), probabilities}) {
				return
			}
		}
	}
}

func predictionColumns(*Scope) []table.Column {
	return slices.Concat(
		TrialColumns,
		table.Columns(table.Int, "row", "label", "predicted"),
		table.Columns(table.Text, "label_name", "predicted_name"),
		table.Columns(table.Floats, "probabilities"),
	)
}

func predictionRows(s *Scope, c *Config, emit Sink) {
	// Each name becomes a cell once, which saves two allocations a row.
	names := make([]any, len(s.Info.ClassNames))
	for i, name := range s.Info.ClassNames {
		names[i] = name
	}
	for _, t := range c.Trials {
		row := s.TrialCells(c.Summary, t.Trial)
		for p := range t.Predictions(len(names)) {
			row = append(row[:len(TrialColumns)], int64(s.Info.SourceRow(p.Row)), int64(p.Label), int64(p.Predicted))
			row = append(row, names[p.Label], names[p.Predicted], p.Probabilities)
			emit(row)
		}
	}
}
