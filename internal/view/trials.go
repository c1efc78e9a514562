package view

import (
	"slices"

	"github.com/pcsweep/pcsweep/internal/table"
	"github.com/pcsweep/pcsweep/internal/trial"
)

// Trials has a row for each finished trial.
var Trials = Table{Name: "trials", Columns: trialColumns, NewBuilder: EachConfig(trialRows), Live: true}

var (
	statusColumns = []table.Column{
		table.Text.Column("status", "`ok`, `diverged`, `failed`, or `stopped` by a search. Diverged and failed trials have no scores. A program's trial may also be `running`"),
		table.Text.Column("error", "Why the trial diverged or failed"),
		table.Int.Column("stopped_at", "The epoch at which a search stopped the trial"),
	}
	reusedColumn    = table.Bool.Column("reused", "Whether the result was computed by another run, or for an earlier data set with the same content")
	allStampColumns = []table.Column{
		table.Text.Column("started_at", "When the attempt that gave the result began, as RFC 3339 in UTC. Null in trials that the first release stored"),
		table.Text.Column("finished_at", "When that attempt ended"),
		table.Text.Column("worker", "The worker that ran that attempt"),
	}
)

func resultColumns(s *Scope) []table.Column {
	return slices.Concat(statusColumns, s.Layout.Trials)
}

func trialColumns(s *Scope) []table.Column {
	return slices.Concat(s.ResultColumns(resultColumns(s)), []table.Column{reusedColumn}, stampColumns(s))
}

// stampColumns say when and where a trial ran. A parameter or metric with one of the names keeps it.
func stampColumns(s *Scope) []table.Column {
	others := slices.Concat(s.ParamColumns(), s.Layout.Trials)
	isTaken := func(c table.Column) bool { return table.Index(others, c.Name) >= 0 }
	return slices.DeleteFunc(slices.Clone(allStampColumns), isTaken)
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
	cellsOf := s.ResultCells(c, resultColumns(s))
	stamps := stampColumns(s)
	for _, t := range c.Trials {
		row := append(cellsOf(t), t.Reused)
		for _, column := range stamps {
			row = append(row, stampCell(t.Result, column.Name))
		}
		emit(row)
	}
}

// ResultColumns puts TrialColumns and the parameters before some columns of a trial's result.
func (s *Scope) ResultColumns(columns []table.Column) []table.Column {
	return slices.Concat(TrialColumns, paramColumns(s.paramsBeside(columns)), columns)
}

// ResultCells returns what fills ResultColumns for each of a configuration's trials. Each call overwrites the row of the last.
func (s *Scope) ResultCells(c *Config, columns []table.Column) func(Trial) table.Row {
	params := paramCells(s.paramsBeside(columns), c.Params)
	const spare = 4 // for cells that the caller appends
	row := make(table.Row, 0, len(TrialColumns)+len(params)+len(columns)+spare)
	return func(t Trial) table.Row {
		row = append(row[:0], s.TrialCells(c.Summary, t.Trial)...)
		row = append(row, params...)
		for _, column := range columns {
			row = append(row, cellOf(t.Result, column))
		}
		return row
	}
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
