package artifacts

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/ipc"
	"github.com/apache/arrow/go/v17/arrow/memory"
)

// Bundle is a set of named values: string, bool, int64, float64, []byte,
// []int32, []int64, []float32 or []float64. Results, models and decompositions are bundles.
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

// Bytes is about the memory that the bundle's lists take.
func (b Bundle) Bytes() (bytes int) {
	for _, value := range b {
		if list := reflect.ValueOf(value); list.Kind() == reflect.Slice {
			bytes += list.Len() * int(list.Type().Elem().Size())
		}
	}
	return bytes
}

// WriteBundle stores a bundle.
func WriteBundle(ctx context.Context, s Store, key string, b Bundle, mode Mode) error {
	content, err := EncodeBundle(key, b)
	if err != nil {
		return err
	}
	return write(ctx, s, key, content, mode)
}

// EncodeBundle returns a bundle as it is stored. It decodes only under the same key.
func EncodeBundle(key string, b Bundle) ([]byte, error) {
	fields := make([]arrow.Field, len(b))
	columns := make([]arrow.Array, len(b))
	for i, name := range slices.Sorted(maps.Keys(b)) {
		column, err := oneRow(b[name])
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		fields[i] = arrow.Field{Name: name, Type: column.DataType()}
		columns[i] = column
	}
	schema := arrow.NewSchema(fields, nil)
	var out bytes.Buffer
	w := ipc.NewWriter(&out, ipc.WithSchema(schema))
	if err := errors.Join(w.Write(array.NewRecord(schema, columns, 1)), w.Close()); err != nil {
		return nil, err
	}
	return seal(key, out.Bytes()), nil
}

func seal(key string, content []byte) []byte {
	content = append(append(content, sealMark...), Format)
	return binary.LittleEndian.AppendUint32(content, checksum(key, content))
}

func checkSeal(key string, content []byte) error {
	if !Sound(key, content) {
		return fmt.Errorf("%w: %s", ErrDamaged, key)
	}
	if format := sealedFormat(content); format > Format {
		return tooNew(key, format)
	}
	return nil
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
	case []int64:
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
	_, err := getSound(ctx, s, key)
	return err
}

// Sound reports whether content is a whole bundle or record that was encoded under the key.
func Sound(key string, content []byte) bool {
	sumAt := len(content) - 4
	return len(content) >= sealBytes && binary.LittleEndian.Uint32(content[sumAt:]) == checksum(key, content[:sumAt])
}

func getSound(ctx context.Context, s Store, key string) ([]byte, error) {
	content, err := getBytes(ctx, s, key)
	if err != nil {
		return nil, err
	}
	if !Sound(key, content) {
		return nil, Damaged(s, key)
	}
	return content, checkFormat(s, key, sealedFormat(content))
}

func sealedFormat(content []byte) int { return int(content[len(content)-5]) }

// ReadBundle loads a bundle, or returns ErrNotFound or ErrDamaged.
func ReadBundle(ctx context.Context, s Store, key string) (Bundle, error) {
	content, err := getSound(ctx, s, key)
	if err != nil {
		return nil, err
	}
	b, ok := decodeStream(content)
	if !ok {
		return nil, Damaged(s, key)
	}
	return b, nil
}

// DecodeBundle is the inverse of EncodeBundle. Content that fails its checksum is an ErrDamaged.
func DecodeBundle(key string, content []byte) (Bundle, error) {
	if err := checkSeal(key, content); err != nil {
		return nil, err
	}
	b, ok := decodeStream(content)
	if !ok {
		return nil, fmt.Errorf("%w: %s", ErrDamaged, key)
	}
	return b, nil
}

func decodeStream(content []byte) (b Bundle, ok bool) {
	// The reader is never released: its memory is Go's, and the bundle points into it.
	r, err := ipc.NewReader(bytes.NewReader(content[:len(content)-sealBytes]), ipc.WithAllocator(memory.NewGoAllocator()))
	if err != nil || !r.Next() {
		return nil, false
	}
	b = make(Bundle, r.Record().NumCols())
	for i, column := range r.Record().Columns() {
		b[r.Record().ColumnName(i)] = cell(column, 0)
	}
	return b, true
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
		case *array.Int64:
			return values.Int64Values()[from:to:to]
		case *array.Float32:
			return values.Float32Values()[from:to:to]
		case *array.Float64:
			return values.Float64Values()[from:to:to]
		}
	}
	return nil
}
