package analysis

import (
	"slices"

	"github.com/pcsweep/pcsweep/internal/table"
)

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
