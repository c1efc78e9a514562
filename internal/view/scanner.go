package view

import (
	"context"

	"github.com/pcsweep/pcsweep/internal/table"
)

// Scanner gives a run's tables row by row. Tables does so from files, and a Monitor from memory.
type Scanner interface {
	Columns(ctx context.Context, name string) ([]table.Column, error)
	// Scan visits the rows of the configurations with some ids, or all rows if ids is nil or the table has no config_id.
	// A row may be reused, and its texts may point into a large buffer: clone any that is kept.
	Scan(ctx context.Context, name string, ids map[string]bool, visit func(table.Record)) error
}

// Columns returns a table's columns.
func (t *Tables) Columns(_ context.Context, name string) ([]table.Column, error) {
	reader, err := t.Reader(name)
	if err != nil {
		return nil, err
	}
	return reader.Columns, nil
}

// Scan is Scanner's.
func (t *Tables) Scan(ctx context.Context, name string, ids map[string]bool, visit func(table.Record)) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	reader, err := t.Reader(name)
	if err != nil {
		return err
	}
	record := table.NewRecord(reader.Columns)
	visitRow := func(row table.Row) error {
		record.Row = row
		visit(record)
		return nil
	}
	if ids == nil || table.Index(reader.Columns, "config_id") < 0 {
		return reader.Rows(visitRow)
	}
	return reader.RowsWith("config_id", ids, visitRow)
}
