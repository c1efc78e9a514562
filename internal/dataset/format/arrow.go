package format

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"slices"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/arrio"
	"github.com/apache/arrow/go/v17/arrow/ipc"
	"github.com/apache/arrow/go/v17/arrow/memory"
)

// boundedMemory refuses a buffer that the file is too small to account for. The
// panic ends in throughLibrary.
type boundedMemory struct {
	memory.Allocator
	packed int64
}

func (m boundedMemory) check(size int) int {
	if err := checkUnpacked(int64(size), m.packed); err != nil {
		panic(err)
	}
	return size
}

func (m boundedMemory) Allocate(size int) []byte { return m.Allocator.Allocate(m.check(size)) }

func (m boundedMemory) Reallocate(size int, b []byte) []byte {
	return m.Allocator.Reallocate(m.check(size), b)
}

// readArrow reads an Arrow IPC file, which is also Feather 2, or an IPC stream.
func readArrow(in *input, f *Frame, o Options) error {
	f.Format = "Arrow"
	isFile := bytes.HasPrefix(in.head(), []byte("ARROW1"))
	return throughLibrary(f, func() error {
		whole, err := in.whole()
		if err != nil {
			return err
		}
		var batches interface {
			arrio.Reader
			Schema() *arrow.Schema
		}
		limit := ipc.WithAllocator(boundedMemory{memory.NewGoAllocator(), *in.packed})
		if isFile {
			batches, err = ipc.NewFileReader(whole, limit)
		} else {
			batches, err = ipc.NewReader(whole, limit)
		}
		if err != nil {
			return err
		}
		_, err = newPlacer(f, batches.Schema(), o).place(batches, 0, 0)
		return err
	})
}

// placer copies batches of some columns into a frame.
type placer struct {
	*Frame
	cells    *cellParser
	verbatim []int
}

func newPlacer(f *Frame, schema *arrow.Schema, o Options) placer {
	for _, field := range schema.Fields() {
		f.Names = append(f.Names, tidy([]byte(field.Name)))
	}
	f.Width = len(f.Names)
	return placer{f, newCellParser(o.Texts, cmp.Or(DecimalMarks[o.Decimal], '.')), o.verbatimColumns(f)}
}

// place starts at a row and a column, adds rows as it needs them, and returns the row after its last.
func (p placer) place(batches arrio.Reader, row, column int) (int, error) {
	for {
		batch, err := batches.Read()
		if errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
			return row, nil
		} else if err != nil {
			return row, err
		}
		if err := p.checkSize(float64(row)+float64(batch.NumRows()), float64(p.Width)); err != nil {
			return row, err
		}
		columns := make([]func(int) float64, batch.NumCols())
		for j, values := range batch.Columns() {
			columns[j] = cellsOf(values, p.cells, slices.Contains(p.verbatim, column+j))
		}
		for i := range int(batch.NumRows()) {
			if row == len(p.Rows) {
				if _, err := p.addRow(); err != nil {
					return row, err
				}
			}
			for j, cell := range columns {
				p.Rows[row][column+j] = cell(i)
			}
			row++
		}
	}
}

// cellsOf reads numbers as they are, and all else as its text in a CSV file would be read.
func cellsOf(column arrow.Array, cells *cellParser, verbatim bool) func(i int) float64 {
	parse := cells.parse
	if id := column.DataType().ID(); !arrow.IsBaseBinary(id) && id != arrow.STRING_VIEW {
		parse = newCellParser(cells.texts, '.').parse
	}
	cell := func(i int) float64 { return parse([]byte(column.ValueStr(i))) }
	switch c := column.(type) {
	case *array.Dictionary:
		values := cellsOf(c.Dictionary(), cells, verbatim)
		cell = func(i int) float64 { return values(c.GetValueIndex(i)) }
	case *array.Float64:
		cell = func(i int) float64 { return binaryNumber(c.Value(i)) }
	case *array.Float32:
		cell = func(i int) float64 { return widen(c.Value(i)) }
	case *array.Int64:
		cell = func(i int) float64 { return float64(c.Value(i)) }
	case *array.Binary:
		cell = func(i int) float64 { return parse(bytes.Clone(c.Value(i))) }
	}
	if _, coded := column.(*array.Dictionary); verbatim && !coded {
		cell = func(i int) float64 { return cells.verbatim([]byte(column.ValueStr(i))) }
	}
	return func(i int) float64 {
		if column.IsNull(i) || column.DataType().ID() == arrow.NULL {
			return Missing
		}
		return cell(i)
	}
}
