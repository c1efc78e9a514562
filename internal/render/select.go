package render

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/table"
)

// InMemory returns the rows that fill appends, as an Arrow IPC file.
func InMemory(columns []table.Column, fill func(add func(table.Row)) error) (*io.SectionReader, error) {
	var file bytes.Buffer
	w := artifacts.NewTableWriter(&file, columns)
	err := errors.Join(fill(w.Append), w.Close())
	return io.NewSectionReader(bytes.NewReader(file.Bytes()), 0, int64(file.Len())), err
}

// Select returns a table with just the named columns, in that order.
func Select(r *artifacts.TableReader, names []string) (*io.SectionReader, error) {
	places := make([]int, len(names))
	columns := make([]table.Column, len(names))
	for i, name := range names {
		places[i] = table.Index(r.Columns, name)
		if places[i] < 0 {
			return nil, fmt.Errorf("the table has no column %q", name)
		}
		columns[i] = r.Columns[places[i]]
	}
	selected := make(table.Row, len(names))
	return InMemory(columns, func(add func(table.Row)) error {
		return r.Rows(func(row table.Row) error {
			for i, place := range places {
				selected[i] = row[place]
			}
			add(selected)
			return nil
		})
	})
}
