package linalg

import "slices"

// packRows copies a block of A so that its rows are close together. They lie an
// odd number of cache lines apart, and so do not compete for a cache set.
func (w *workspace) packRows(a View) View {
	stride := ((a.Cols+width-1)/width | 1) * width
	w.a = slices.Grow(w.a[:0], a.Rows*stride)[:a.Rows*stride]
	packed := View{w.a, a.Rows, a.Cols, stride, 1}
	Copy(packed, a)
	return packed
}

// Copy copies src to dst, which has the same shape and a Step of 1.
func Copy(dst, src View) {
	if src.Step == 1 {
		for i := range src.Rows {
			copy(dst.Row(i), src.Row(i))
		}
		return
	}
	columns := src.T()
	j := 0
	for ; j+width <= src.Cols; j += width {
		interleave(dst.Data[j:], dst.Stride, columns.Slice(j, j+width, 0, src.Rows), 1)
	}
	for ; j < src.Cols; j++ {
		for i, x := range columns.Row(j) {
			dst.Data[i*dst.Stride+j] = x
		}
	}
}

// packPanels copies sign × a block of B into panels, with zeros past its edge.
func (w *workspace) packPanels(b View, sign float64) {
	size := b.Rows * ((b.Cols + width - 1) / width * width)
	whole := b.Cols / width * width
	w.b = slices.Grow(w.b[:0], size)[:size]
	for j := 0; j < whole; j += width {
		panel := w.b[j*b.Rows:]
		from := b.Slice(0, b.Rows, j, j+width)
		if b.Step == 1 {
			stack(panel, from, sign)
		} else {
			interleave(panel, width, from.T(), sign)
		}
	}
	last := w.b[whole*b.Rows:]
	clear(last)
	for j := whole; j < b.Cols; j++ {
		for k := range b.Rows {
			last[k*width+j-whole] = sign * b.Data[k*b.Stride+j*b.Step]
		}
	}
}

// stack writes sign × the rows of src, which has a panel's width, end to end.
func stack(dst []float64, src View, sign float64) {
	for k := range src.Rows {
		to := (*[width]float64)(dst[k*width:])
		x := (*[width]float64)(src.Data[k*src.Stride:])
		to[0], to[1], to[2], to[3] = sign*x[0], sign*x[1], sign*x[2], sign*x[3]
		to[4], to[5], to[6], to[7] = sign*x[4], sign*x[5], sign*x[6], sign*x[7]
	}
}

// interleave writes sign × the columns of src, which has as many rows as a
// panel is wide, as rows that lie stride apart.
func interleave(dst []float64, stride int, src View, sign float64) {
	r0 := src.Row(0)
	r1 := src.Row(1)
	r2 := src.Row(2)
	r3 := src.Row(3)
	r4 := src.Row(4)
	r5 := src.Row(5)
	r6 := src.Row(6)
	r7 := src.Row(7)
	for k := range r0 {
		to := (*[width]float64)(dst[k*stride:])
		to[0], to[1], to[2], to[3] = sign*r0[k], sign*r1[k], sign*r2[k], sign*r3[k]
		to[4], to[5], to[6], to[7] = sign*r4[k], sign*r5[k], sign*r6[k], sign*r7[k]
	}
}
