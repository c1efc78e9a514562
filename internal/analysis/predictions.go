package analysis

import (
	"slices"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/ledger"
	"github.com/pcsweep/pcsweep/internal/table"
)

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
