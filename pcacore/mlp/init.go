package mlp

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
)

// Initialiser draws an out × in matrix of weights, by rows.
type Initialiser func(rng *rand.Rand, in, out int) []float32

// He is uniform on ±√(6/in).
func He(rng *rand.Rand, in, out int) []float32 {
	return uniform(rng, in*out, math.Sqrt(6/float64(in)))
}

// Xavier is uniform on ±√(6/(in + out)).
func Xavier(rng *rand.Rand, in, out int) []float32 {
	return uniform(rng, in*out, math.Sqrt(6/float64(in+out)))
}

func uniform(rng *rand.Rand, n int, bound float64) []float32 {
	w := make([]float32, n)
	for i := range w {
		w[i] = float32((2*rng.Float64() - 1) * bound)
	}
	return w
}

// Orthogonal is the Q of a Gaussian matrix, signed so that R's diagonal is
// positive. Its rows are orthonormal, or its columns if those are fewer.
//
// Gram-Schmidt gives that sign by construction, and needs no square Q of the
// longer side as gonum's QR does.
func Orthogonal(rng *rand.Rand, in, out int) []float32 {
	length := in
	vectorStep := in
	entryStep := 1
	if out > in {
		length = out
		vectorStep = 1
		entryStep = in
	}
	w := make([]float32, in*out)
	basis := make([][]float64, min(in, out))
	for i := range basis {
		v := make([]float64, length)
		for j := range v {
			v[j] = rng.NormFloat64()
		}
		for _, earlier := range basis[:i] {
			floats.AddScaled(v, -floats.Dot(v, earlier), earlier)
		}
		floats.Scale(1/floats.Norm(v, 2), v)
		basis[i] = v
		for j, x := range v {
			w[i*vectorStep+j*entryStep] = float32(x)
		}
	}
	return w
}
