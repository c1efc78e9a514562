package mlp

import "github.com/pcsweep/pcsweep/pcacore/internal/kernel"

// padded rounds n up to whole vectors. Padding holds zeros, gets no gradient
// and so stays zero.
func padded(n int) int { return (n + kernel.Narrow - 1) / kernel.Narrow * kernel.Narrow }

// panels is a matrix cut into strips of kernel.Wide columns, each contiguous,
// so that a product reads it in order. The last strip may be narrow.
type panels struct {
	data       []float32
	rows, cols int
}

func newPanels(rows, cols int) panels {
	return panels{make([]float32, rows*padded(cols)), rows, padded(cols)}
}

// index returns the place of element (i, j), and the width of its strip.
func (p *panels) index(i, j int) (at, width int) {
	left := j - j%kernel.Wide
	width = min(kernel.Wide, p.cols-left)
	return left*p.rows + i*width + j - left, width
}

// batch holds a row of values per sample. A 1 stands before each row, which
// makes a bias just another row of weights.
type batch struct {
	data         []float32
	cols, stride int
}

// lead is the offset of a row's first value. It keeps rows aligned.
const lead = kernel.Narrow

func newBatch(rows, cols int) batch {
	stride := lead + padded(cols)
	if stride%64 == 0 { // or a column's values would compete for a few cache sets
		stride += kernel.Narrow
	}
	b := batch{make([]float32, rows*stride), cols, stride}
	for i := range rows {
		b.data[i*stride+lead-1] = 1
	}
	return b
}

func (b *batch) row(i int) []float32 { return b.data[i*b.stride+lead:][:b.cols] }
