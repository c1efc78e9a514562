package pca

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/pcsweep/pcsweep/pcacore/internal/eigen"
	"github.com/pcsweep/pcsweep/pcacore/internal/linalg"
)

// MeanAngle returns the mean principal angle, in degrees, between the row
// spaces of two r × p matrices, or NaN if the rows of either are dependent.
func MeanAngle(a, b *mat.Dense) float64 {
	r, p := a.Dims()
	if r >= p || mat.Equal(a, b) {
		return 0
	}
	// With AAᵀ = UᵀU, the rows of U⁻ᵀA are an orthonormal basis. The cosines
	// are the singular values of the product of the two bases.
	overlap := linalg.SolveRoot(linalg.Outer(a), linalg.Mul(a, b.T()))
	if overlap != nil {
		overlap = linalg.SolveRoot(linalg.Outer(b), overlap.T())
	}
	if overlap == nil {
		return math.NaN()
	}
	squares, err := eigen.Values(linalg.Outer(overlap))
	if err != nil {
		return math.NaN()
	}
	var sum float64
	for _, square := range squares {
		sum += math.Acos(math.Sqrt(min(max(square, 0), 1)))
	}
	return sum / float64(r) * 180 / math.Pi
}

// ProjectedCovariance returns the covariance of XWᵀ for centred rows X and an
// r × p matrix W.
func ProjectedCovariance(x Rows, w *mat.Dense) *mat.SymDense {
	r, _ := w.Dims()
	covariance := mat.NewSymDense(r, nil)
	x.Blocks(blockRows, func(_ int, block *mat.Dense) { linalg.AddOuter(covariance, linalg.Mul(block, w.T()).T()) })
	covariance.ScaleSym(1/float64(x.N-1), covariance)
	return covariance
}

// VarianceAlong returns the total variance of XWᵀ, for the rows X that d was
// fitted on. The rank must be at least 1.
func (d *Decomposition) VarianceAlong(w *mat.Dense) (total float64) {
	along := linalg.Mul(mat.NewDense(d.Rank(), d.Features, d.Vectors), w.T())
	for i, value := range d.Values {
		total += float64(value * linalg.Dot(along.RawRowView(i), along.RawRowView(i)))
	}
	return total
}

// ShareInSpan returns the share of the variance that lies in the span of the rows of w.
// They need not be orthogonal or independent. The rank must be at least 1.
func (d *Decomposition) ShareInSpan(w *mat.Dense) float64 {
	// The rows of w and −w have the mean 0, so their principal components are a basis of the span.
	var negated, both mat.Dense
	negated.Scale(-1, w)
	both.Stack(w, &negated)
	span, err := Fit(RowsOf(&both))
	if err != nil || span.Rank() == 0 {
		return 0
	}
	return min(1, d.VarianceAlong(span.Components(span.Rank()))/linalg.Sum(d.Values))
}
