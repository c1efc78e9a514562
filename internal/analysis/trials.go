package analysis

import (
	"slices"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/ledger"
	"github.com/pcsweep/pcsweep/internal/table"
)

func (s *scope) resultColumns() []table.Column {
	return slices.Concat(table.Columns(table.Text, "status", "error"), table.Columns(table.Int, "stopped_at"), s.withTwins(s.study.Columns))
}

func trialColumns(s *scope) []table.Column {
	return slices.Concat(trialKey, s.paramColumns(), s.resultColumns(), table.Columns(table.Bool, "reused"))
}

func trialRows(s *scope, c *configuration, emit sink) {
	columns := s.resultColumns()
	for _, e := range c.trials {
		emit(append(s.resultCells(c, e, columns), s.reused(e)))
	}
}

func (s *scope) resultCells(c *configuration, e ledger.Entry, columns []table.Column) table.Row {
	row := append(s.trialCells(c, e), s.paramCells(c.params)...)
	for _, column := range columns {
		row = append(row, e.Result[column.Name])
	}
	return row
}

func epochColumns(s *scope) []table.Column {
	return slices.Concat(trialKey, table.Columns(table.Int, "epoch"), s.withTwins(s.study.Epochs))
}

func epochRows(s *scope, c *configuration, emit sink) {
	columns := s.withTwins(s.study.Epochs)
	for _, e := range c.trials {
		lists, until, epochs := make([][]float64, len(columns)), make([]float64, len(columns)), 0
		for j, column := range columns {
			lists[j] = e.Result.Floats("epochs." + column.Name)
			until[j], _ = e.Result.Number(column.Name + "_epochs")
			epochs = max(epochs, len(lists[j]))
		}
		row, numbers := s.trialCells(c, e), e.Result.Floats("epochs.epoch")
		for i := range epochs {
			if row = append(row[:len(trialKey)], int64(i+1)); i < len(numbers) {
				row[len(trialKey)] = int64(numbers[i])
			}
			for j, list := range lists {
				switch {
				case columns[j].Type == table.Bool:
					row = append(row, i < int(until[j]))
				case i < len(list):
					row = append(row, list[i])
				default:
					row = append(row, nil)
				}
			}
			emit(row)
		}
	}
}

func predictionColumns(*scope) []table.Column {
	return slices.Concat(trialKey, table.Columns(table.Int, "row", "label", "predicted"),
		table.Columns(table.Text, "label_name", "predicted_name"), table.Columns(table.Floats, "probabilities"))
}

func predictionRows(s *scope, c *configuration, emit sink) {
	names := make([]any, len(s.info.ClassNames))
	for i, name := range s.info.ClassNames {
		names[i] = name
	}
	for _, e := range c.trials {
		row, predicted := s.trialCells(c, e), e.Result.Ints("predictions.predicted")
		s.eachPrediction(e, func(i, place, label int, probabilities []float64) {
			row = append(row[:len(trialKey)], int64(s.info.SourceRow(place)), int64(label), int64(predicted[i]),
				names[label], names[predicted[i]], probabilities)
			emit(row)
		})
	}
}

// eachPrediction visits a trial's i-th test row, with its place in the table.
func (s *scope) eachPrediction(e ledger.Entry, visit func(i, place, label int, probabilities []float64)) {
	labels, wide := e.Result.Ints("predictions.label"), make([]float64, len(s.info.ClassNames))
	probabilities := artifacts.Field[[]float32](artifacts.Bundle(e.Result), "predictions.probabilities")
	for i, place := range e.Result.Ints("predictions.row") {
		for class := range wide {
			wide[class] = float64(probabilities[i*len(wide)+class])
		}
		visit(i, int(place), int(labels[i]), wide)
	}
}

var conditioningResults = slices.Concat(
	table.Columns(table.Float, "condition_raw", "condition_projected", "first_norm_start", "first_norm_end", "snr_gain"),
	table.Columns(table.Floats, "noise_gain", "noise_bound"),
)

func conditioningColumns(s *scope) []table.Column {
	return slices.Concat(trialKey, s.paramColumns(), conditioningResults)
}

func conditioningRows(s *scope, c *configuration, emit sink) {
	for _, e := range c.trials {
		if e.Result.Status() == ledger.OK {
			emit(s.resultCells(c, e, conditioningResults))
		}
	}
}
