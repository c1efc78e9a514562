package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	_ "github.com/pcsweep/pcsweep/internal/testenv"
)

func normals[T float32 | float64](rng *rand.Rand, n int) []T {
	x := make([]T, n)
	for i := range x {
		x[i] = T(rng.NormFloat64())
	}
	return x
}

func eachFamily(t *testing.T, test func(*testing.T, Family)) {
	for _, f := range Families() {
		t.Run(f.Name, func(t *testing.T) { test(t, f) })
	}
}

func TestAdam(t *testing.T) {
	const n, rate = 3 * Narrow, 0.01
	final := map[string][]float32{}
	eachFamily(t, func(t *testing.T, f Family) {
		rng := rand.New(rand.NewPCG(1, 2))
		pages := newArena(t)
		pages.reset(true)
		draw := func() []float32 { return guarded(pages, make([]float32, n)) }
		w, m, v, g := draw(), draw(), draw(), draw()
		var wantW, wantM, wantV [n]float64
		for step := 1; step <= 2000; step++ {
			for i := range g {
				g[i] = rng.Float32() - 0.5
			}
			if step > 20 {
				clear(g) // dead units
			}
			s := NewAdamStep(rate, step)
			f.Adam(w, m, v, g, &s)
			for i, g := range g {
				wantM[i] = 0.9*wantM[i] + 0.1*float64(g)
				wantV[i] = 0.999*wantV[i] + 0.001*float64(g)*float64(g)
				root := math.Sqrt(wantV[i] / (1 - math.Pow(0.999, float64(step))))
				wantW[i] -= rate * wantM[i] / (1 - math.Pow(0.9, float64(step))) / (root + 1e-8)
			}
		}
		for i := range w {
			if math.Abs(float64(w[i])-wantW[i]) > 1e-6 || m[i] != 0 {
				t.Errorf("weight %d = %v, want %v; its moment %v should be flushed", i, w[i], wantW[i], m[i])
			}
		}
		final[f.Name] = slices.Clone(w)
	})
	if !slices.Equal(final[Best.Name], final[portable.Name]) {
		t.Error("families differ in their bits")
	}
}

func TestBlend(t *testing.T) {
	eachFamily(t, func(t *testing.T, f Family) {
		pages := newArena(t)
		rapid.Check(t, func(t *rapid.T) {
			n := Narrow * rapid.IntRange(1, 5).Draw(t, "vectors")
			value := rapid.Float32Range(-10, 10)
			pages.reset(rapid.Bool().Draw(t, "guard after"))
			y := guarded(pages, rapid.SliceOfN(value, n, n).Draw(t, "y"))
			x := guarded(pages, rapid.SliceOfN(value, n, n).Draw(t, "x"))
			a := value.Draw(t, "a")
			b := value.Draw(t, "b")
			before := slices.Clone(y)
			f.Blend(y, x, a, b)
			for i := range y {
				want := float32(a*before[i]) + float32(b*x[i])
				if math.Abs(float64(want)) < leastBlended {
					want = 0
				}
				if y[i] != want {
					t.Fatalf("element %d is %v, want %v", i, y[i], want)
				}
			}
		})
		y := slices.Repeat([]float32{float32(math.NaN())}, Narrow)
		f.Blend(y, y, 1, 1)
		if !math.IsNaN(float64(y[0])) {
			t.Error("a NaN was flushed, which would hide that training diverged")
		}
	})
}

func TestTranspose(t *testing.T) {
	eachFamily(t, func(t *testing.T, f Family) {
		pages := newArena(t)
		rapid.Check(t, func(t *rapid.T) {
			rows, cols := Narrow*rapid.IntRange(1, 4).Draw(t, "down"), Narrow*rapid.IntRange(1, 4).Draw(t, "across")
			gap := rapid.IntRange(0, 5).Draw(t, "gap")
			dstRow, srcRow := rows+gap, cols+2*gap
			pages.reset(rapid.Bool().Draw(t, "guard after"))
			src := guarded(pages, normals[float32](rand.New(rand.NewPCG(3, 4)), rows*srcRow-2*gap))
			dst := guarded(pages, make([]float32, cols*dstRow-gap))
			f.Transpose(dst, dstRow, src, srcRow, rows, cols)
			for at, got := range dst {
				var want float32
				if i, j := at/dstRow, at%dstRow; j < rows {
					want = src[j*srcRow+i]
				}
				if got != want {
					t.Fatalf("element %d = %v, want %v", at, got, want)
				}
			}
		})
	})
}

func TestSoftmax(t *testing.T) {
	eachFamily(t, func(t *testing.T, f Family) {
		pages := newArena(t)
		rapid.Check(t, func(t *rapid.T) {
			classes, scale := rapid.IntRange(1, 20).Draw(t, "classes"), 1/float32(rapid.IntRange(1, 64).Draw(t, "batch"))
			logit := rapid.OneOf(rapid.Float32Range(-40, 40), rapid.SampledFrom([]float32{0, 1, -1e30}))
			logits := rapid.SliceOfN(logit, classes*Narrow, classes*Narrow).Draw(t, "logits")
			pages.reset(rapid.Bool().Draw(t, "guard after"))
			z, plain := guarded(pages, logits), slices.Clone(logits)
			var got, want Softmaxed
			f.Softmax(z, scale, &got)
			portable.Softmax(plain, scale, &want)
			if got != want || !slices.Equal(z, plain) {
				t.Fatalf("the bits differ from the portable kernel's: %v, want %v", got, want)
			}
			for i := range Narrow {
				var results []float32
				var sum float64
				for at := i; at < len(z); at += Narrow {
					results, sum = append(results, z[at]), sum+math.Exp(float64(logits[at]-got.Top[i]))
				}
				for c, p := range results {
					exact := float64(scale) * math.Exp(float64(logits[c*Narrow+i]-got.Top[i])) / sum
					if !(math.Abs(float64(p)-exact) <= 1e-6*exact+1e-26) {
						t.Fatalf("sample %d, class %d: %v, want %v", i, c, p, exact)
					}
				}
				if sum < 1 || math.Abs(float64(got.Sum[i])/sum-1) > 1e-6 || int(got.Class[i]) != slices.Index(results, slices.Max(results)) {
					t.Fatalf("sample %d: %+v for %v", i, got, results)
				}
			}
		})
	})
}

func TestSoftmaxShowsDivergence(t *testing.T) {
	eachFamily(t, func(t *testing.T, f Family) {
		nan, inf := float32(math.NaN()), float32(math.Inf(1))
		z := []float32{nan, 0, inf, 0, -inf, nan, inf, inf, 0, nan, 0, inf, -inf, nan, inf, -inf}
		var got Softmaxed
		f.Softmax(z, 1, &got)
		for i, sum := range got.Sum {
			if !math.IsNaN(float64(sum)) {
				t.Errorf("sample %d sums to %v", i, sum)
			}
		}
	})
}
