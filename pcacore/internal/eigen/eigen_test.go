package eigen

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/pcsweep/pcsweep/internal/testenv"
	"github.com/pcsweep/pcsweep/pcacore/internal/linalg"
)

type maker func(n int, rng *rand.Rand) *mat.SymDense

func entries(entry func(i, j, n int, rng *rand.Rand) float64) maker {
	return func(n int, rng *rand.Rand) *mat.SymDense {
		s := mat.NewSymDense(n, nil)
		for i := range n {
			for j := i; j < n; j++ {
				s.SetSym(i, j, entry(i, j, n, rng))
			}
		}
		return s
	}
}

func banded(diagonal, beside func(i, n int) float64) maker {
	return entries(func(i, j, n int, _ *rand.Rand) float64 {
		switch j - i {
		case 0:
			return diagonal(i, n)
		case 1:
			return beside(i, n)
		}
		return 0
	})
}

var gaussian = entries(func(_, _, _ int, rng *rand.Rand) float64 { return rng.NormFloat64() })

// spectrum hides given eigenvalues behind a random rotation.
func spectrum(value func(i, n int, rng *rand.Rand) float64) maker {
	return func(n int, rng *rand.Rand) *mat.SymDense {
		var qr mat.QR
		var q, scaled mat.Dense
		qr.Factorize(gaussian(n, rng))
		qr.QTo(&q)
		values := make([]float64, n)
		for i := range values {
			values[i] = value(i, n, rng)
		}
		scaled.Apply(func(_, j int, x float64) float64 { return x * values[j] }, &q)
		return mat.NewSymDense(n, linalg.Mul(&scaled, q.T()).RawMatrix().Data)
	}
}

func constant(x float64) func(int, int) float64 { return func(int, int) float64 { return x } }

var kinds = map[string]maker{
	"random":         gaussian,
	"zero":           banded(constant(0), constant(0)),
	"identity":       banded(constant(1), constant(0)),
	"diagonal":       banded(func(i, _ int) float64 { return float64(i*7%5 - 2) }, constant(0)),
	"Toeplitz":       banded(constant(2), constant(-1)),
	"hollow":         banded(constant(0), constant(1)),
	"barely coupled": banded(constant(1), func(i, _ int) float64 { return math.Pow(10, -float64(12+i%7)) }),
	"Wilkinson":      banded(func(i, n int) float64 { return math.Abs(float64(i - n/2)) }, constant(1)),
	"glued Wilkinson": banded(func(i, _ int) float64 { return math.Abs(float64(i%21 - 10)) },
		func(i, _ int) float64 { return max(1e-9, min(float64((i+1)%21), 1)) }),
	"ones":          entries(func(int, int, int, *rand.Rand) float64 { return 1 }),
	"sparse":        entries(func(_, _, n int, rng *rand.Rand) float64 { return float64(rng.IntN(n+1) / n) }),
	"graded down":   entries(func(i, j, _ int, rng *rand.Rand) float64 { return math.Ldexp(rng.NormFloat64(), -2*(i+j)) }),
	"graded up":     entries(func(i, j, n int, rng *rand.Rand) float64 { return math.Ldexp(rng.NormFloat64(), 2*(i+j-2*n)) }),
	"any magnitude": entries(func(_, _, _ int, rng *rand.Rand) float64 { return math.Ldexp(rng.NormFloat64(), -rng.IntN(200)) }),
	"geometric":     spectrum(func(i, n int, _ *rand.Rand) float64 { return math.Pow(1e-18, float64(i)/float64(n)) }),
	"repeated":      spectrum(func(i, _ int, _ *rand.Rand) float64 { return float64(i%3 - 1) }),
	"clustered": spectrum(func(i, _ int, rng *rand.Rand) float64 {
		return float64(1+i%4) + math.Ldexp(rng.Float64(), -20-10*(i%4))
	}),
	"low rank": spectrum(func(i, n int, _ *rand.Rand) float64 { return float64(max(n/4-i, 0)) }),
}

// scaled returns a copy of s times 2^exponent, with NaN where nothing may read.
func scaled(s *mat.SymDense, exponent int) *mat.SymDense {
	n := s.SymmetricDim()
	padded := mat.NewSymDense(n+1, slices.Repeat([]float64{math.NaN()}, (n+1)*(n+1))).SliceSym(0, n).(*mat.SymDense)
	for i := range n {
		for j := i; j < n; j++ {
			padded.SetSym(i, j, math.Ldexp(s.At(i, j), exponent))
		}
	}
	return padded
}

