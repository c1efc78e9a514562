package pca

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/pcsweep/pcsweep/pcacore/internal/linalg"
)

// Whitener applies the symmetric ZCA matrix V (Λ + ε)^(−1/2) Vᵀ, taken over
// all p eigenvectors. Those with eigenvalue zero share the gain ε^(−1/2), so
// the matrix is that gain times I plus a correction of the data's rank, and
// wide data needs no p × p matrix.
type Whitener struct {
	// Norm is the most that whitening stretches any vector.
	Norm float64

	gain            float64
	vectors, shrunk *mat.Dense
	whole           *mat.Dense // the correction multiplied out, where that is cheaper
}

// Whitener returns the whitening of the data that d was fitted on. The rank
// must be at least 1.
func (d *Decomposition) Whitener(epsilon float64) *Whitener {
	w := &Whitener{
		gain:    1 / math.Sqrt(epsilon),
		vectors: mat.NewDense(d.Rank(), d.Features, d.Vectors),
		shrunk:  d.Components(d.Rank()),
	}
	for i, value := range d.Values {
		floats.Scale(1/math.Sqrt(value+epsilon)-w.gain, w.shrunk.RawRowView(i))
	}
	w.Norm = w.gain
	if d.Rank() == d.Features {
		w.Norm = 1 / math.Sqrt(d.Values[d.Rank()-1]+epsilon)
	}
	if 2*d.Rank() > d.Features {
		w.whole = linalg.SymmetricMul(w.vectors.T(), w.shrunk)
		w.vectors = nil
		w.shrunk = nil
	}
	return w
}

// Apply returns x with each row whitened.
func (w *Whitener) Apply(x *mat.Dense) *mat.Dense {
	var out *mat.Dense
	if w.whole != nil {
		out = linalg.Mul(x, w.whole)
	} else {
		out = linalg.Mul(linalg.Mul(x, w.vectors.T()), w.shrunk)
	}
	for i := range x.RawMatrix().Rows {
		linalg.AddScaled(out.RawRowView(i), w.gain, x.RawRowView(i))
	}
	return out
}
