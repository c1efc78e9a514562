package mlp

import "github.com/pcsweep/pcsweep/pcacore/internal/kernel"

// padded rounds n up to whole vectors. Padding holds zeros, gets no gradient
// and so stays zero.
func padded(n int) int { return (n + kernel.Narrow - 1) / kernel.Narrow * kernel.Narrow }

// strip is a range of columns that one kernel call covers.
type strip struct{ left, width int }

// cut divides padded columns into strips. The narrowest kernel is the slowest,
// so two strips of middle width stand for a wide and a narrow one.
func cut(cols int) (strips []strip) {
	for left := 0; left < cols; {
		width := min(kernel.Best.Width, cols-left)
		if cols-left == width+kernel.Narrow {
			width = padded((cols - left) / 2)
		}
		strips = append(strips, strip{left, width})
		left += width
	}
	return strips
}

// panels is a matrix whose strips are each contiguous, so that a product reads them in order.
type panels struct {
	data   []float32
	rows   int
	strips []strip
}

func newPanels(rows, cols int) panels {
	return panels{make([]float32, rows*padded(cols)), rows, cut(padded(cols))}
}

// index returns the place at which row i of a strip begins.
func (p *panels) index(s strip, i int) int { return s.left*p.rows + i*s.width }

// batch holds a row of values per sample. A 1 stands before each row, which
// makes a bias just another row of weights.
type batch struct {
	data         []float32
	cols, stride int
}

// lead is the offset of a row's first value. It keeps rows aligned.
const lead = kernel.Narrow

func newBatch(rows, cols int) batch {
	rows = padded(rows)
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
