package format

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/arrio"
	"github.com/apache/arrow/go/v17/arrow/ipc"
	"github.com/apache/arrow/go/v17/arrow/memory"
	"github.com/apache/arrow/go/v17/parquet"
	"github.com/apache/arrow/go/v17/parquet/file"
	"github.com/apache/arrow/go/v17/parquet/pqarrow"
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
		var batches arrio.Reader
		if limit := ipc.WithAllocator(boundedMemory{memory.NewGoAllocator(), *in.packed}); isFile {
			batches, err = ipc.NewFileReader(whole, limit)
		} else {
			batches, err = ipc.NewReader(whole, limit)
		}
		if err != nil {
			return err
		}
		return readBatches(f, batches, o)
	})
}

func readParquet(in *input, f *Frame, o Options) error {
	f.Format = "Parquet"
	return throughLibrary(f, func() error {
		whole, err := in.whole()
		if err != nil {
			return err
		}
		limit := boundedMemory{memory.NewGoAllocator(), *in.packed}
		source, err := file.NewParquetReader(whole, file.WithReadProps(parquet.NewReaderProperties(limit)))
		if err != nil {
			return err
		}
		// The stored Arrow schema would add nothing, and the library cannot apply some that pandas writes.
		source.MetaData().FileMetaData.KeyValueMetadata = nil
		columns := source.MetaData().Schema.NumColumns()
		if err := f.checkSize(float64(source.NumRows()), float64(columns)); err != nil {
			return err
		}
		const batchCells = 1 << 22
		r, err := pqarrow.NewFileReader(source, pqarrow.ArrowReadProperties{BatchSize: int64(max(1, min(1<<14, batchCells/max(columns, 1))))}, limit)
		if err != nil {
			return err
		}
		batches, err := r.GetRecordReader(context.Background(), nil, nil)
		if err != nil {
			return err
		}
		// The library takes some damage for the end of the file.
		if err = readBatches(f, batches, o); err == nil && int64(len(f.Rows)) != source.NumRows() {
			return Errorf("%s: the file is damaged, and %d of its rows cannot be read", f.Where(len(f.Rows)), source.NumRows()-int64(len(f.Rows)))
		}
		return err
	})
}

func readBatches(f *Frame, batches arrio.Reader, o Options) error {
	cells := newCellParser(o.Texts, cmp.Or(DecimalMarks[o.Decimal], '.'))
	for {
		batch, err := batches.Read()
		if errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
			return nil
		} else if err != nil {
			return err
		}
		if f.Names == nil {
			for _, field := range batch.Schema().Fields() {
				f.Names = append(f.Names, tidy([]byte(field.Name)))
			}
			f.Width = len(f.Names)
		}
		first := len(f.Rows)
		if err := f.checkSize(float64(first)+float64(batch.NumRows()), float64(f.Width)); err != nil {
			return err
		}
		columns, group := make([]func(int) float64, f.Width), o.groupColumn(f)
		for j, column := range batch.Columns() {
			columns[j] = cellsOf(column, cells, j == group)
		}
		for i := range int(batch.NumRows()) {
			row, err := f.addRow()
			if err != nil {
				return err
			}
			for j, cell := range columns {
				row[j] = cell(i)
			}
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
