package starts

import (
	"errors"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"

	"github.com/pcsweep/pcsweep/pcacore/internal/linalg"
	"github.com/pcsweep/pcsweep/pcacore/mlp"
	"github.com/pcsweep/pcsweep/pcacore/pca"
)

// FourierFeatures draws a layer φ(x) = cos(Ωx + b) with Ω ~ N(0, 2γ) and b uniform on [0, 2π).
// Then 2/features × φ(x)·φ(y) estimates the Gaussian kernel exp(−γ‖x − y‖²).
func FourierFeatures(rng *rand.Rand, in, features int, gamma float64) mlp.Layer {
	l := mlp.Layer{In: in, Out: features, Activation: mlp.Cosine}
	deviation := math.Sqrt(2 * gamma)
	for range features {
		for range in {
			l.Weights = append(l.Weights, float32(deviation*rng.NormFloat64()))
		}
		l.Bias = append(l.Bias, float32(2*math.Pi*rng.Float64()))
	}
	return l
}

// Kernel is kernel PCA of the rows x, through their Fourier features. It returns the layer that takes
// those features to r centred components, and the share of the features' variance that these hold.
// The scale is that at which all components together would have a variance of 1 for each column of x.
// The time grows with the number of rows, and not with its square.
func Kernel(features mlp.Layer, x []float32, r int) (layer mlp.Layer, share float64, err error) {
	if r < 1 || r > features.Out {
		return layer, 0, errors.New("kernel PCA gives at least one component, and at most as many as it has Fourier features")
	}
	mapped := features.Outputs(x)
	rows := pca.Rows{N: len(x) / features.In, P: features.Out, Read: func(i int, dst []float64) {
		for j, value := range mapped[i*features.Out:][:features.Out] {
			dst[j] = float64(value)
		}
	}}
	d, err := pca.Fit(rows)
	if err != nil {
		return layer, 0, err
	}
	if d.Rank() == 0 {
		return layer, 0, errors.New("the kernel tells no two rows apart; raise its γ")
	}

	var weights mat.Dense
	weights.Scale(math.Sqrt(float64(features.In)/linalg.Sum(d.Values)), d.Components(r))
	layer = mlp.Projection(&weights)
	mean := pca.FitScaler(rows).Mean
	for k := range r {
		layer.Bias = append(layer.Bias, float32(-linalg.Dot(weights.RawRowView(k), mean)))
	}
	return layer, d.Share(r), nil
}
