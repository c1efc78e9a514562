//go:build !race

// The package starts no goroutine, and its tests take ten times as long under
// the race detector, so only the example runs there.

package pcr

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"

	"github.com/pcsweep/pcsweep/pcacore/internal/linalg"
)

// The plain computations that the package is compared with.

func gaussian(rng *rand.Rand, rows, columns int) *mat.Dense {
	return mat.NewDense(rows, columns, normals(nil, rows*columns, 1, rng))
}

func mul(factors ...mat.Matrix) *mat.Dense {
	var p mat.Dense
	p.Product(factors...)
	return &p
}

func minus(a, b mat.Matrix) *mat.Dense {
	var d mat.Dense
	d.Sub(a, b)
	return &d
}

// padded returns v in the corner of a matrix of zeros.
func padded(v linalg.View, rows, columns int) *mat.Dense {
	x := mat.NewDense(rows, columns, nil)
	for i := range v.Rows {
		copy(x.RawRowView(i), v.Row(i))
	}
	return x
}

func column(v []float64, length int) *mat.Dense {
	x := mat.NewDense(length, 1, nil)
	copy(x.RawMatrix().Data, v)
	return x
}

// components returns at most k right singular vectors as columns, and all the
// singular values that are not zero.
func components(x mat.Matrix, k int) (mat.Matrix, []float64) {
	var s mat.SVD
	var v mat.Dense
	s.Factorize(x, mat.SVDThin)
	s.VTo(&v)
	rank := s.Rank(math.Sqrt(negligible))
	return v.Slice(0, v.RawMatrix().Rows, 0, min(k, rank)), s.Values(nil)[:rank]
}

// estimator returns V(XV)⁺.
func estimator(x, v mat.Matrix) *mat.Dense {
	var s mat.SVD
	var inverse mat.Dense
	s.Factorize(mul(x, v), mat.SVDThin)
	n, _ := x.Dims()
	identity := mat.NewDense(n, n, nil)
	for i := range n {
		identity.Set(i, i, 1)
	}
	s.SolveTo(&inverse, identity, s.Rank(math.Sqrt(negligible)))
	return mul(v, &inverse)
}

func covariance(m *Model) *mat.Dense {
	c := mat.NewDense(m.features, m.features, nil)
	for j := range m.features {
		c.Set(j, j, m.variance(j))
	}
	return c
}

func denseRisk(m *Model, x, a mat.Matrix) Risk {
	c, beta := covariance(m), column(m.beta, m.features)
	miss := minus(beta, mul(a, x, beta))
	return Risk{mul(miss.T(), c, miss).At(0, 0), m.noise * mat.Trace(mul(a.T(), c, a)), m.noise}
}

// latentRows follows the definition, with the given orthonormal columns as Q.
func latentRows(g Latent, q mat.Matrix, n int, rng *rand.Rand) (x, y *mat.Dense) {
	var total float64
	for i := range g.Dim {
		total += math.Exp(-g.Alpha * float64(i))
	}
	z, x, y := gaussian(rng, n, g.Dim), gaussian(rng, n, g.Features), gaussian(rng, n, 1)
	z.Apply(func(_, i int, v float64) float64 { return v * math.Exp(-g.Alpha*float64(i)/2) }, z)
	y.Apply(func(i, _ int, v float64) float64 { return g.Noise*v + mat.Sum(z.RowView(i))/math.Sqrt(total) }, y)
	if g.Orthogonal {
		x = minus(x, mul(x, q, q.T()))
	}
	z.Scale(math.Sqrt(g.SNR*float64(g.Features)/total), z)
	x.Add(x, mul(z, q.T()))
	return x, y
}
