package gp

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"
)

func TestASkewedLossIsWarped(t *testing.T) {
	eachSeed(func(r *rand.Rand) {
		m := Fit(sample(r, 40, func(x []float64) float64 { return math.Exp(5 * wave(x)) }))
		if m.warp.logs == 0 {
			t.Errorf("the warp is %+v", m.warp)
		}
	})
}

func TestStretchIsTheInverseOfTheWarpsSlope(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := warp{best: -1, unit: 0.5, logs: rapid.IntRange(0, 2).Draw(t, "logs")} // a unit is 1
		v := rapid.Float64Range(-5, 50).Draw(t, "value")
		const h = 1e-6
		slope := (w.apply(v+h) - w.apply(v-h)) / (2 * h)
		if got := w.logStretch(w.apply(v)); math.Abs(got+math.Log(slope)) > 1e-5 {
			t.Fatalf("the log stretch is %v, and the slope %v", got, slope)
		}
	})
}

func TestAnyLossesGiveFinitePredictions(t *testing.T) {
	extremes := []float64{0, 5e-324, 1e-300, 1, 2, 1e30, -math.MaxFloat64, math.MaxFloat64, math.Inf(1)}
	rapid.Check(t, func(t *rapid.T) {
		d := sample(drawRandom(t), 12, wave)
		d.Y = rapid.SliceOfN(rapid.SampledFrom(extremes), 12, 12).Draw(t, "losses")
		d.Y[11] = 1 // one must be finite
		d.Noise = rapid.SliceOfN(rapid.SampledFrom([]float64{0, 0.1, 1e300, math.Inf(1)}), 12, 12).Draw(t, "noise")
		d.X[1] = d.X[0]
		m := Fit(d)
		p := m.Predict([]float64{0.5, 0.5, 0})
		if sum := p.LogImprovement(0) + p.LogBelow(m.Warp(0)); math.IsNaN(sum) || math.IsInf(sum, 0) {
			t.Fatalf("the prediction is %+v, and its scores add up to %v", p, sum)
		}
	})
}

func TestFailuresAreTheWorst(t *testing.T) {
	for _, y := range [][]float64{{3, 5, math.Inf(1)}, {3, 3, math.Inf(1)}} {
		for _, c := range candidates(Data{Y: y, Noise: make([]float64, 3)}) {
			if c.values[2] != slices.Max(c.values) || c.values[2] <= c.values[0] {
				t.Errorf("%v became %v", y, c.values)
			}
		}
	}
}

func TestVariancesArePooled(t *testing.T) {
	got := pool([]float64{1, 0, 9}, []int{0, 1, 2})
	if want := []float64{4, 5, 6}; !floats.EqualApprox(got, want, 1e-12) {
		t.Errorf("got %v, want %v", got, want)
	}
}
