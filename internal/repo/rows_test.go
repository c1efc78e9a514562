package repo

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/dataset"
	. "github.com/pcsweep/pcsweep/internal/testenv"
)

// The table is so wide that its rows lie in blocks of 3, 3 and 1.
const wideRows, wideFeatures = 7, 1<<19 + 1

func storeWide(t *testing.T) (*Repo, *dataset.Table) {
	l, table := &Repo{Store: Must(artifacts.Open(t.TempDir()))(t)}, &dataset.Table{Labels: make([]int32, wideRows)}
	for i := range wideRows {
		row := make([]float64, wideFeatures)
		row[0], row[i+1], row[wideFeatures-1] = float64(i), 0.1, -float64(i)
		table.Rows = append(table.Rows, row)
	}
	Check(t, l.SaveTable(t.Context(), "wide", table))
	return l, table
}

func TestAStoredTableReadsBack(t *testing.T) {
	l, want := storeWide(t)
	order, row := []int{6, 0, 4, 2, 3}, make([]float64, wideFeatures)
	for _, most := range []int{2, wideRows} {
		rows := Must(l.Table(t.Context(), "wide", 8*most*wideFeatures))(t).Rows(t.Context(), order)
		for i, number := range order {
			if rows.Read(i, row); rows.Err != nil || !slices.Equal(row, want.Rows[number]) {
				t.Fatalf("with room for %d rows, row %d reads as %v…, with the error %v", most, number, row[:wideRows+1], rows.Err)
			}
		}
	}
}

func TestStreamedRows(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		table := &Table{Features: 2, perBlock: rapid.IntRange(1, 9).Draw(rt, "block"), mostBytes: rapid.IntRange(16, 300).Draw(rt, "bytes")}
		order, sorted := rapid.SliceOfN(rapid.IntRange(0, 40), 1, 50).Draw(rt, "order"), rapid.Bool().Draw(rt, "sorted")
		if sorted {
			slices.Sort(order)
		}
		rows, fetched := table.Rows(t.Context(), order), map[int]int{}
		rows.fetch = func(block int, reuse []float64) ([]float64, error) {
			fetched[block]++
			cells := reuse[:0]
			for i := range 2 * table.perBlock { // each cell holds its own place
				cells = append(cells, float64(2*block*table.perBlock+i))
			}
			return cells, nil
		}
		read := func(i int) {
			row := make([]float64, 2)
			if rows.Read(i, row); !slices.Equal(row, []float64{float64(2 * order[i]), float64(2*order[i] + 1)}) {
				rt.Fatalf("row %d reads as %v", order[i], row)
			}
		}
		for i := range order {
			read(i)
		}
		for block, times := range fetched {
			if sorted && times > 1 {
				rt.Fatalf("one pass fetched block %d %d times", block, times)
			}
		}
		for _, i := range rapid.SliceOf(rapid.IntRange(0, len(order)-1)).Draw(rt, "jumps") {
			read(i)
		}
		if held := 8 * len(rows.window); held > table.mostBytes {
			rt.Fatalf("%d bytes are held", held)
		}
	})
}

func TestABlockLostInMidPassIsReported(t *testing.T) {
	l, _ := storeWide(t)
	rows := Must(l.Table(t.Context(), "wide", 0))(t).Rows(t.Context(), []int{0, 3, 6})
	Check(t, l.Store.Put(t.Context(), artifacts.DataBlockKey("wide", 1), strings.NewReader("spoilt"), 6))
	for i := range 3 {
		rows.Read(i, nil)
	}
	_, err := l.Table(t.Context(), "wide", 1<<30)
	if !errors.Is(rows.Err, artifacts.ErrUnusable) || !errors.Is(err, artifacts.ErrUnusable) {
		t.Errorf("streaming gave %v, and loading %v", rows.Err, err)
	}
}
