package conditioning_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	_ "github.com/pcsweep/pcsweep/internal/testenv"
	"github.com/pcsweep/pcsweep/pcacore/conditioning"
)

func TestNormAndNumberMatchSingularValues(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rows, columns := rapid.IntRange(1, 40).Draw(t, "rows"), rapid.IntRange(1, 40).Draw(t, "columns")
		w, rng := mat.NewDense(rows, columns, nil), rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		w.Apply(func(int, int, float64) float64 { return rng.NormFloat64() }, w)
		var svd mat.SVD
		svd.Factorize(w, mat.SVDNone)
		if got, want := conditioning.SpectralNorm(w), svd.Values(nil)[0]; !(math.Abs(got/want-1) < 1e-13) {
			t.Fatalf("the norm is %v, want %v", got, want)
		}
		if rows >= columns {
			return
		}
		var covariance mat.SymDense
		covariance.SymOuterK(1, w)
		before := mat.DenseCopyOf(&covariance)
		if got, want := conditioning.Number(&covariance), svd.Cond()*svd.Cond(); !(math.Abs(1/got-1/want) < 1e-13) {
			t.Fatalf("the condition number is %v, want %v", got, want)
		}
		if !mat.Equal(before, &covariance) {
			t.Fatal("Number changed its matrix")
		}
	})
}

func TestDegenerateWeights(t *testing.T) {
	if got := conditioning.SpectralNorm(mat.NewDense(2, 3, nil)); got != 0 {
		t.Errorf("zeros have the norm %v", got)
	}
	if got := conditioning.SpectralNorm(mat.NewDense(1, 2, []float64{1, math.NaN()})); !math.IsNaN(got) {
		t.Errorf("NaN has the norm %v", got)
	}
	if got := conditioning.Number(mat.NewDiagDense(2, []float64{3, 0})); !math.IsInf(got, 1) {
		t.Errorf("a singular matrix has the condition number %v", got)
	}
}
