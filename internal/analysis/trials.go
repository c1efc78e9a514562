package analysis

import (
	"slices"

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
