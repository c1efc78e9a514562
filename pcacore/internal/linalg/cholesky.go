package linalg

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// SolveRoot returns U⁻ᵀX for the Cholesky factor U of s = UᵀU, or nil if s is
// not positive definite.
func SolveRoot(s *mat.SymDense, x mat.Matrix) *mat.Dense {
	const block = 12
	n, columns := x.Dims()
	// The row operations that turn S into U turn X beside it into U⁻ᵀX.
	both := mat.NewDense(n, n+columns, nil)
	m := ViewOf(both)
	Copy(m.Slice(0, n, 0, n), Upper(s))
	Copy(m.Slice(0, n, n, m.Cols), ViewOf(x))
	for top := 0; top < n; top += block {
		bottom := min(top+block, n)
		for i := top; i < bottom; i++ {
			row := m.Row(i)[i:]
			for k := top; k < i; k++ {
				AddScaled(row, -m.Row(k)[i], m.Row(k)[i:])
			}
			if !(row[0] > 0) {
				return nil
			}
			floats.Scale(1/math.Sqrt(row[0]), row)
		}
		Multiply(m.Slice(bottom, n, bottom, m.Cols),
			m.Slice(top, bottom, bottom, n).T(), m.Slice(top, bottom, bottom, m.Cols), Subtract|Triangle)
	}
	return both.Slice(0, n, n, m.Cols).(*mat.Dense)
}
