package linalg

import (
	"math"
	"math/rand/v2"
	"runtime"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/pcsweep/pcsweep/internal/clock"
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
		if !mat.EqualApprox(SymmetricMul(a, a.T()), &outer, 1e-11) {
			t.Fatal("SymmetricMul differs")
		}
	})
}

func TestOptionsChangeOnlyTheirBlock(t *testing.T) {
	size := rapid.SampledFrom([]int{0, 1, 7, 8, 17, blockRows + 5})
	rapid.Check(t, func(t *rapid.T) {
		m, k, n := size.Draw(t, "m"), size.Draw(t, "k"), size.Draw(t, "n")
		switch rapid.IntRange(0, 19).Draw(t, "long side") {
		case 0:
			k += blockTerms
		case 1:
			n += blockColumns
		case 2:
			m, k, n = blockColumns+9, 2, blockColumns+9
		}
		o := rapid.SampledFrom([]Options{0, Add, Subtract}).Draw(t, "mode") | rapid.SampledFrom([]Options{0, Triangle}).Draw(t, "part")
		a, b, before := draw(t, m+1, k+1), draw(t, k+1, n+1), draw(t, m+2, n+2)
		c := mat.DenseCopyOf(before)
		Multiply(ViewOf(c).Slice(1, m+1, 1, n+1), ViewOf(a).Slice(1, m+1, 1, k+1), ViewOf(b).Slice(1, k+1, 1, n+1), o)
		for i := range m + 2 {
			for j := range n + 2 {
				want := before.At(i, j)
				if i >= 1 && i <= m && j >= 1 && j <= n {
					if o&Triangle != 0 && j < i {
						continue
					}
					var sum float64
					for l := 1; l <= k; l++ {
						sum += a.At(i, l) * b.At(l, j)
					}
					want = [...]float64{0: sum, Add: want + sum, Subtract: want - sum}[o&^Triangle]
				}
				if !(math.Abs(c.At(i, j)-want) <= 1e-11) {
					t.Fatalf("(%d, %d) is %v, want %v", i, j, c.At(i, j), want)
				}
			}
		}
	})
}

func TestSolveRootMatchesGonum(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.IntRange(1, 50).Draw(t, "n")
		s, x := Outer(draw(t, n, 2*n+5)), draw(t, n, rapid.IntRange(1, 20).Draw(t, "columns"))
		var cholesky mat.Cholesky
		var back mat.Dense
		cholesky.Factorize(s)
		if back.Mul(cholesky.RawU().T(), SolveRoot(s, x)); !mat.EqualApprox(&back, x, 1e-11) {
			t.Fatal("Uᵀ times the result is not X")
		}
		if s.SetSym(n-1, n-1, 0); SolveRoot(s, x) != nil {
			t.Fatal("a matrix that is not positive definite was factorised")
		}
	})
}

func BenchmarkAddOuter(b *testing.B) {
	for _, p := range []int{784, 3072} {
		b.Run(strconv.Itoa(p), func(b *testing.B) {
			s, block := mat.NewSymDense(p, nil), mat.NewDense(blockTerms, p, nil)
			block.Apply(func(i, j int, _ float64) float64 { return float64(i - j) }, block)
			runtime.LockOSThread()
			defer runtime.UnlockOSThread()
			began := clock.Now()
			for b.Loop() {
				AddOuter(s, block.T())
			}
			b.ReportMetric(float64(b.N)*blockTerms*float64(p*(p+1))/float64(clock.Now()-began), "GFLOP/s")
		})
	}
}
