package kernel

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func drawProduct[T float32 | float64](t *rapid.T, pages *arena, widths ...int) Product[T] {
	rng := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
	p := Product[T]{
		M: rapid.IntRange(1, 30).Draw(t, "m"), K: rapid.IntRange(1, 40).Draw(t, "k"),
		Width: rapid.SampledFrom(widths).Draw(t, "width"), Mode: Mode(rapid.IntRange(0, 7).Draw(t, "mode")),
	}
	gap := rapid.IntRange(0, 5).Draw(t, "gap")
	p.ARow, p.AStep, p.BStep, p.CRow = p.K+gap, 1, p.Width+gap, p.Width+gap
	if rapid.Bool().Draw(t, "transposed") {
		p.ARow, p.AStep = 1, p.M+gap
	}
	pages.reset(rapid.Bool().Draw(t, "guard after"))
	draw := func(n int) []T { return guarded(pages, normals[T](rng, n)) }
	p.A, p.B = draw((p.M-1)*p.ARow+(p.K-1)*p.AStep+1), draw(p.K*p.BStep-gap)
	p.C, p.Gate, p.Ahead = draw(p.M*p.CRow-gap), draw(p.M*p.CRow-gap), draw(gap*gap)
	return p
}

func widthsOf(f Family) (widths []int) {
	for width := Narrow; width <= f.Width; width += Narrow {
		widths = append(widths, width)
	}
	return widths
}

// fused is x·y + z, rounded once.
func fused[T float32 | float64](x, y, z T) T {
	exact := new(big.Float).SetPrec(512).Mul(big.NewFloat(float64(x)), big.NewFloat(float64(y)))
	exact.Add(exact, big.NewFloat(float64(z)))
	if _, single := any(x).(float32); single {
		rounded, _ := exact.Float32()
		return T(rounded)
	}
	rounded, _ := exact.Float64()
	return T(rounded)
}

// checkProduct compares with the definition: fused steps in order of k.
func checkProduct[T float32 | float64](t *rapid.T, p Product[T], mul func(Product[T]), tolerance float64) {
	before := slices.Clone(p.C)
	mul(p)
	for at, got := range p.C {
		i, j := at/p.CRow, at%p.CRow
		if j >= p.Width {
			if got != before[at] {
				t.Fatalf("wrote outside the panel at (%d, %d)", i, j)
			}
			continue
		}
		var want T
		if p.Mode&Add != 0 {
			want = before[at]
		}
		for k := range p.K {
			want = fused(p.A[i*p.ARow+k*p.AStep], p.B[k*p.BStep+j], want)
		}
		if p.Mode&ReLU != 0 && want < 0 || p.Mode&Gated != 0 && p.Gate[at] <= 0 {
			want = 0
		}
		if !(math.Abs(float64(got-want)) <= tolerance) {
			t.Fatalf("(%d, %d) = %v, want %v", i, j, got, want)
		}
	}
}

func TestProducts(t *testing.T) {
	eachFamily(t, func(t *testing.T, f Family) {
		var single, double float64 // vector families must give the very bits
		if f.Name == portable.Name {
			single, double = 2e-5, 1e-13
		}
		pages := newArena(t)
		rapid.Check(t, func(t *rapid.T) {
			checkProduct(t, drawProduct[float32](t, pages, widthsOf(f)...), f.Mul32, single)
			checkProduct(t, drawProduct[float64](t, pages, Narrow), f.Mul64, double)
		})
	})
}

func TestBitsDoNotDependOnTiling(t *testing.T) {
	eachFamily(t, func(t *testing.T, f Family) {
		pages := newArena(t)
		rapid.Check(t, func(t *rapid.T) {
			whole := drawProduct[float32](t, pages, widthsOf(f)[1:]...)
			parts := slices.Clone(whole.C)
			f.Mul32(whole)
			for i := range whole.M {
				for j := 0; j < whole.Width; j += Narrow {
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
