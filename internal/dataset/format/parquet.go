package format

import (
	"context"

	"github.com/apache/arrow/go/v17/arrow/memory"
	"github.com/apache/arrow/go/v17/parquet"
	"github.com/apache/arrow/go/v17/parquet/file"
	"github.com/apache/arrow/go/v17/parquet/pqarrow"
)

// The library holds several copies of the columns that it is reading, for a whole
// row group. So a group is read in bands of columns, of about this many cells.
const bandCells = 1 << 22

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
		if err := f.checkSize(float64(source.NumRows()), float64(source.MetaData().Schema.NumColumns())); err != nil {
			return err
		}
		r, err := pqarrow.NewFileReader(source, pqarrow.ArrowReadProperties{}, limit)
		if err != nil {
			return err
		}
		schema, err := r.Schema()
		if err != nil {
			return err
		}
		p := newPlacer(f, schema, o)
		for group := range source.NumRowGroups() {
			if err := p.placeRowGroup(r, group, bandCells); err != nil {
				return err
			}
		}
		return p.expectRows(len(f.Rows), source.NumRows())
	})
}

func (p placer) placeRowGroup(r *pqarrow.FileReader, group, cells int) error {
	metadata := r.ParquetReader().MetaData()
	first := len(p.Rows)
	rows := metadata.RowGroup(group).NumRows()
	width := int(max(1, int64(cells)/max(rows, 1)))
	for column := 0; column < p.Width; column += width {
		var leaves []int
		for _, field := range r.Manifest.Fields[column:min(column+width, p.Width)] {
			leaves = appendLeaves(leaves, field)
		}
		r.Props.BatchSize = max(1, min(rows, 1<<14))
		batches, err := r.GetRecordReader(context.Background(), leaves, []int{group})
		if err != nil {
			return err
		}
		end, err := p.place(batches, first, column)
		if err != nil {
			return err
		}
		if err := p.expectRows(end, int64(first)+rows); err != nil {
			return err
		}
	}
	return nil
}

// appendLeaves adds the stored columns of a field, which are several if it is nested.
func appendLeaves(leaves []int, field pqarrow.SchemaField) []int {
	if len(field.Children) == 0 {
		return append(leaves, field.ColIndex)
	}
	for _, child := range field.Children {
		leaves = appendLeaves(leaves, child)
	}
	return leaves
}

// expectRows is needed because the library takes some damage for the end of the file.
func (p placer) expectRows(read int, announced int64) error {
	if int64(read) != announced {
		return Errorf("%s: the file is damaged, and %d of its rows cannot be read", p.Where(read), announced-int64(read))
	}
	return nil
}
