package view

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pcsweep/pcsweep/internal/parallel"
	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/table"
)

// Monitor holds a run's tables in memory, for a reader who asks again and again. A finished run's
// are the stored ones. An unfinished run's are made by the same builders, from what has changed.
// A Long table is made only for the configurations that are asked about.
//
// It is not safe for concurrent use.
type Monitor struct {
	Source    *Source
	Collected protocol.Collected
	// Version changes whenever the tables do.
	Version string
	// Behind counts the configurations of an unfinished run whose latest trials are so far only in the ranking.
	// Each Refresh reads some of those.
	Behind int

	frames map[string]*Frame
	// datasets has nil for one whose journal has not been read.
	datasets []*monitored
	// stored is set if the frames are fetched as they are needed, and progress if they are made here.
	stored   bool
	progress *progress
	// A huge run has interim while it is going, and then the file of its trials.
	interim *interimRun
	trials  *Tables
	// checksums has those of a huge grid's ids in order, by data set. They never change.
	checksums map[string][]uint32
}

// Frame is a table in memory. It never changes.
type Frame struct {
	Columns []table.Column
	Rows    []table.Row
}

// NewMonitor returns a monitor that is empty until Refresh is called.
func NewMonitor(source *Source) *Monitor {
	return &Monitor{Source: source, checksums: map[string][]uint32{}}
}

// Refresh brings the monitor up to date. It takes one request for a finished run.
func (m *Monitor) Refresh(ctx context.Context) error {
	stored, err := readManifest(ctx, m.Source.Repo, m.Source.Run)
	switch {
	case err != nil:
		return err
	case stored == nil:
		return m.follow(ctx)
	}
	version := sweep.Digest(fmt.Sprint(stored.SHA256)) // `explain` replaces some
	if version != m.Version {
		m.reset()
		m.stored = true
		m.Version = version
		m.Collected = stored.Collected
	}
	return nil
}

// reset forgets all that has been read.
func (m *Monitor) reset() {
	if m.trials != nil {
		m.trials.Close()
	}
	s := m.Source
	*m = Monitor{
		Source:    &Source{Repo: s.Repo, Run: s.Run, Study: s.Study, Tables: s.Tables},
		frames:    map[string]*Frame{},
		checksums: m.checksums,
		datasets:  make([]*monitored, len(s.Run.Spec.Datasets)),
	}
}

// Fetch gets some tables at once, where Frame would get them one after another.
func (m *Monitor) Fetch(ctx context.Context, names ...string) error {
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		t, _ := m.Source.Tables.Find(name)
		return t.Long || m.streamsTrials(name) || m.frames[name] != nil
	})
	if len(names) == 0 || !m.stored {
		return nil
	}
	tables, err := Open(ctx, m.Source, names...)
	if err != nil {
		return err
	}
	defer tables.Close()
	frames, err := parallel.Map(names, tables.frame)
	if err != nil {
		return err
	}
	for i, name := range names {
		m.frames[name] = frames[i]
	}
	return nil
}

func (t *Tables) frame(name string) (*Frame, error) {
	reader, err := t.Reader(name)
	if err != nil {
		return nil, err
	}
	f := &Frame{Columns: reader.Columns}
	return f, reader.Rows(func(row table.Row) error {
		f.Rows = append(f.Rows, slices.Clone(row))
		return nil
	})
}

// Frame returns a table that is not Long.
func (m *Monitor) Frame(ctx context.Context, name string) (*Frame, error) {
	if err := m.Fetch(ctx, name); err != nil {
		return nil, err
	}
	if m.frames[name] == nil && name == Trials.Name && m.progress != nil {
		m.frames[name] = m.trialsFrame()
	}
	if m.frames[name] == nil {
		return nil, fmt.Errorf("the table %q is not held in memory", name)
	}
	return m.frames[name], nil
}

// Each visits the rows.
func (f *Frame) Each(visit func(table.Record)) {
	record := table.NewRecord(f.Columns)
	for _, row := range f.Rows {
		record.Row = row
		visit(record)
	}
}

// Means names the columns that a summary has the means of.
func (f *Frame) Means() (names []string) {
	for _, column := range f.Columns {
		if name, found := strings.CutSuffix(column.Name, "_ci_low"); found && table.Index(f.Columns, name+"_mean") >= 0 {
			names = append(names, name)
		}
	}
	return names
}

// Columns is Scanner's.
func (m *Monitor) Columns(ctx context.Context, name string) ([]table.Column, error) {
	if t, _ := m.Source.Tables.Find(name); t.Long {
		layout, err := m.Layout(ctx)
		return t.Columns(&Scope{Spec: m.Source.Run.Spec, Layout: layout}), err
	}
	if m.streamsTrials(name) {
		trials, err := m.trialScanner(ctx)
		if err != nil {
			return nil, err
		}
		return trials.Columns(ctx, name)
	}
	f, err := m.Frame(ctx, name)
	if err != nil {
		return nil, err
	}
	return f.Columns, nil
}

// Layout is that of the tables that are made here.
func (m *Monitor) Layout(ctx context.Context) (Layout, error) {
	if m.progress != nil {
		return m.progress.layout, nil
	}
	if m.interim != nil {
		return m.interim.layout, nil
	}
	// The stored summary tells what the trials reported, without a reading of them all.
	summary, err := m.Frame(ctx, Summaries.Name)
	if err != nil {
		return Layout{}, err
	}
	return layoutWith(m.Source, Reported{Metrics: summary.Means(), FractionalEpochs: true}), nil
}

// Scan is Scanner's.
func (m *Monitor) Scan(ctx context.Context, name string, ids map[string]bool, visit func(table.Record)) error {
	if t, _ := m.Source.Tables.Find(name); t.Long {
		return m.scanLong(ctx, t, ids, visit)
	}
	if m.streamsTrials(name) {
		trials, err := m.trialScanner(ctx)
		if err != nil {
			return err
		}
		return trials.Scan(ctx, name, ids, visit)
	}
	f, err := m.Frame(ctx, name)
	if err != nil {
		return err
	}
	key := table.Index(f.Columns, "config_id")
	f.Each(func(row table.Record) {
		if ids == nil || key < 0 || ids[row.Row[key].(string)] {
			visit(row)
		}
	})
	return ctx.Err()
}

func (m *Monitor) scanLong(ctx context.Context, t Table, ids map[string]bool, visit func(table.Record)) error {
	columns, err := m.Columns(ctx, t.Name)
	if err != nil {
		return err
	}
	record := table.NewRecord(columns)
	builder := t.NewBuilder()
	return m.Configs(ctx, ids, func(s *Scope, c *Config) {
		builder.Add(s, c, func(row table.Row) {
			record.Row = asStored(row)
			visit(record)
		})
	})
}
