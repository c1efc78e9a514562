package analysis

import (
	"slices"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/study"
	"github.com/pcsweep/pcsweep/internal/table"
)

func (s *scope) resultColumns() []table.Column {
	return append(table.Columns(table.Text, "status", "error"), study.WithTwins(s.study.Columns, s.spec.Split)...)
}

func trialColumns(s *scope) []table.Column {
	return slices.Concat(trialKey, s.paramColumns(), s.resultColumns(), table.Columns(table.Bool, "reused"))
}

func trialRows(s *scope, c *configuration, emit sink) error {
	columns, params := s.resultColumns(), s.paramCells(c.params)
	for _, e := range c.trials {
		row := append(s.trialCells(c, e), params...)
		for _, column := range columns {
			row = append(row, e.Result[column.Name])
		}
		emit(append(row, s.reused(e)))
	}
	return nil
}

func epochColumns(s *scope) []table.Column {
	return slices.Concat(trialKey, table.Columns(table.Int, "epoch"), table.Columns(table.Bool, "frozen"),
		study.WithTwins(s.study.Epochs, s.spec.Split))
}

func epochRows(s *scope, c *configuration, emit sink) error {
	columns := study.WithTwins(s.study.Epochs, s.spec.Split)
	for _, e := range c.trials {
		lists := make([][]float64, len(columns))
		for j, column := range columns {
			lists[j] = e.Result.Floats("epochs." + column.Name)
		}
		frozen, _ := e.Result.Number("frozen_epochs")
		row := s.trialCells(c, e)
		for i := range lists[0] {
			row = append(row[:len(trialKey)], int64(i+1), i < int(frozen))
			for _, list := range lists {
				row = append(row, list[i])
			}
			emit(row)
		}
	}
	return nil
}

func predictionColumns(*scope) []table.Column {
	return slices.Concat(trialKey, table.Columns(table.Int, "row", "label", "predicted"),
		table.Columns(table.Text, "label_name", "predicted_name"), table.Columns(table.Floats, "probabilities"))
}

func predictionRows(s *scope, c *configuration, emit sink) error {
	names := make([]any, len(s.info.ClassNames))
	for i, name := range s.info.ClassNames {
		names[i] = name
	}
	wide := make([]float64, len(names))
	for _, e := range c.trials {
		labels, predicted := e.Result.Ints("predictions.label"), e.Result.Ints("predictions.predicted")
		probabilities := artifacts.Field[[]float32](artifacts.Bundle(e.Result), "predictions.probabilities")
		row := s.trialCells(c, e)
		for i, place := range e.Result.Ints("predictions.row") {
			for class := range wide {
				wide[class] = float64(probabilities[i*len(wide)+class])
			}
			row = append(row[:len(trialKey)], int64(s.info.SourceRow(int(place))), int64(labels[i]), int64(predicted[i]),
				names[labels[i]], names[predicted[i]], wide)
			emit(row)
		}
	}
	return nil
}
