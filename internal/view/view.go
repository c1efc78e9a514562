// Package view makes a run's result tables from its trials' results. It
// streams through the trials, so it works at any size and in mid-sweep.
//
// The tables that suit any study are here. A study chooses among them, and adds
// its own, in a Set.
package view

import (
	"slices"

	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/table"
)

// Set is a study's result tables.
type Set struct {
	// Tables must include Trials, Summaries and Comparisons, which every report reads.
	Tables []Table
	// Discover is set if the trials name their own metrics. Its layout replaces the declared one.
	Discover func(spec *sweep.Spec, reported Reported) Layout
}

// Reported is what a run's trials have reported. The names are sorted.
type Reported struct {
	Metrics, Texts   []string
	FractionalEpochs bool
}

// Names returns the tables' names.
func (s Set) Names() []string {
	names := make([]string, len(s.Tables))
	for i, t := range s.Tables {
		names[i] = t.Name
	}
	return names
}

// Find returns the named table, and whether there is one.
func (s Set) Find(name string) (Table, bool) {
	i := slices.Index(s.Names(), name)
	if i < 0 {
		return Table{}, false
	}
	return s.Tables[i], true
}

// Layout says which of the results' values go into which table.
type Layout struct {
	Trials, Epochs []table.Column
	// Means are the columns whose means over seeds are in the summary.
	Means []table.Column
	// FractionalEpochs makes the column `epoch` real.
	FractionalEpochs bool
}

// Table says how one result table is made.
type Table struct {
	Name string
	// Columns is called before any data set is read, so the scope has no Info.
	Columns func(*Scope) []table.Column
	// NewBuilder is called once for each data set.
	NewBuilder func() Builder
	// Overall, if set, makes rows once all data sets have been read. Such a table has no config_id.
	Overall func(*sweep.Spec, []Contest, Sink)
	// WhenEmpty says what a sweep needs for the table to have any rows, unless every sweep has.
	WhenEmpty string
	// Explains is set if the rows come from explanations, which are read only then.
	Explains bool
	// Live is set if the table also shows running trials, where the source has those.
	Live bool
	// Long is set if the table is too long to hold in memory. Each configuration's rows must then come from Add alone.
	Long bool
}

// Builder makes a table's rows for one data set.
type Builder interface {
	// Add is called for each configuration that has a finished trial. To bound
	// memory it may keep the configuration's Summary, but not its trials.
	Add(s *Scope, c *Config, emit Sink)
	// Finish gets the summaries in the same order, now with ranks and baselines, and without any that only repeats another.
	Finish(s *Scope, summaries []*Summary, emit Sink)
}

// Sink takes a row, which the caller may reuse afterwards.
type Sink func(table.Row)

// EachConfig is the builder of rows that need only one configuration.
func EachConfig(rows func(*Scope, *Config, Sink)) func() Builder {
	return func() Builder { return eachConfig(rows) }
}

type eachConfig func(*Scope, *Config, Sink)

func (rows eachConfig) Add(s *Scope, c *Config, emit Sink) { rows(s, c, emit) }
func (eachConfig) Finish(*Scope, []*Summary, Sink)         {}

// afterRanking is the builder of rows that need only the summaries.
type afterRanking func(*Scope, []*Summary, Sink)

func (afterRanking) Add(*Scope, *Config, Sink)                       {}
func (rows afterRanking) Finish(s *Scope, all []*Summary, emit Sink) { rows(s, all, emit) }
func (rows afterRanking) builder() Builder                           { return rows }
