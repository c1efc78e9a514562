package artifacts

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/ipc"
	"github.com/apache/arrow/go/v17/arrow/memory"
)

// Bundle is a set of named values: string, bool, int64, float64, []byte,
// []int32, []float32 or []float64. Results, models and decompositions are bundles.
//
// It is stored as an Arrow IPC stream of one row, then a seal that Arrow readers
// never reach: "pcsweep", the format as a byte, and a CRC-32C.
type Bundle map[string]any

const (
	sealMark  = "pcsweep"
	sealBytes = len(sealMark) + 1 + 4
)

// Field returns a bundle's value, or zero if it has none of that name and type.
func Field[T any](b Bundle, name string) T {
	value, _ := b[name].(T)
	return value
}

// WriteBundle stores a bundle.
func WriteBundle(ctx context.Context, s Store, key string, b Bundle, mode Mode) error {
	var fields []arrow.Field
	var columns []arrow.Array
	for _, name := range slices.Sorted(maps.Keys(b)) {
		column, err := oneRow(b[name])
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		fields, columns = append(fields, arrow.Field{Name: name, Type: column.DataType()}), append(columns, column)
	}
	schema := arrow.NewSchema(fields, nil)
	var out bytes.Buffer
	w := ipc.NewWriter(&out, ipc.WithSchema(schema))
	if err := errors.Join(w.Write(array.NewRecord(schema, columns, 1)), w.Close()); err != nil {
		return err
	}
	content := append(append(out.Bytes(), sealMark...), Format)
	return write(ctx, s, key, binary.LittleEndian.AppendUint32(content, checksum(key, content)), mode)
}

// oneRow wraps the value's memory without a copy.
func oneRow(value any) (arrow.Array, error) {
	switch v := value.(type) {
	case string:
		return array.MakeFromData(wrap(arrow.BinaryTypes.String, 1, nil, offsets(len(v)), []byte(v))), nil
	case []byte:
		return array.MakeFromData(wrap(arrow.BinaryTypes.Binary, 1, nil, offsets(len(v)), v)), nil
	case bool:
		bit := []byte{0}
		if v {
			bit[0] = 1
		}
		return array.MakeFromData(wrap(arrow.FixedWidthTypes.Boolean, 1, nil, bit)), nil
	case int64:
		return array.MakeFromData(numbers([]int64{v})), nil
	case float64:
		return array.MakeFromData(numbers([]float64{v})), nil
	case []int32:
		return oneList(numbers(v)), nil
	case []float32:
		return oneList(numbers(v)), nil
	case []float64:
		return oneList(numbers(v)), nil
	}
	return nil, fmt.Errorf("a bundle cannot hold a %T", value)
}

func offsets(n int) []byte { return arrow.GetBytes([]int32{0, int32(n)}) }

func numbers[T int32 | int64 | float32 | float64](v []T) arrow.ArrayData {
	return wrap(arrow.GetDataType[T](), len(v), nil, arrow.GetBytes(v))
}

func oneList(values arrow.ArrayData) arrow.Array {
	return array.MakeFromData(wrap(arrow.ListOf(values.DataType()), 1, []arrow.ArrayData{values}, offsets(values.Len())))
}

func wrap(t arrow.DataType, length int, children []arrow.ArrayData, contents ...[]byte) arrow.ArrayData {
	buffers := []*memory.Buffer{nil} // no nulls
	for _, content := range contents {
		buffers = append(buffers, memory.NewBufferBytes(content))
	}
	return array.NewData(t, length, buffers, children, 0, 0)
}

// CheckBundle returns what ReadBundle would, short of decoding the bundle.
func CheckBundle(ctx context.Context, s Store, key string) error {
	_, err := unseal(ctx, s, key)
	return err
}

func unseal(ctx context.Context, s Store, key string) ([]byte, error) {
	content, err := getBytes(ctx, s, key)
	if err != nil {
		return nil, err
	}
	sumAt := len(content) - 4
	if len(content) < sealBytes || binary.LittleEndian.Uint32(content[sumAt:]) != checksum(key, content[:sumAt]) {
		return nil, Damaged(s, key)
	}
	return content[:len(content)-sealBytes], checkFormat(s, key, int(content[sumAt-1]))
}

// ReadBundle loads a bundle, or returns ErrNotFound or ErrDamaged.
func ReadBundle(ctx context.Context, s Store, key string) (Bundle, error) {
	content, err := unseal(ctx, s, key)
	if err != nil {
		return nil, err
	}
	// The reader is never released: its memory is Go's, and the bundle points into it.
	r, err := ipc.NewReader(bytes.NewReader(content), ipc.WithAllocator(memory.NewGoAllocator()))
	if err != nil || !r.Next() {
		return nil, Damaged(s, key)
	}
	b := make(Bundle, r.Record().NumCols())
	for i, column := range r.Record().Columns() {
		b[r.Record().ColumnName(i)] = cell(column, 0)
	}
	return b, nil
}

// cell returns an element as a Go value, which may point into the array.
func cell(column arrow.Array, i int) any {
	if column.IsNull(i) {
		return nil
	}
	switch c := column.(type) {
	case *array.String:
		return c.Value(i)
	case *array.Binary:
		return c.Value(i)
	case *array.Boolean:
		return c.Value(i)
	case *array.Int64:
		return c.Value(i)
	case *array.Float64:
		return c.Value(i)
	case *array.List:
		from, to := c.ValueOffsets(i)
		switch values := c.ListValues().(type) {
		case *array.Int32:
			return values.Int32Values()[from:to:to]
		case *array.Float32:
			return values.Float32Values()[from:to:to]
		case *array.Float64:
			return values.Float64Values()[from:to:to]
		}
	}
	return nil
}
