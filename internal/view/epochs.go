package view

import (
	"slices"

	"github.com/pcsweep/pcsweep/internal/table"
)

// Epochs has a row for each epoch of each trial.
var Epochs = Table{Name: "epochs", Columns: epochColumns, NewBuilder: EachConfig(epochRows), Live: true, Long: true}

func epochColumns(s *Scope) []table.Column {
	epoch := table.Int.Column("epoch", "The epoch, from 1. A program may number its own, and the column is real if any of those is a fraction")
	if s.Layout.FractionalEpochs {
		epoch.Type = table.Float
	}
	return slices.Concat(TrialColumns, []table.Column{epoch}, s.Layout.Epochs)
}

func epochRows(s *Scope, c *Config, emit Sink) {
	columns := s.Layout.Epochs
	for _, t := range c.Trials {
		// A Bool column is true for a number of first epochs, and any other is a list.
		lists := make([][]float64, len(columns))
		trueFor := make([]float64, len(columns))
		epochs := 0
		for j, column := range columns {
			lists[j] = t.Result.Epochs[column.Name]
			trueFor[j], _ = t.Result.Number(column.Name + "_epochs")
			epochs = max(epochs, len(lists[j]))
		}

		row := s.TrialCells(c.Summary, t.Trial)
		for i := range epochs {
			epoch := t.Result.EpochAt(i)
			if s.Layout.FractionalEpochs {
				row = append(row[:len(TrialColumns)], epoch)
			} else {
				row = append(row[:len(TrialColumns)], int64(epoch))
			}
			for j, list := range lists {
				switch {
				case columns[j].Type == table.Bool:
					row = append(row, i < int(trueFor[j]))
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
