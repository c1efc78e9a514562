// Package format reads data files into frames: rectangles of cells that are
// numbers, text or missing. It decides nothing about labels or features.
package format

import (
	"fmt"

	"github.com/pcsweep/pcsweep/internal/phrase"
)

// Limits on what is read. Beyond them a file is refused, before the memory is taken.
const (
	MaxColumns   = 1 << 22
	MaxCells     = 1 << 30
	maxLineBytes = 256 << 20
	maxCellBytes = 1 << 20
)

// Frame is a file's table.
type Frame struct {
	File, Format string
	Width        int
	Names        []string // nil if the file gives none
	// A cell is a number, Missing, or a NaN that stands for an entry of Texts.
	// One float a cell keeps a frame as small as the matrix that it becomes.
	Rows  [][]float64
	Lines []int // the line on which each row starts, in a format that has lines
	Texts *Texts
	// Label is the column that the format itself sets apart as the label, or -1.
	Label     int
	LabelName string
	// KeyName is that of a column which is known only to name the rows, or "".
	KeyName string
	// Transposed says that the rows are the file's columns.
	Transposed bool
	// Unlabelled says that no column can be the label.
	Unlabelled bool
	// TestFrom is the first row of a test part that the file brings, or 0.
	TestFrom int
	// Sparse says that columns past Width are zero rather than absent.
	Sparse bool
	// IndexZero says that a sparse frame uses its column for index 0.
	IndexZero bool
	// Unterminated says that the last line has no ending, and so may be cut short.
	Unterminated bool
	// Image is the shape of a row that holds pixels.
	Image []int
	Notes []string

	memory int64
	spare  []float64
	// sourceColumns has the place in a transposed file of each row.
	sourceColumns []int
}

// Where names a row's place in the file.
func (f *Frame) Where(row int) string {
	if f.Lines == nil {
		return fmt.Sprintf("%s: row %d", f.File, row+1)
	}
	return f.line(f.Lines[row])
}

// WhereCell names the place in the file of a row's cell in the named column.
func (f *Frame) WhereCell(row int, column string) string {
	if f.Transposed {
		return fmt.Sprintf("%s: column %d, row %q", f.File, f.sourceColumns[row]+1, column)
	}
	return fmt.Sprintf("%s, column %q", f.Where(row), column)
}

func (f *Frame) line(n int) string { return fmt.Sprintf("%s: line %d", f.File, n) }

func (f *Frame) notef(format string, args ...any) {
	f.Notes = append(f.Notes, fmt.Sprintf(format, args...))
}

// checkSize refuses a shape beyond the limits. Floats cannot overflow on a lying header.
func (f *Frame) checkSize(rows, columns float64) error {
	switch {
	case columns > MaxColumns:
		return Errorf("%s: %.0f columns are more than the limit of %d", f.File, columns, MaxColumns)
	case rows*max(columns, 8) > MaxCells: // a row costs memory of its own
		return Errorf("%s: %.0f rows of %.0f columns are more than the limit of %d cells", f.File, rows, columns, MaxCells)
	case f.memory > 0 && 8*rows*columns > float64(f.memory):
		return Errorf("%s: %.0f rows of %.0f columns already take more than the memory budget of %d MiB; see --memory", f.File, rows, columns, f.memory>>20)
	}
	return nil
}

// addRow appends a row of zeros, with room for AddLabels. Rows are cut from
// blocks, so that a growing frame is never copied.
func (f *Frame) addRow() ([]float64, error) {
	room := f.Width + 1
	if len(f.spare) < room {
		if err := f.checkSize(float64(len(f.Rows)+1), float64(f.Width)); err != nil {
			return nil, err
		}
		const blockCells = 1 << 19
		f.spare = make([]float64, room*max(1, min(len(f.Rows), blockCells/room)))
	}
	row := f.spare[:f.Width:room]
	f.spare = f.spare[room:]
	f.Rows = append(f.Rows, row)
	return row, nil
}

// AddLabels appends the one column of another frame as this one's label.
func (f *Frame) AddLabels(labels *Frame) error {
	column := labels.Width - 1
	if indexed := labels.Width == 2 && labels.Names != nil && labels.Names[0] == ""; labels.Width != 1 && !indexed {
		return Errorf("%s should hold one column of labels, and has %d; if one of them names the rows, give it as `label_key`", labels.File, labels.Width)
	}
	if len(labels.Rows) != len(f.Rows) {
		return Errorf("%s has %s for the %s of %s", labels.File, phrase.Count(len(labels.Rows), "label"), phrase.Count(len(f.Rows), "row"), f.File)
	}
	cells := make([]float64, len(labels.Rows))
	for i, row := range labels.Rows {
		cells[i] = row[column]
	}
	f.AddColumn("", cells)
	f.Label = f.Width - 1
	f.Unlabelled = false
	return nil
}

// AddColumn appends a cell to each row.
func (f *Frame) AddColumn(name string, cells []float64) {
	for i, row := range f.Rows {
		f.Rows[i] = append(row, cells[i])
	}
	if f.Names == nil && name != "" {
		f.Names = make([]string, f.Width)
		f.Names[0] = "column_1" // or it would pass for an index
	}
	if f.Names != nil {
		f.Names = append(f.Names, name)
	}
	f.Width++
}
