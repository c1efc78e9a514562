// Package conditioning measures how a network stretches its inputs and their
// noise, in float64.
package conditioning

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/pcsweep/pcsweep/pcacore/internal/eigen"
	"github.com/pcsweep/pcsweep/pcacore/internal/linalg"
	"github.com/pcsweep/pcsweep/pcacore/mlp"
)

// Number returns the condition number of a covariance matrix.
func Number(covariance mat.Symmetric) float64 {
	s := mat.NewSymDense(covariance.SymmetricDim(), nil)
	s.CopySym(covariance)
	low, high := eigen.Extremes(s)
	return high / max(low, 0)
}

// SpectralNorm returns the most that w stretches any vector.
func SpectralNorm(w *mat.Dense) float64 {
	var narrow mat.Matrix = w
	if rows, columns := w.Dims(); rows > columns {
		narrow = w.T()
	}
	return math.Sqrt(eigen.Largest(linalg.Outer(narrow)))
}

// Margin is a factor on every bound, which keeps it true through rounding where it is tight.
const Margin = 1 + 1e-9

// Layer is what one layer of a network does to noise.
type Layer struct {
	// Norm is the spectral norm of its weights.
	Norm float64
	// Gain is the size of the change in its output over that of the noise at the
	// network's input. Bound, the product of the norms so far, is the most it can be.
	Gain, Bound float64
}

// Noise passes rows through the network with and without noise added.
func Noise(n mlp.Network, rows, noise *mat.Dense) []Layer {
	clean := rows
	noisy := mat.DenseCopyOf(rows)
	size := linalg.Norm(noise)
	noisy.Add(noisy, noise)
	layers := make([]Layer, len(n))
	bound := Margin
	for i, l := range n {
		w := l.Matrix()
		clean, noisy = apply(l, w, clean), apply(l, w, noisy)
		var change mat.Dense
		change.Sub(noisy, clean)
		norm := SpectralNorm(w)
		bound *= norm
		layers[i] = Layer{norm, linalg.Norm(&change) / size, bound}
	}
	return layers
}

func apply(l mlp.Layer, w, x *mat.Dense) *mat.Dense {
	y := linalg.Mul(x, w.T())
	for i := range y.RawMatrix().Rows {
		row := y.RawRowView(i)
		for j, bias := range l.Bias {
			row[j] += float64(bias)
		}
		for j, z := range row {
			row[j] = l.Activation.Apply(z)
		}
	}
	return y
}
