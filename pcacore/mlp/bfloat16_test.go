package mlp

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	. "github.com/pcsweep/pcsweep/internal/testenv"
)

func eightBits(x float64) float64 {
	rounded, _ := new(big.Float).SetPrec(8).SetFloat64(x).Float64()
	return rounded
}

func TestRoundingToBFloat16(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		// Twelve bits make a tie common.
		x := math.Ldexp(float64(rapid.IntRange(-4096, 4096).Draw(t, "digits")), rapid.IntRange(-120, 110).Draw(t, "exponent"))
		if got := float64(toBFloat16(float32(x))); got != eightBits(x) {
			t.Fatalf("%v is rounded to %v, want %v", x, got, eightBits(x))
		}
	})
	if nan := toBFloat16(math.Float32frombits(0x7fffffff)); !math.IsNaN(float64(nan)) || !math.IsInf(float64(toBFloat16(math.MaxFloat32)), 1) {
		t.Errorf("NaN became %v, and the largest number %v", nan, toBFloat16(math.MaxFloat32))
	}
}

func TestABFloat16StepRoundsEveryOperandAndNoWeight(t *testing.T) {
	const rows, rate = 8, 0.5
	rng := rand.New(rand.NewPCG(1, 1))
	rounded := func(m mat.Matrix) *mat.Dense {
		var r mat.Dense
		r.Apply(func(_, _ int, x float64) float64 { return eightBits(x) }, m)
		return &r
	}
	product := func(a, b mat.Matrix) *mat.Dense {
		var c mat.Dense
		c.Mul(rounded(a), rounded(b))
		return &c
	}
	layer := func(in, out int) Layer {
		return Layer{In: in, Out: out, Weights: uniform(rng, in*out, 1), Activation: Linear}
	}
	x, y := layer(5, rows), layer(1, rows)
	n := Network{layer(5, 4), layer(4, 1)}

	hidden := product(x.Matrix(), n[0].Matrix().T())
	gradient := product(hidden, n[1].Matrix().T())
	gradient.Sub(gradient, y.Matrix())
	gradient.Scale(2.0/rows, gradient)
	steps := []*mat.Dense{product(product(gradient, n[1].Matrix()).T(), x.Matrix()), product(gradient.T(), hidden)}

	options := Options{BatchSize: rows, LearningRate: rate, Optimizer: SGD, BFloat16: true}
	trainer := Must(NewTrainer(n, options, Samples{X: x.Weights, Targets: y.Weights}))(t)
	Must(trainer.Epoch(t.Context(), rng.Perm(rows)))(t)
	for i, l := range trainer.Network() {
		want := n[i].Matrix().RawMatrix().Data
		floats.AddScaled(want, -rate, steps[i].RawMatrix().Data)
		// One operand left unrounded would show at about 1e-3.
		if gap := floats.Distance(l.Matrix().RawMatrix().Data, want, math.Inf(1)); !(gap < 1e-6) {
			t.Errorf("layer %d is off by %g", i, gap)
		}
	}
}
