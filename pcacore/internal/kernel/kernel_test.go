package kernel

import (
	"fmt"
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

func drawProduct[T float32 | float64](t *rapid.T, widths ...int) Product[T] {
	rng := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
	p := Product[T]{
		M: rapid.IntRange(1, 20).Draw(t, "m"), K: rapid.IntRange(1, 40).Draw(t, "k"),
		Width: rapid.SampledFrom(widths).Draw(t, "width"), Mode: Mode(rapid.IntRange(0, 3).Draw(t, "mode")),
	}
	gap := rapid.IntRange(0, 5).Draw(t, "gap")
	p.ARow, p.AStep, p.BStep, p.CRow = p.K+gap, 1, p.Width+gap, p.Width+gap
	if rapid.Bool().Draw(t, "transposed") {
		p.ARow, p.AStep = 1, p.M+gap
	}
	p.A, p.B = normals[T](rng, (p.M+gap)*(p.K+gap)), normals[T](rng, p.K*p.BStep)
	p.C, p.Gate = normals[T](rng, (p.M+1)*p.CRow), normals[T](rng, p.M*p.CRow)
	return p
}

func checkProduct[T float32 | float64](t *rapid.T, p Product[T], mul func(Product[T]), tolerance float64) {
	before := slices.Clone(p.C)
	mul(p)
	for at, got := range p.C {
		i, j := at/p.CRow, at%p.CRow
		if i >= p.M || j >= p.Width {
			if got != before[at] {
				t.Fatalf("wrote outside the panel at (%d, %d)", i, j)
			}
			continue
		}
		var want float64
		for k := range p.K {
			want += float64(p.A[i*p.ARow+k*p.AStep]) * float64(p.B[k*p.BStep+j])
		}
		switch {
		case p.Mode == Add:
			want += float64(before[at])
		case p.Mode == ReLU:
			want = max(want, 0)
		case p.Mode == Gated && p.Gate[at] <= 0:
			want = 0
		}
		if math.Abs(float64(got)-want) > tolerance {
			t.Fatalf("(%d, %d) = %v, want %v", i, j, got, want)
		}
	}
}

func TestProducts(t *testing.T) {
	eachFamily(t, func(t *testing.T, f Family) {
		rapid.Check(t, func(t *rapid.T) {
			checkProduct(t, drawProduct[float32](t, Narrow, Wide), f.Mul32, 2e-5)
			checkProduct(t, drawProduct[float64](t, Narrow), f.Mul64, 1e-13)
		})
	})
}

func TestBitsDoNotDependOnTiling(t *testing.T) {
	eachFamily(t, func(t *testing.T, f Family) {
		rapid.Check(t, func(t *rapid.T) {
			whole := drawProduct[float32](t, Wide)
			parts := slices.Clone(whole.C)
			f.Mul32(whole)
			for i := range whole.M {
				for _, j := range []int{0, Narrow} {
					p := whole
					p.M, p.Width = 1, Narrow
					p.A, p.B, p.C, p.Gate = p.A[i*p.ARow:], p.B[j:], parts[i*p.CRow+j:], p.Gate[i*p.CRow+j:]
					f.Mul32(p)
				}
			}
			if !slices.Equal(parts, whole.C) {
				t.Fatal("row by row differs from the whole panel")
			}
		})
	})
}

func TestReLUKeepsNaN(t *testing.T) {
	eachFamily(t, func(t *testing.T, f Family) {
		c := make([]float32, Narrow)
		f.Mul32(Product[float32]{M: 1, K: 1, Width: Narrow, Mode: ReLU, A: []float32{float32(math.NaN())}, B: make([]float32, Narrow), C: c})
		if !math.IsNaN(float64(c[0])) {
			t.Errorf("got %v, which would hide a divergence", c[0])
		}
	})
}

func TestShortSlicePanics(t *testing.T) {
	eachFamily(t, func(t *testing.T, f Family) {
		defer func() {
			if recover() == nil {
				t.Error("no panic")
			}
		}()
		x := make([]float32, Wide)
		f.Mul32(Product[float32]{M: 2, K: 1, Width: Wide, A: x, B: x, C: x, CRow: Wide})
	})
}

func TestAdam(t *testing.T) {
	const n, rate = 3 * Narrow, 0.01
	final := map[string][]float32{}
	eachFamily(t, func(t *testing.T, f Family) {
		rng := rand.New(rand.NewPCG(1, 2))
		w, m, v := make([]float32, n), make([]float32, n), make([]float32, n)
		var wantW, wantM, wantV [n]float64
		for step := 1; step <= 2000; step++ {
			g := normals[float32](rng, n)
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
		final[f.Name] = w
	})
	if !slices.Equal(final[Best.Name], final[portable.Name]) {
		t.Error("families differ in their bits")
	}
}

func TestTranspose(t *testing.T) {
	eachFamily(t, func(t *testing.T, f Family) {
		const dstRow, srcRow = 11, 16
		src, dst := normals[float32](rand.New(rand.NewPCG(3, 4)), Narrow*srcRow), make([]float32, Narrow*dstRow)
		f.Transpose(dst, dstRow, src, srcRow)
		for at, got := range dst {
			var want float32
			if i, j := at/dstRow, at%dstRow; j < Narrow {
				want = src[j*srcRow+i]
			}
			if got != want {
				t.Fatalf("element %d = %v, want %v", at, got, want)
			}
		}
	})
}

func BenchmarkPanel(b *testing.B) {
	for _, f := range Families() {
		for _, k := range []int{44, 753} {
			b.Run(fmt.Sprintf("%s/k=%d", f.Name, k), func(b *testing.B) {
				rng := rand.New(rand.NewPCG(1, 1))
				p := Product[float32]{
					M: 64, K: k, Width: Wide, A: normals[float32](rng, 64*k), ARow: k, AStep: 1,
					B: normals[float32](rng, k*Wide), BStep: Wide, C: make([]float32, 64*Wide), CRow: Wide,
				}
				for b.Loop() {
					f.Mul32(p)
				}
				b.ReportMetric(float64(2*64*Wide*k*b.N)/float64(b.Elapsed()), "GFLOP/s")
			})
		}
	}
}
