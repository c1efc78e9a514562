package view

import (
	"math"

	"github.com/pcsweep/pcsweep/internal/dataset"
	"github.com/pcsweep/pcsweep/internal/repo"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/table"
	"github.com/pcsweep/pcsweep/internal/trial"
)

// Scope is the data set whose rows are being made. Its methods give the columns
// and cells that say what a row is about.
type Scope struct {
	// Spec is the sweep as it is on this data set.
	Spec   *sweep.Spec
	Info   *dataset.Info
	Layout Layout
}

var (
	configIDColumn = table.Text.Column("config_id", "The configuration's id, which its trials share")
	datasetColumn  = table.Text.Column("dataset", "The data set's name")
)

// ConfigColumns start every table with a row for each configuration.
func (s *Scope) ConfigColumns() []table.Column {
	return append([]table.Column{configIDColumn, datasetColumn}, s.ParamColumns()...)
}

// ConfigCells fills ConfigColumns.
func (s *Scope) ConfigCells(c *Summary) table.Row {
	return append(table.Row{c.ID, s.Info.Name}, paramCells(s.paramsBeside(nil), c.Params)...)
}

// ParamColumns has a column for each parameter.
func (s *Scope) ParamColumns() []table.Column { return paramColumns(s.paramsBeside(nil)) }

// paramsBeside returns the parameters that have a column in a table with some results.
// Where a parameter and a result have one name, the column is the result's.
func (s *Scope) paramsBeside(results []table.Column) (params []*sweep.Param) {
	for i := range s.Spec.Axes {
		axis := &s.Spec.Axes[i]
		if table.Index(results, axis.Column()) < 0 {
			params = append(params, &axis.Param)
		}
	}
	return params
}

func paramColumns(params []*sweep.Param) (columns []table.Column) {
	for _, p := range params {
		columns = append(columns, paramColumn(p))
	}
	return columns
}

func paramColumn(p *sweep.Param) table.Column {
	return p.Type.Column(p.Column(), "The parameter's value. Null where it does not apply")
}

func paramCells(params []*sweep.Param, c sweep.Config) (cells table.Row) {
	for _, p := range params {
		cells = append(cells, p.Cell(c))
	}
	return cells
}

// TrialColumns start every table with rows for each trial.
var TrialColumns = []table.Column{
	table.Text.Column("trial_id", "The trial's id, a hash of all that decides its result"),
	configIDColumn,
	datasetColumn,
	table.Int.Column("seed", "The trial's seed"),
}

// TrialCells fills TrialColumns.
func (s *Scope) TrialCells(c *Summary, t sweep.Trial) table.Row {
	return table.Row{t.ID, c.ID, s.Info.Name, t.Seed}
}

// Config is a configuration with its finished trials.
type Config struct {
	*Summary
	Trials []Trial
}

// Trial is a finished trial.
type Trial struct {
	sweep.Trial
	Result *trial.Result
	// SeedIndex is the place of its seed among the sweep's.
	SeedIndex int
	// Reused is set if this run did not compute the result for this data set.
	Reused bool
	// Answers is filled only while a table of explanations is being made.
	Answers []repo.Answer
}

// OK reports whether the trial ran to its end with a score.
func (t Trial) OK() bool { return t.Result.Is(trial.OK) }

func finished(entries []repo.Entry) (trials []Trial) {
	for i, e := range entries {
		if e.Result != nil {
			trials = append(trials, Trial{Trial: e.Trial, Result: e.Result, SeedIndex: i})
		}
	}
	return trials
}

// Values returns a column over the trials that are ok and have it.
func (c *Config) Values(column string) (values []float64) {
	for _, t := range c.Trials {
		x, has := t.Result.Number(column)
		if has && t.OK() && !math.IsNaN(x) {
			values = append(values, x)
		}
	}
	return values
}

// BySeed returns a column at each seed's index, with NaN where the trial is not ok.
func (c *Config) BySeed(column string, seeds int) []float64 {
	values := NaNs(seeds)
	for _, t := range c.Trials {
		x, has := t.Result.Number(column)
		if has && t.OK() {
			values[t.SeedIndex] = x
		}
	}
	return values
}
