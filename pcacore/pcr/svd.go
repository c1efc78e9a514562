package pcr

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/pcsweep/pcsweep/pcacore/internal/eigen"
	"github.com/pcsweep/pcsweep/pcacore/internal/linalg"
	"github.com/pcsweep/pcsweep/pcacore/pca"
)

// Eigenvalues at or below this share of the largest count as zero, as in pca.
const negligible = 1e-10

var errNotFinite = errors.New("PCA regression needs finite values; remove the infinite cells")

// svd is X = Σ √squareᵢ leftᵢ rightᵢᵀ over the squares that are not zero,
// largest first. The vectors are rows.
type svd struct {
	squares     []float64
	left, right linalg.View
}

// decompose solves the smaller of XXᵀ and XᵀX.
func decompose(x linalg.View) (svd, error) {
	if x.Rows > x.Cols {
		s, err := decompose(x.T())
		return svd{s.squares, s.right, s.left}, err
	}
	gram := mat.NewSymDense(x.Rows, nil)
	linalg.Multiply(linalg.Upper(gram), x, x.T(), linalg.Triangle)
	squares, left, err := eigenpairs(gram)
	if err != nil {
		return svd{}, err
	}
	right := product(left, x)
	for i, square := range squares {
		floats.Scale(1/math.Sqrt(square), right.Row(i))
	}
	return svd{squares, left, right}, nil
}

// eigenpairs returns those whose value is not zero, and overwrites s.
func eigenpairs(s *mat.SymDense) ([]float64, linalg.View, error) {
	system, err := eigen.Solve(s)
	if err != nil {
		return nil, linalg.View{}, errNotFinite
	}
	values, rank := system.Values, 0
	for rank < len(values) && values[rank] > max(negligible*values[0], 0) {
		rank++
	}
	if rank == 0 {
		return nil, linalg.NewView(0, len(values)), nil
	}
	return values[:rank], linalg.ViewOf(system.Vectors(rank)), nil
}

// first keeps at most k components.
func (s svd) first(k int) svd {
	k = min(k, len(s.squares))
	return svd{s.squares[:k], top(s.left, k), top(s.right, k)}
}

// solve returns X⁺y. Entries of y past the rows of X are ignored.
func (s svd) solve(y []float64) []float64 {
	b := make([]float64, s.right.Cols)
	for i, square := range s.squares {
		linalg.AddScaled(b, linalg.Dot(s.left.Row(i), y)/math.Sqrt(square), s.right.Row(i))
	}
	return b
}

func top(v linalg.View, rows int) linalg.View { return v.Slice(0, rows, 0, v.Cols) }

func product(a, b linalg.View) linalg.View {
	c := linalg.NewView(a.Rows, b.Cols)
	linalg.Multiply(c, a, b, 0)
	return c
}

// count returns the fewest values whose share of the sum reaches the threshold.
func count(values []float64, threshold float64) int {
	return (&pca.Decomposition{Values: values}).Count(threshold)
}