// check solves s × 2^exponent in every way, and compares with gonum's values for s.
func check(t rapid.TB, s *mat.SymDense, exponent int) {
	n := s.SymmetricDim()
	var reference mat.EigenSym
	if !reference.Factorize(s, false) {
		t.Fatal("gonum did not converge")
	}
	want := reference.Values(nil)
	slices.Reverse(want)
	norm, slack := max(want[0], -want[n-1]), float64(4*n+32)*epsilon
	near := func(what string, got, want, unit float64) {
		if !(math.Abs(got-want) <= slack*unit) {
			t.Fatalf("%s is %v, want %v: off by %.0f ε", what, got, want, math.Abs(got-want)/unit/epsilon)
		}
	}
	system, values := testenv.Must(Solve(scaled(s, exponent)))(t), testenv.Must(Values(scaled(s, exponent)))(t)
	low, high := Extremes(scaled(s, exponent))
	near("the lower extreme", math.Ldexp(low, -exponent), want[n-1], norm)
	near("the upper extreme", math.Ldexp(high, -exponent), want[0], norm)
	near("the largest value", math.Ldexp(Largest(scaled(s, exponent)), -exponent), want[0], norm)

	v := system.Vectors(n)
	var image, gram mat.Dense
	image.Mul(v, mat.DenseCopyOf(s))
	gram.Mul(v, v.T())
	for i := range n {
		value := math.Ldexp(system.Values[i], -exponent)
		near("a value", value, want[i], norm)
		near("a value without its vector", math.Ldexp(values[i], -exponent), want[i], norm)
		gram.Set(i, i, gram.At(i, i)-1)
		for j := range n {
			near("an entry of Sv", image.At(i, j), value*v.At(i, j), norm)
			near("an entry of VVᵀ − I", gram.At(i, j), 0, 1)
		}
	}
	if k := 1 + n/3; !mat.Equal(system.Vectors(k), v.Slice(0, k, 0, n)) {
		t.Fatal("the first vectors depend on how many are asked for")
	}
}

func TestEveryKindMatchesGonum(t *testing.T) {
	for name, kind := range kinds {
		for _, n := range []int{1, 2, 3, forwardBlock, forwardBlock + 1, backBlock + 9} {
			t.Run(fmt.Sprint(name, " ", n), func(t *testing.T) { check(t, kind(n, rand.New(rand.NewPCG(1, 2))), 0) })
		}
	}
	t.Run("several blocks in a merge", func(t *testing.T) { check(t, gaussian(mergeRows+70, rand.New(rand.NewPCG(1, 2))), 0) })
}

func TestAnySizeAndScaleMatchesGonum(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		kind := kinds[rapid.SampledFrom(slices.Sorted(maps.Keys(kinds))).Draw(t, "kind")]
		s := kind(rapid.IntRange(1, 70).Draw(t, "n"), rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0)))
		check(t, s, rapid.SampledFrom([]int{0, -750, -520, 520, 1000}).Draw(t, "exponent"))
	})
}

func TestTheEndsOfTheRange(t *testing.T) {
	for _, unit := range []float64{math.SmallestNonzeroFloat64, 0x1p1021} {
		got := testenv.Must(Solve(mat.NewSymDense(2, []float64{3 * unit, unit, unit, 3 * unit})))(t).Values
		if math.Abs(got[0]/unit-4) > 1e-14 || math.Abs(got[1]/unit-2) > 1e-14 {
			t.Errorf("in units of %v the values are %v, want 4 and 2", unit, got)
		}
	}
}

func TestEntriesThatAreNotFinite(t *testing.T) {
	for _, x := range []float64{math.NaN(), math.Inf(1), math.Inf(-1)} {
		bad := func() *mat.SymDense { return mat.NewSymDense(2, []float64{1, x, x, 1}) }
		_, solveErr := Solve(bad())
		_, valuesErr := Values(bad())
		low, high := Extremes(bad())
		if !errors.Is(solveErr, ErrNotFinite) || !errors.Is(valuesErr, ErrNotFinite) ||
			!math.IsNaN(low) || !math.IsNaN(high) || !math.IsNaN(Largest(bad())) {
			t.Errorf("%v gave %v, %v, %v and %v", x, solveErr, valuesErr, low, high)
		}
	}
}

func BenchmarkSolve(b *testing.B) {
	for _, n := range []int{150, 784, 3072} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			s, work := gaussian(n, rand.New(rand.NewPCG(1, 2))), mat.NewSymDense(n, nil)
			for b.Loop() {
				work.CopySym(s)
				testenv.Must(Solve(work))(b).Vectors(n)
			}
		})
	}
}
