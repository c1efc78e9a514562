package linalg

import "gonum.org/v1/gonum/mat"

// View is a matrix in someone else's memory, with element (i, j) at
// Data[i*Stride+j*Step]. One of Stride and Step is 1. It may be empty.
type View struct {
	Data                     []float64
	Rows, Cols, Stride, Step int
}

// NewView returns a matrix of zeros.
func NewView(rows, cols int) View {
	return View{make([]float64, rows*cols), rows, cols, cols, 1}
}

// ViewOf shares the memory of a *mat.Dense or its transpose, and copies any
// other matrix.
func ViewOf(m mat.Matrix) View {
	if t, ok := m.(mat.Untransposer); ok {
		return ViewOf(t.Untranspose()).T()
	}
	dense, ok := m.(*mat.Dense)
	if !ok {
		dense = mat.DenseCopyOf(m)
	}
	raw := dense.RawMatrix()
	return View{raw.Data, raw.Rows, raw.Cols, raw.Stride, 1}
}

// Upper shares the memory of s. What lies below the diagonal has no meaning.
func Upper(s *mat.SymDense) View {
	raw := s.RawSymmetric()
	return View{raw.Data, raw.N, raw.N, raw.Stride, 1}
}

// T returns the transpose.
func (v View) T() View { return View{v.Data, v.Cols, v.Rows, v.Step, v.Stride} }

// Slice returns the rows from top up to bottom and the columns from left up to right.
func (v View) Slice(top, bottom, left, right int) View {
	first := min(top*v.Stride+left*v.Step, len(v.Data))
	return View{v.Data[first:], bottom - top, right - left, v.Stride, v.Step}
}

// Row returns row i of a view whose Step is 1.
func (v View) Row(i int) []float64 { return v.Data[i*v.Stride:][:v.Cols] }
