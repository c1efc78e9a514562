package pca

import "gonum.org/v1/gonum/mat"

// Rows is an n × p matrix that is read a row at a time, so that a split, a
// subset or a scaled view of a large table needs no copy of its own.
type Rows struct {
	N, P int
	// Read fills dst with row i. It gives the same values on every call.
	Read func(i int, dst []float64)
}

// RowsOf returns the rows of m.
func RowsOf(m mat.Matrix) Rows {
	n, p := m.Dims()
	return Rows{n, p, func(i int, dst []float64) { mat.Row(dst, i, m) }}
}

// Select returns the given rows, in the given order.
func (x Rows) Select(rows []int) Rows {
	return Rows{len(rows), x.P, func(i int, dst []float64) { x.Read(rows[i], dst) }}
}

// Map returns the rows after change has altered each in place.
func (x Rows) Map(change func(row []float64)) Rows {
	return Rows{x.N, x.P, func(i int, dst []float64) {
		x.Read(i, dst)
		change(dst)
	}}
}

// Blocks passes the rows to visit in order, at most size at a time. The block's
// memory is reused.
func (x Rows) Blocks(size int, visit func(first int, block *mat.Dense)) {
	buffer := make([]float64, min(size, x.N)*x.P)
	for first := 0; first < x.N; first += size {
		n := min(size, x.N-first)
		block := mat.NewDense(n, x.P, buffer[:n*x.P])
		for i := range n {
			x.Read(first+i, block.RawRowView(i))
		}
		visit(first, block)
	}
}

func (x Rows) each(visit func(row []float64)) {
	row := make([]float64, x.P)
	for i := range x.N {
		x.Read(i, row)
		visit(row)
	}
}

// Float32 returns the rows one after another, as a network takes them.
func (x Rows) Float32() []float32 {
	all := make([]float32, x.N*x.P)
	row := make([]float64, x.P)
	for i := range x.N {
		x.Read(i, row)
		for j, v := range row {
			all[i*x.P+j] = float32(v)
		}
	}
	return all
}
