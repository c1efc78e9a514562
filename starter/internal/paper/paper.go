// Package paper lays a result table out for people: in a paper, or in a terminal.
// A mean shares a cell with its interval, and the best of each data set and problem is bold.
package paper

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/render"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/table"
)

// MostRows is how many rows are read of a longer table, since all are held in memory.
const MostRows = 20_000

// Table is a result table that is to be laid out.
type Table struct {
	// Cut is set if the table has more than MostRows.
	Cut bool

	spec    *sweep.Spec
	metrics []sweep.Metric
	columns []table.Column
	rows    []table.Record
	// groups divides the rows by data set and problem.
	groups [][]table.Record
}

var errEnough = errors.New("enough rows")

// Read reads a table of a sweep. The study's metrics say which end of each is better.
// A table that belongs to no one sweep passes an empty Spec.
func Read(r *artifacts.TableReader, spec *sweep.Spec, metrics []sweep.Metric) (*Table, error) {
	t := &Table{spec: spec, metrics: metrics, columns: r.Columns}
	record := table.NewRecord(r.Columns)
	err := r.Rows(func(row table.Row) error {
		if len(t.rows) == MostRows {
			return errEnough
		}
		record.Row = slices.Clone(row)
		t.rows = append(t.rows, record)
		return nil
	})
	t.Cut = errors.Is(err, errEnough)
	if err != nil && !t.Cut {
		return nil, err
	}
	t.group()
	return t, nil
}

// group brings together the rows that compete, in the order in which each group first appears.
func (t *Table) group() {
	places := map[string]int{}
	for _, row := range t.rows {
		key := fmt.Sprintf("%q", row.Text("dataset"))
		for _, axis := range t.spec.Axes {
			if axis.Problem {
				key += fmt.Sprintf(" %v", row.Cell(axis.Column()))
			}
		}
		if _, seen := places[key]; !seen {
			places[key] = len(t.groups)
			t.groups = append(t.groups, nil)
		}
		t.groups[places[key]] = append(t.groups[places[key]], row)
	}
	t.rows = slices.Concat(t.groups...)
}

func (t *Table) has(column string) bool { return table.Index(t.columns, column) >= 0 }

// Sheet lays out the named columns, which must exist.
func (t *Table) Sheet(names []string) render.Sheet {
	sheet := t.emptySheet()
	for _, f := range fold(names) {
		sheet.Columns = append(sheet.Columns, t.column(f))
	}
	return sheet
}

func (t *Table) emptySheet() render.Sheet {
	sheet := render.Sheet{Groups: map[int]bool{}}
	if len(t.groups) == len(t.rows) { // a rule under every row would only be clutter
		return sheet
	}
	start := 0
	for _, group := range t.groups[:len(t.groups)-1] {
		start += len(group)
		sheet.Groups[start] = true
	}
	return sheet
}

func (t *Table) column(f field) render.SheetColumn {
	kind := t.columns[table.Index(t.columns, f.value)].Type
	column := render.SheetColumn{Heading: f.heading, Numeric: kind == table.Int || kind == table.Float}
	if kind == table.Float && !t.isParam(f.value) {
		column.Cells = t.measurements(f)
		return column
	}
	for _, row := range t.rows {
		column.Cells = append(column.Cells, render.Cell{Text: plainText(f.value, row.Cell(f.value))})
	}
	return column
}

func (t *Table) isParam(column string) bool {
	return slices.ContainsFunc(t.spec.Axes, func(axis sweep.Axis) bool { return axis.Column() == column })
}

// shortID is long enough to name one trial among millions.
const shortID = 12

func plainText(column string, cell any) string {
	switch v := cell.(type) {
	case nil:
		return ""
	case float64:
		return fmt.Sprintf("%.4g", v)
	case []float64:
		return fmt.Sprintf("%.3g", v)
	case string:
		if column == "trial_id" {
			return v[:min(len(v), shortID)]
		}
		return cmp.Or(strings.TrimSpace(v), " ")
	}
	return fmt.Sprint(cell)
}
