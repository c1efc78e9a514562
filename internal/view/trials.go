package view

import (
	"slices"

	"github.com/pcsweep/pcsweep/internal/table"
	"github.com/pcsweep/pcsweep/internal/trial"
)

// Trials has a row for each finished trial.
var Trials = Table{Name: "trials", Columns: trialColumns, NewBuilder: EachConfig(trialRows), Live: true}

func resultColumns(s *Scope) []table.Column {
	return slices.Concat(table.Columns(table.Text, "status", "error"), table.Columns(table.Int, "stopped_at"), s.Layout.Trials)
}

func trialColumns(s *Scope) []table.Column {
	return slices.Concat(s.ResultColumns(resultColumns(s)), table.Columns(table.Bool, "reused"), table.Columns(table.Text, stampColumns(s)...))
}

// stampColumns say when and where a trial ran. A parameter or metric with one of the names keeps it.
func stampColumns(s *Scope) []string {
	others := slices.Concat(s.ParamColumns(), s.Layout.Trials)
	return slices.DeleteFunc([]string{"started_at", "finished_at", "worker"}, func(name string) bool { return table.Index(others, name) >= 0 })
}

func stampCell(r *trial.Result, column string) any {
	const layout = "2006-01-02T15:04:05.000Z"
	switch {
	case r.Started.IsZero(), column == "finished_at" && r.Finished.IsZero():
		return nil
	case column == "started_at":
		return r.Started.UTC().Format(layout)
	case column == "finished_at":
		return r.Finished.UTC().Format(layout)
	}
	return r.Worker
}

func trialRows(s *Scope, c *Config, emit Sink) {
	columns := resultColumns(s)
	stamps := stampColumns(s)
	for _, t := range c.Trials {
		row := append(s.ResultCells(c, t, columns), t.Reused)
		for _, column := range stamps {
			row = append(row, stampCell(t.Result, column))
		}
		emit(row)
	}
}

// ResultColumns puts TrialColumns and the parameters before some columns of a trial's result.
func (s *Scope) ResultColumns(columns []table.Column) []table.Column {
	return slices.Concat(TrialColumns, paramColumns(s.paramsBeside(columns)), columns)
}

// ResultCells fills ResultColumns.
func (s *Scope) ResultCells(c *Config, t Trial, columns []table.Column) table.Row {
	row := append(s.TrialCells(c.Summary, t.Trial), paramCells(s.paramsBeside(columns), c.Params)...)
	for _, column := range columns {
		row = append(row, cellOf(t.Result, column))
	}
	return row
}

func cellOf(r *trial.Result, column table.Column) any {
	if text, has := r.Texts[column.Name]; has && column.Type == table.Text {
		return text
	}
	return resultCell(r, column.Name)
}

func resultCell(r *trial.Result, column string) any {
	switch {
	case column == "status":
		return string(r.Status)
	case column == "error" && r.Error != "":
		return r.Error
	case column == "note" && r.Note != "":
		return r.Note
	case column == "stopped_at" && r.StoppedAt > 0:
		return int64(r.StoppedAt)
	}
	return r.Values[column]
}
