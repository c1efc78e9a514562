package pca_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"pgregory.net/rapid"

	"github.com/pcsweep/pcsweep/internal/testenv"
	"github.com/pcsweep/pcsweep/pcacore/pca"
)

func drawData(t *rapid.T) *mat.Dense {
	x := mat.NewDense(rapid.IntRange(2, 30).Draw(t, "rows"), rapid.IntRange(1, 30).Draw(t, "columns"), nil)
	rng := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
	x.Apply(func(_, j int, _ float64) float64 { return 5 + float64(1+j)*rng.NormFloat64() }, x)
	return x
}

func diagonal(n int, value func(i int) float64) *mat.DiagDense {
	d := mat.NewDiagDense(n, nil)
	for i := range n {
		d.SetDiag(i, value(i))
	}
	return d
}

func covarianceOf(x *mat.Dense) *mat.SymDense {
	var covariance mat.SymDense
	stat.CovarianceMatrix(&covariance, x, nil)
	return &covariance
}

func TestComponentsDiagonaliseTheCovariance(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		x := drawData(t)
		n, p := x.Dims()
		d := testenv.Must(pca.Fit(pca.RowsOf(x)))(t)
		if d.Rank() != min(n-1, p) || d.Count(1) != d.Rank() {
			t.Fatalf("rank %d, count at 1.0 %d", d.Rank(), d.Count(1))
		}
		w := d.Components(p) // completed where the data is wide
		var gram, rotated mat.Dense
		gram.Mul(w, w.T())
		if !mat.EqualApprox(&gram, diagonal(p, func(int) float64 { return 1 }), 1e-7) {
			t.Fatal("components are not orthonormal")
		}
		values := append(slices.Clone(d.Values), make([]float64, p)...)
		rotated.Product(w, covarianceOf(x), w.T())
		if !mat.EqualApprox(&rotated, diagonal(p, func(i int) float64 { return values[i] }), 1e-8) {
			t.Fatal("components do not diagonalise the covariance")
		}
		for i := range p {
			if row := w.RawRowView(i); floats.Max(row) < -floats.Min(row) {
				t.Fatalf("component %d has a negative largest entry", i)
			}
		}
		k := rapid.IntRange(1, p).Draw(t, "k")
		if !mat.Equal(d.Components(k), w.Slice(0, k, 0, p)) {
			t.Fatal("the first components depend on how many are asked for")
		}
	})
}

func TestCountIsTheSmallestThatReaches(t *testing.T) {
	d := pca.Decomposition{Values: []float64{0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1}}
	for threshold, want := range map[float64]int{1e-15: 1, 0.1: 1, 0.3: 3, 0.31: 4, 0.8: 8, 0.95: 10, 1: 10} {
		if got := d.Count(threshold); got != want {
			t.Errorf("Count(%v) = %d, want %d", threshold, got, want)
		}
	}
}

func TestDegenerateData(t *testing.T) {
	d := testenv.Must(pca.Fit(pca.RowsOf(mat.NewDense(3, 2, []float64{0.1, 7, 0.1, 7, 0.1, 7}))))(t)
	if d.Rank() != 0 || !mat.Equal(d.Components(2), mat.NewDense(2, 2, []float64{1, 0, 0, 1})) {
		t.Errorf("equal rows gave rank %d and components %v", d.Rank(), d.Components(2))
	}
	for name, x := range map[string]*mat.Dense{
		"one row": mat.NewDense(1, 2, nil), "NaN": mat.NewDense(2, 1, []float64{1, math.NaN()}),
	} {
		if _, err := pca.Fit(pca.RowsOf(x)); err == nil {
			t.Errorf("%s: no error", name)
		}
	}
}

func TestWhitenerMatchesItsDefinition(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		x := drawData(t)
		_, p := x.Dims()
		var eigen mat.EigenSym
		eigen.Factorize(covarianceOf(x), true)
		var want mat.Dense
		gains := diagonal(p, func(i int) float64 { return 1 / math.Sqrt(eigen.RawValues()[i]+1e-5) })
		want.Product(x, eigen.RawQ(), gains, eigen.RawQ().T())
		got := testenv.Must(pca.Fit(pca.RowsOf(x)))(t).Whitener(1e-5).Apply(x)
		got.Sub(got, &want)
		if mat.Norm(got, 2) > 1e-6*mat.Norm(&want, 2) {
			t.Fatalf("off by %v of %v", mat.Norm(got, 2), mat.Norm(&want, 2))
		}
	})
}

func TestScaler(t *testing.T) {
	nan := math.NaN()
	s := pca.FitScaler(pca.RowsOf(mat.NewDense(4, 6, []float64{
		1, 0.1, 2, nan, 1e300, 1e-300,
		1, 0.1, nan, nan, 1e300, 1e-300,
		3, 0.1, nan, nan, 3e300, 3e-300,
		3, 0.1, 6, nan, 3e300, 3e-300,
	})))
	for _, c := range []struct{ row, want []float64 }{
		{[]float64{4, 9, 6, 5, 4e300, 4e-300}, []float64{2, 0, math.Sqrt2, 0, 2, 2}},
		{[]float64{nan, nan, nan, nan, nan, nan}, make([]float64, 6)},
	} {
		if s.Apply(c.row); !floats.EqualApprox(c.row, c.want, 1e-12) {
			t.Errorf("got %v, want %v", c.row, c.want)
		}
	}
}

func TestMeanAngle(t *testing.T) {
	sin, cos := math.Sincos(30 * math.Pi / 180)
	a := mat.NewDense(2, 3, []float64{2, 0, 0, 1, 3, 0})
	b := mat.NewDense(2, 3, []float64{1, cos, sin, 0, 5 * cos, 5 * sin})
	if got := pca.MeanAngle(a, b); math.Abs(got-15) > 1e-5 {
		t.Errorf("angles of 0° and 30° gave a mean of %v", got)
	}
	if got := pca.MeanAngle(a, mat.NewDense(2, 3, nil)); !math.IsNaN(got) {
		t.Errorf("a zero matrix gave %v", got)
	}
}
