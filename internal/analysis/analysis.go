// Package analysis makes a run's result tables from its trials' results. It
// streams through the trials, so it works at any size and in mid-sweep.
package analysis

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/pcsweep/pcsweep/internal/dataset"
	"github.com/pcsweep/pcsweep/internal/ledger"
	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/study"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/table"
)

// builder makes one table. Its rows come with each configuration, or else once
// all of a data set's configurations are known.
type builder struct {
	columns    func(*scope) []table.Column
	eachConfig func(*scope, *configuration, sink)
	eachData   func(*scope, []*digest, sink)
	// explains is set if the rows come from explanations.
	explains bool
}

// sink takes a row, which may be reused afterwards.
type sink func(table.Row)

var builders = map[string]builder{
	"trials":      {columns: trialColumns, eachConfig: trialRows},
	"epochs":      {columns: epochColumns, eachConfig: epochRows},
	"predictions": {columns: predictionColumns, eachConfig: predictionRows},
	"summary":     {columns: summaryColumns, eachData: summaryRows},

	"bias_variance": {columns: biasVarianceColumns, eachConfig: biasVarianceRows},
	"comparisons":   {columns: comparisonColumns, eachData: comparisonRows},
	"running_time":  {columns: timeColumns, eachData: timeRows},
	"conditioning":  {columns: conditioningColumns, eachConfig: conditioningRows},

	"attributions":        {columns: attributionColumns, eachConfig: attributionRows, explains: true},
	"local_attributions":  {columns: localColumns, eachConfig: localRows, explains: true},
	"explanation_quality": {columns: qualityColumns, eachData: qualityRows, explains: true},
}

// scope is the run, and the data set that is being read.
type scope struct {
	run   *ledger.Run
	spec  *sweep.Spec
	study *study.Study
	info  *dataset.Info
	// twin is set when an earlier data set with the same content had the configuration's
	// trials. Each configuration so far has its first trial in seen.
	twin bool
	seen map[string]bool
	// requests is nil unless a table of explanations is being made.
	requests *ledger.Requests
	// visit, if set, is shown each configuration's finished trials.
	visit func([]ledger.Entry)
}

// configuration holds the finished trials of one configuration.
type configuration struct {
	id     string
	params sweep.Config
	trials []ledger.Entry
	places []int // of each trial's seed among the sweep's
	// explained has an entry for each trial and explainer.
	explained []explained
}

// configColumns start every table with a row per configuration.
func (s *scope) configColumns() []table.Column {
	return append(table.Columns(table.Text, "config_id", "dataset"), s.paramColumns()...)
}

func (s *scope) configCells(id string, params sweep.Config) table.Row {
	return append(table.Row{id, s.info.Name}, s.paramCells(params)...)
}

func (s *scope) paramColumns() (columns []table.Column) {
	for _, axis := range s.spec.Axes {
		columns = append(columns, table.Column{Name: axis.Name, Type: axis.Type})
	}
	return columns
}

func (s *scope) paramCells(params sweep.Config) (cells table.Row) {
	for _, axis := range s.spec.Axes {
		cells = append(cells, axis.Cell(params))
	}
	return cells
}

// trialKey starts every table with rows for each trial.
var trialKey = append(table.Columns(table.Text, "trial_id", "config_id", "dataset"), table.Column{Name: "seed", Type: table.Int})

func (s *scope) trialCells(c *configuration, e ledger.Entry) table.Row {
	return table.Row{e.ID, c.id, s.info.Name, e.Seed}
}

// Count counts a run's finished trials, from the store alone.
func Count(ctx context.Context, l *ledger.Ledger, run *ledger.Run, s *study.Study) (protocol.Counts, error) {
	collected, err := build(ctx, l, &scope{run: run, spec: run.Spec, study: s}, nil)
	return collected.Trials, err
}

// build sends the rows of some tables to their sinks.
func build(ctx context.Context, l *ledger.Ledger, s *scope, sinks map[string]sink) (protocol.Collected, error) {
	collected := protocol.Collected{Trials: protocol.Counts{Total: s.spec.Trials()}}
	results, err := l.Results(ctx, s.run, false)
	if err == nil && slices.ContainsFunc(slices.Collect(maps.Keys(sinks)), IsExplanation) {
		s.requests, err = l.Requests(ctx, s.run, s.study)
	}
	s.seen = map[string]bool{}
	for i := 0; i < len(s.spec.Datasets) && err == nil; i++ {
		before := collected.Trials.Finished()
		if s.info, err = l.Info(ctx, s.run, i); s.info != nil {
			s.spec = s.run.Spec.On(s.info.Data.Variant)
			err = s.buildDataset(ctx, results, sinks, &collected)
		}
		if collected.Trials.Finished()-before < s.run.Spec.TrialsOn(s.spec.Datasets[i].Variant()) {
			collected.Incomplete = append(collected.Incomplete, i)
		}
	}
	return collected, err
}

func (s *scope) buildDataset(ctx context.Context, results *ledger.Results, sinks map[string]sink, collected *protocol.Collected) error {
	var digests []*digest
	err := results.Walk(ctx, s.info.Data, func(entries []ledger.Entry) error {
		c := &configuration{id: s.spec.ConfigID(s.info.Name, entries[0].Params), params: entries[0].Params}
		s.twin, s.seen[entries[0].ID] = s.seen[entries[0].ID], true
		for place, e := range entries {
			if e.Result != nil {
				c.trials, c.places = append(c.trials, e), append(c.places, place)
				s.count(e, collected)
			}
		}
		if s.visit != nil {
			s.visit(c.trials)
		}
		if len(c.trials) == 0 || len(sinks) == 0 {
			return nil
		}
		if err := s.readExplanations(ctx, c, collected); err != nil {
			return err
		}
		digests = append(digests, s.digest(c))
		for name, emit := range sinks {
			if rows := builders[name].eachConfig; rows != nil {
				rows(s, c, emit)
			}
		}
		return nil
	})
	s.rank(digests)
	for name, emit := range sinks {
		if rows := builders[name].eachData; rows != nil {
			rows(s, digests, emit)
		}
	}
	return err
}

func (s *scope) reused(e ledger.Entry) bool {
	return e.Result.Status() != ledger.Failed && (s.twin || s.run.Reused(e.Result))
}

func (s *scope) count(e ledger.Entry, collected *protocol.Collected) {
	ledger.Count(&collected.Trials, e.Result, s.reused(e))
	if note := e.Result.Text("note"); note != "" {
		collected.Notes = protocol.AddNotes(collected.Notes, s.info.Name+": "+note)
	}
	if e.Result.Status() == ledger.Failed {
		collected.Notes = protocol.AddNotes(collected.Notes, FailureNote(s.info.Name, e.Result))
	}
}

// FailureNote tells of a failed trial, alike for all that failed of one cause.
func FailureNote(dataset string, r ledger.Result) string {
	return fmt.Sprintf("%s: a trial failed: %s", dataset, r.Text("error"))
}
