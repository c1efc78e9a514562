// Package linalg multiplies gonum matrices on the vector kernels. gonum's own
// products are several times slower, and start goroutines that would take
// cores from other trials.
package linalg

import (
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/mat"

	"github.com/pcsweep/pcsweep/pcacore/internal/kernel"
)

// A block of B stays in the second-level cache while rows of A pass it.
const (
	blockTerms   = 256
	blockColumns = 192
	blockRows    = 48
	width        = kernel.Narrow
)

// Mul returns AB. Each operand is a *mat.Dense or the transpose of one.
func Mul(a, b mat.Matrix) *mat.Dense {
	m, _ := a.Dims()
	_, n := b.Dims()
	c := mat.NewDense(m, n, nil)
	mulAdd(c.RawMatrix(), viewOf(a), viewOf(b), false)
	return c
}

// AddOuter adds AAᵀ to s.
func AddOuter(s *mat.SymDense, a mat.Matrix) {
	raw := s.RawSymmetric()
	mulAdd(blas64.General{Rows: raw.N, Cols: raw.N, Stride: raw.Stride, Data: raw.Data}, viewOf(a), viewOf(a.T()), true)
}

// Outer returns AAᵀ.
func Outer(a mat.Matrix) *mat.SymDense {
	n, _ := a.Dims()
	s := mat.NewSymDense(n, nil)
	AddOuter(s, a)
	return s
}

// view has element (i, j) at data[i*row+j*step].
type view struct {
	data                  []float64
	rows, cols, row, step int
}

func viewOf(m mat.Matrix) view {
	if t, ok := m.(mat.Untransposer); ok {
		v := viewOf(t.Untranspose())
		return view{v.data, v.cols, v.rows, v.step, v.row}
	}
	dense, ok := m.(*mat.Dense)
	if !ok {
		dense = mat.DenseCopyOf(m)
	}
	raw := dense.RawMatrix()
	return view{raw.Data, raw.Rows, raw.Cols, raw.Stride, 1}
}

// mulAdd adds AB to C. With upper, it may skip what lies below the diagonal.
func mulAdd(c blas64.General, a, b view, upper bool) {
	if a.cols != b.rows || c.Rows != a.rows || c.Cols != b.cols {
		panic(mat.ErrShape)
	}
	panels := make([]float64, min(blockTerms, b.rows)*min(blockColumns, b.cols+width))
	edge := make([]float64, blockRows*width)
	for k := 0; k < a.cols; k += blockTerms {
		terms := min(blockTerms, a.cols-k)
		for left := 0; left < c.Cols; left += blockColumns {
			right := min(left+blockColumns, c.Cols)
			pack(panels, b, k, terms, left, right)
			for i := 0; i < c.Rows; i += blockRows {
				for j := left; j < right; j += width {
					if upper && j+width <= i {
						continue
					}
					addPanel(kernel.Product[float64]{
						M: min(blockRows, c.Rows-i), K: terms, Width: width, Mode: kernel.Add,
						A: a.data[i*a.row+k*a.step:], ARow: a.row, AStep: a.step,
						B: panels[(j-left)*terms:], BStep: width,
						C: c.Data[i*c.Stride+j:], CRow: c.Stride,
					}, right-j, edge)
				}
			}
		}
	}
}

// pack copies a block of B into panels. Columns past the edge keep stale
// values, whose results addPanel discards.
func pack(panels []float64, b view, k, terms, left, right int) {
	for j := left; j < right; j += width {
		panel := panels[(j-left)*terms:]
		for t := range terms {
			from := (k+t)*b.row + j*b.step
			for n := range min(width, right-j) {
				panel[t*width+n] = b.data[from+n*b.step]
			}
		}
	}
}

// addPanel goes through edge when C has fewer columns left than a panel.
func addPanel(p kernel.Product[float64], columns int, edge []float64) {
	if columns >= width {
		kernel.Best.Mul64(p)
		return
	}
	c, stride := p.C, p.CRow
	for i := range p.M {
		copy(edge[i*width:][:columns], c[i*stride:])
	}
	p.C, p.CRow = edge, width
	kernel.Best.Mul64(p)
	for i := range p.M {
		copy(c[i*stride:][:columns], edge[i*width:])
	}
}
