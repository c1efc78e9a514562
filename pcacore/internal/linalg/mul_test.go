package linalg

import (
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	_ "github.com/pcsweep/pcsweep/internal/testenv"
)

func draw(t *rapid.T, rows, cols int) mat.Matrix {
	transposed := rapid.Bool().Draw(t, "transposed")
	if transposed {
		rows, cols = cols, rows
	}
	rng := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
	padded := mat.NewDense(rows, cols+3, nil)
	padded.Apply(func(int, int, float64) float64 { return rng.NormFloat64() }, padded)
	if transposed {
		return padded.Slice(0, rows, 0, cols).T()
	}
	return padded.Slice(0, rows, 0, cols)
}

func TestProductsMatchGonum(t *testing.T) {
	size := rapid.SampledFrom([]int{1, 2, 7, 8, 9, 49, 193, 260})
	rapid.Check(t, func(t *rapid.T) {
		m, k, n := size.Draw(t, "m"), size.Draw(t, "k"), size.Draw(t, "n")
		a, b := draw(t, m, k), draw(t, k, n)
		var product, outer mat.Dense
		product.Mul(a, b)
		outer.Mul(a, a.T())
		if !mat.EqualApprox(Mul(a, b), &product, 1e-11) {
			t.Fatal("Mul differs")
		}
		if !mat.EqualApprox(Outer(a), &outer, 1e-11) {
			t.Fatal("Outer differs")
		}
	})
}
