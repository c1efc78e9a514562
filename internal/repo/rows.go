package repo

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/pcsweep/pcsweep/internal/clock"
)

// Rows reads chosen rows of a stored table, for one goroutine. Of a table that is
// not in memory it holds a window, so it is quick only when read from first to last.
type Rows struct {
	table *Table
	order []int
	fetch func(block int, reuse []float64) ([]float64, error)

	window      []float64 // the rows order[first:first+count]
	first, most int
	count       int
	block       []float64
	number      int // of the block

	// Err is the first failure to fetch. From then on rows read as zeros, so it
	// must be checked before anything computed from them is used.
	Err error
	// Waited is the time spent in fetching.
	Waited time.Duration
}

// Rows returns a reader of the given rows, in the given order.
func (t *Table) Rows(ctx context.Context, order []int) *Rows {
	r := &Rows{table: t, order: order, number: -1, most: max(1, t.mostBytes/8/t.Features)}
	if slices.IsSorted(order) { // otherwise each window costs a pass over the table
		r.most = min(r.most, t.perBlock)
	}
	r.fetch = func(block int, reuse []float64) ([]float64, error) { return t.block(ctx, block, reuse) }
	return r
}

// Read fills dst with the row order[i].
func (r *Rows) Read(i int, dst []float64) {
	if r.table.held != nil {
		copy(dst, r.table.held[r.order[i]])
		return
	}
	if r.Err == nil && (i < r.first || i >= r.first+r.count) {
		r.Waited += clock.Time(func() { r.Err = r.fill(i) })
	}
	p := r.table.Features
	if r.Err == nil {
		copy(dst, r.window[(i-r.first)*p:][:p])
	} else {
		clear(dst)
	}
}

// fill moves the window, and fetches each block that it touches once.
func (r *Rows) fill(first int) (err error) {
	p := r.table.Features
	perBlock := r.table.perBlock
	if r.window == nil {
		r.window = make([]float64, min(r.most, len(r.order))*p)
	}
	r.first, r.count = first, min(r.most, len(r.order)-first)
	rows := r.order[first:][:r.count]
	places := make([]int, r.count)
	for i := range places {
		places[i] = i
	}
	slices.SortFunc(places, func(a, b int) int { return cmp.Compare(rows[a], rows[b]) })
	for _, i := range places {
		if number := rows[i] / perBlock; number != r.number {
			if r.block, err = r.fetch(number, r.block); err != nil {
				return err
			}
			r.number = number
		}
		copy(r.window[i*p:][:p], r.block[rows[i]%perBlock*p:])
	}
	return nil
}
