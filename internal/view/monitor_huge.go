package view

import (
	"context"
	"fmt"

	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/table"
)

// A huge grid has too many trials for a Monitor to hold a row for each. Its table of trials is scanned like a
// Long one. While it runs, the monitor shows its interim tables, and leaves the study's own tables empty.

// MostHeldTrials is the size of the largest grid that is not huge.
const MostHeldTrials = 100_000

func isHuge(spec *sweep.Spec) bool { return spec.Search == nil && spec.Trials() > MostHeldTrials }

// Interim reports whether the tables are the interim ones.
func (m *Monitor) Interim() bool { return m.interim != nil }

// followInterim reports false if the run has no interim tables to show.
// A grid that is large but not huge shows them only at first, so that there is an answer before its journal has been read.
func (m *Monitor) followInterim(ctx context.Context) (shown bool, err error) {
	if !isHuge(m.Source.Run.Spec) && m.Version != "" {
		return false, nil
	}
	run, err := readInterim(ctx, m.Source)
	if run == nil || err != nil {
		return false, err
	}
	if run.written.IsZero() && !isHuge(m.Source.Run.Spec) { // its trials may all be stored already
		return false, nil
	}
	version := sweep.Digest("interim", fmt.Sprint(run.chunks, run.written.UnixNano()))
	if version == m.Version {
		return true, nil
	}
	frames := map[string]*Frame{}
	for _, t := range m.Source.Tables.Tables {
		if isInterim(t.Name) {
			frames[t.Name], err = run.frame(m.Source, t.Name)
		} else if !t.Long && t.Name != Trials.Name {
			frames[t.Name] = emptyFrame(m.Source, t, run.layout)
		}
		if err != nil {
			return false, err
		}
	}
	m.reset()
	m.interim = run
	m.frames = frames
	m.Version = version
	m.Collected = run.collected
	m.Source.chunks = run.chunks
	return true, nil
}

// streamsTrials reports whether the table is one that the monitor would hold for a smaller run.
func (m *Monitor) streamsTrials(name string) bool {
	return name == Trials.Name && (m.interim != nil || m.stored && isHuge(m.Source.Run.Spec))
}

// trialScanner returns what gives a huge run's table of trials.
func (m *Monitor) trialScanner(ctx context.Context) (Scanner, error) {
	if m.interim != nil {
		return journalTrials{m}, nil
	}
	if m.trials == nil {
		tables, err := Open(ctx, m.Source, Trials.Name)
		if err != nil {
			return nil, err
		}
		m.trials = tables
	}
	return m.trials, nil
}

// journalTrials is the table of trials with only what the journal knows: each one's status and score.
type journalTrials struct{ m *Monitor }

func (j journalTrials) Columns(context.Context, string) ([]table.Column, error) {
	return Trials.Columns(&Scope{Spec: j.m.Source.Run.Spec, Layout: j.m.interim.layout}), nil
}

func (j journalTrials) Scan(ctx context.Context, name string, ids map[string]bool, visit func(table.Record)) error {
	columns, _ := j.Columns(ctx, name)
	record := table.NewRecord(columns)
	datasets, err := j.m.read(ctx)
	if err != nil {
		return err
	}
	for _, d := range datasets {
		scope := d.scope(j.m.interim.layout)
		for rows := range d.chosen(ids) {
			c := &Config{Summary: newSummary(scope, rows[0].Trial), Trials: trialsInJournal(scope.Spec, rows)}
			trialRows(scope, c, func(row table.Row) {
				record.Row = row
				visit(record)
			})
			if err := ctx.Err(); err != nil {
				return err
			}
		}
	}
	return nil
}
