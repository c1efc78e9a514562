package view

import (
	"iter"
	"slices"

	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/table"
)

// Predictions has a row for each test row of each trial.
var Predictions = Table{Name: "predictions", Columns: predictionColumns, NewBuilder: EachConfig(predictionRows), Long: true}

// Prediction is a classifier's answer on one test row.
type Prediction struct {
	// Row is the row's position in the data set's table.
	Row, Label, Predicted int
	// Probabilities is overwritten by the next prediction.
	Probabilities []float64
}

// Predictions yields the trial's answers, if it is a classifier and has any.
func (t Trial) Predictions(classes int) iter.Seq[Prediction] {
	return func(yield func(Prediction) bool) {
		stored := t.Result.Predictions
		if stored == nil || stored.Labels == nil {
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

var (
	rowColumn    = table.Int.Column("row", "The test row's place among the data rows of its file, from 0")
	classColumns = []table.Column{
		table.Int.Column("label", "The index of the true class, from 0. Classes are sorted by number if all are numbers, and else by text"),
		table.Int.Column("predicted", "The index of the predicted class"),
		table.Text.Column("label_name", "The true class's name"),
		table.Text.Column("predicted_name", "The predicted class's name"),
		table.Floats.Column("probabilities", "The probability of each class, by index"),
	}
	numberColumns = []table.Column{
		table.Float.Column("target", "A regression's true value"),
		table.Float.Column("estimate", "A regression's predicted value"),
	}
)

// answerColumns returns the columns for classes and those for numbers. Each is nil if no data set needs it.
func answerColumns(spec *sweep.Spec) (classes, numbers []table.Column) {
	for _, d := range spec.Datasets {
		if d.Regression || d.Drawn {
			numbers = numberColumns
		} else {
			classes = classColumns
		}
	}
	return classes, numbers
}

func predictionColumns(s *Scope) []table.Column {
	classes, numbers := answerColumns(s.Spec)
	return slices.Concat(TrialColumns, []table.Column{rowColumn}, classes, numbers)
}

func predictionRows(s *Scope, c *Config, emit Sink) {
	classRows(s, c, emit)
	numberRows(s, c, emit)
}

func classRows(s *Scope, c *Config, emit Sink) {
	// Each name becomes a cell once, which saves two allocations a row.
	names := make([]any, len(s.Info.ClassNames))
	for i, name := range s.Info.ClassNames {
		names[i] = name
	}
	_, numbers := answerColumns(s.Spec)
	nulls := make(table.Row, len(numbers))
	for _, t := range c.Trials {
		row := s.TrialCells(c.Summary, t.Trial)
		for p := range t.Predictions(len(names)) {
			row = append(row[:len(TrialColumns)], int64(s.Info.SourceRow(p.Row)), int64(p.Label), int64(p.Predicted))
			row = append(row, names[p.Label], names[p.Predicted], p.Probabilities)
			row = append(row, nulls...)
			emit(row)
		}
	}
}

func numberRows(s *Scope, c *Config, emit Sink) {
	classes, _ := answerColumns(s.Spec)
	nulls := make(table.Row, len(classes))
	for _, t := range c.Trials {
		stored := t.Result.Predictions
		if stored == nil {
			continue
		}
		row := s.TrialCells(c.Summary, t.Trial)
		for i, target := range stored.Targets {
			row = append(row[:len(TrialColumns)], int64(s.Info.SourceRow(int(stored.Rows[i]))))
			row = append(row, nulls...)
			row = append(row, target, stored.Estimates[i])
			emit(row)
		}
	}
}
