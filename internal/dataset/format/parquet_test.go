package format

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/memory"
	"github.com/apache/arrow/go/v17/parquet/file"
	"github.com/apache/arrow/go/v17/parquet/pqarrow"
	"pgregory.net/rapid"

	. "github.com/pcsweep/pcsweep/internal/testenv"
)

func TestParquetReadsAlikeInAnyBands(t *testing.T) {
	field := func(name string, t arrow.DataType) arrow.Field {
		return arrow.Field{Name: name, Type: t, Nullable: true}
	}
	number := arrow.PrimitiveTypes.Int64
	schema := arrow.NewSchema([]arrow.Field{
		field("a", number), field("pair", arrow.StructOf(field("x", number), field("y", number))),
		field("list", arrow.ListOf(number)), field("group", arrow.BinaryTypes.String), field("b", arrow.PrimitiveTypes.Float32),
	}, nil)
	rapid.Check(t, func(t *rapid.T) {
		var records []string
		var want [][]string
		for i := range rapid.IntRange(1, 12).Draw(t, "rows") {
			records = append(records, fmt.Sprintf(`{"a":%[1]d,"pair":{"x":%[1]d,"y":1},"list":[%[1]d,2],"group":"12345678901234567890%[1]d","b":%[1]d.1}`, i))
			want = append(want, strings.Fields(fmt.Sprintf(`%[1]d {"x":%[1]d,"y":1} [%[1]d,2] 12345678901234567890%[1]d %[1]d.1`, i)))
		}
		table := Must(array.TableFromJSON(memory.DefaultAllocator, schema, []string{"[" + strings.Join(records, ",") + "]"}))(t)
		var content bytes.Buffer
		Check(t, pqarrow.WriteTable(table, &content, rapid.Int64Range(1, 12).Draw(t, "group"), nil, pqarrow.DefaultWriterProps()))

		source := Must(file.NewParquetReader(bytes.NewReader(content.Bytes())))(t)
		r := Must(pqarrow.NewFileReader(source, pqarrow.ArrowReadProperties{}, memory.DefaultAllocator))(t)
		texts, cells := &Texts{}, rapid.IntRange(1, 60).Draw(t, "cells")
		p := newPlacer(&Frame{}, schema, Options{Texts: texts, Group: "group"})
		for group := range source.NumRowGroups() {
			Check(t, p.placeRowGroup(r, group, cells))
		}
		same := func(cell float64, text string) bool { return texts.String(cell) == text }
		if !slices.EqualFunc(p.Rows, want, func(row []float64, texts []string) bool { return slices.EqualFunc(row, texts, same) }) {
			t.Fatalf("got %v with the texts %q, want %v", p.Rows, texts.values, want)
		}
	})
}
