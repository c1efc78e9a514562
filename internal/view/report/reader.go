package report

import (
	"context"

	"github.com/pcsweep/pcsweep/internal/table"
	"github.com/pcsweep/pcsweep/internal/trial"
	"github.com/pcsweep/pcsweep/internal/view"
)

// Reader passes a table's rows to a report, each with its configuration. A row
// is reused, and its texts point into a large buffer: clone any that is kept.
type Reader struct {
	Sections []*Section
	source   *view.Source
	tables   view.Scanner
	configs  map[string]*Config // by id
}

// Source is the run, for what no table holds.
func (r *Reader) Source() *view.Source { return r.source }

// Leaders returns those of all sections.
func (r *Reader) Leaders() (leaders Configs) {
	for _, s := range r.Sections {
		leaders = append(leaders, s.Leaders...)
	}
	return leaders
}

// Columns returns a table's columns.
func (r *Reader) Columns(ctx context.Context, name string) ([]table.Column, error) {
	return r.tables.Columns(ctx, name)
}

// Each visits every row of a table.
func (r *Reader) Each(ctx context.Context, name string, visit func(*Config, table.Record)) error {
	return r.tables.Scan(ctx, name, nil, r.withConfig(visit))
}

// EachOf visits the rows of some configurations, and skips the others quickly.
func (r *Reader) EachOf(ctx context.Context, name string, configs Configs, visit func(*Config, table.Record)) error {
	ids := map[string]bool{}
	for _, c := range configs {
		ids[c.ID] = true
	}
	return r.tables.Scan(ctx, name, ids, r.withConfig(visit))
}

func (r *Reader) withConfig(visit func(*Config, table.Record)) func(table.Record) {
	return func(row table.Record) {
		if c := r.configs[row.Text("config_id")]; c != nil {
			visit(c, row)
		}
	}
}

func (r *Reader) section(dataset string) *Section {
	for _, s := range r.Sections {
		if s.Info.Name == dataset {
			return s
		}
	}
	return nil
}

// IsOK reports whether a row of the trials table is of a trial that is ok.
func IsOK(row table.Record) bool { return row.Text("status") == string(trial.OK) }
