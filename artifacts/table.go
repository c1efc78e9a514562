package artifacts

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/ipc"
	"github.com/apache/arrow/go/v17/arrow/memory"

	"github.com/pcsweep/pcsweep/internal/table"
)

// A batch's column of ids or short texts fits one Zstandard block. A longer one would make each table's encoder hold 16 MiB.
const batchRows = 2000

var arrowTypes = map[table.Type]arrow.DataType{
	table.Text:   arrow.BinaryTypes.String,
	table.Int:    arrow.PrimitiveTypes.Int64,
	table.Float:  arrow.PrimitiveTypes.Float64,
	table.Bool:   arrow.FixedWidthTypes.Boolean,
	table.Floats: arrow.ListOf(arrow.PrimitiveTypes.Float64),
}

// TableWriter writes a result table as an Arrow IPC file, a batch at a time.
// Its buffers are compressed with Zstandard, as the Arrow format provides.
type TableWriter struct {
	out     *counter
	file    *ipc.FileWriter
	builder *array.RecordBuilder
	rows    int
	err     error
}

// NewTableWriter starts a table with the given columns.
func NewTableWriter(w io.Writer, columns []table.Column) *TableWriter {
	fields := make([]arrow.Field, len(columns))
	for i, c := range columns {
		fields[i] = arrow.Field{Name: c.Name, Type: arrowTypes[c.Type], Nullable: true}
	}
	metadata := arrow.MetadataFrom(map[string]string{"pcsweep.format": strconv.Itoa(Format)})
	schema := arrow.NewSchema(fields, &metadata)
	t := &TableWriter{out: &counter{Writer: bufio.NewWriterSize(w, 1<<16)}, builder: array.NewRecordBuilder(memory.DefaultAllocator, schema)}
	t.file, t.err = ipc.NewFileWriter(t.out, ipc.WithSchema(schema), ipc.WithZstd())
	return t
}

// counter stands in for a seekable file: Arrow seeks only to learn its position.
type counter struct {
	*bufio.Writer
	written int64
}

func (c *counter) Write(p []byte) (int, error) {
	n, err := c.Writer.Write(p)
	c.written += int64(n)
	return n, err
}

func (c *counter) Seek(offset int64, whence int) (int64, error) {
	if offset != 0 || whence != io.SeekCurrent {
		return 0, errors.ErrUnsupported
	}
	return c.written, nil
}

// Append adds a row, which the caller may then reuse. Close reports any error.
func (t *TableWriter) Append(row table.Row) {
	if t.err != nil {
		return
	}
	for i, b := range t.builder.Fields() {
		if i >= len(row) || !appendCell(b, row[i]) {
			t.err = fmt.Errorf("the row %v does not fit the column %s", row, t.builder.Schema().Field(i).Name)
			return
		}
	}
	t.rows++
	if t.rows == batchRows {
		t.flush()
	}
}

func appendCell(builder array.Builder, value any) (fits bool) {
	if x, isFloat := value.(float64); value == nil || isFloat && (math.IsNaN(x) || math.IsInf(x, 0)) {
		builder.AppendNull()
		return true
	}
	switch b := builder.(type) {
	case *array.StringBuilder:
		return appendAs(b.Append, value)
	case *array.Int64Builder:
		return appendAs(b.Append, value)
	case *array.Float64Builder:
		return appendAs(b.Append, value)
	case *array.BooleanBuilder:
		return appendAs(b.Append, value)
	case *array.ListBuilder:
		b.Append(true)
		return appendAs(func(v []float64) { b.ValueBuilder().(*array.Float64Builder).AppendValues(v, nil) }, value)
	}
	return false
}

func appendAs[T any](add func(T), value any) bool {
	v, ok := value.(T)
	add(v)
	return ok
}

func (t *TableWriter) flush() {
	record := t.builder.NewRecord()
	defer record.Release()
	t.rows, t.err = 0, t.file.Write(record)
}

// Close writes the last rows and the footer.
func (t *TableWriter) Close() error {
	if t.err == nil && t.rows > 0 {
		t.flush()
	}
	if t.err != nil {
		return t.err
	}
	return errors.Join(t.file.Close(), t.out.Flush())
}

// TableReader reads what a TableWriter wrote.
type TableReader struct {
	Columns []table.Column
	file    *ipc.FileReader
}

// NewTableReader opens a table.
func NewTableReader(r ipc.ReadAtSeeker) (*TableReader, error) {
	file, err := ipc.NewFileReader(r, ipc.WithAllocator(memory.NewGoAllocator()))
	if err != nil {
		return nil, err
	}
	t := &TableReader{file: file}
	for _, field := range file.Schema().Fields() {
		column := table.Column{Name: field.Name}
		for kind, arrowType := range arrowTypes {
			if arrow.TypeEqual(field.Type, arrowType) {
				column.Type = kind
			}
		}
		t.Columns = append(t.Columns, column)
	}
	return t, nil
}

// Schema returns the table's Arrow schema.
func (t *TableReader) Schema() *arrow.Schema { return t.file.Schema() }

// Batches passes each batch to visit, which must not keep it.
func (t *TableReader) Batches(visit func(arrow.Record) error) error {
	for i := range t.file.NumRecords() {
		record, err := t.file.Record(i)
		if err == nil {
			err = visit(record)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Rows passes each row to visit. The row is reused, and a text or list that is
// kept also keeps its whole batch in memory.
func (t *TableReader) Rows(visit func(table.Row) error) error { return t.RowsWith("", nil, visit) }

// RowsWith is Rows for just the rows whose text in a column is among the values.
func (t *TableReader) RowsWith(column string, values map[string]bool, visit func(table.Row) error) error {
	row := make(table.Row, len(t.Columns))
	key := table.Index(t.Columns, column)
	return t.Batches(func(record arrow.Record) error {
		for i := range int(record.NumRows()) {
			if key >= 0 && !values[record.Column(key).(*array.String).Value(i)] {
				continue
			}
			for j, column := range record.Columns() {
				row[j] = cell(column, i)
			}
			if err := visit(row); err != nil {
				return err
			}
		}
		return nil
	})
}
