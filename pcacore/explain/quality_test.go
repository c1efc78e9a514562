package explain

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/pcsweep/pcsweep/internal/testenv"
	"github.com/pcsweep/pcsweep/pcacore/mlp"
)

func linear(first, last []float32, width int) mlp.Network {
	return mlp.Network{
		{In: len(first) / width, Out: width, Weights: first, Activation: mlp.Linear},
		{In: width, Out: len(last) / width, Weights: last, Activation: mlp.Linear},
	}
}

func TestRankings(t *testing.T) {
	importance := []float64{5, 1, 3, 3, 0}
	if got := Top(importance, 9); !slices.Equal(got, []int{0, 2, 3, 1, 4}) {
		t.Errorf("the order is %v", got)
	}
	near(t, "fidelity", []float64{Fidelity(importance, 1), Fidelity(importance, 2), Fidelity(importance, 4)}, []float64{1, 0.5, 1}, 0)
	if got := Overlap(importance, []float64{0, 9, 8, 7, 0}, 3); got != 2 {
		t.Errorf("the overlap is %d, want 2", got)
	}
}

func TestFaithfulness(t *testing.T) {
	// The logits are 0, x₀ + 2x₁ and 0.
	n, rows := linear([]float32{1, 2}, []float32{0, 1, 0}, 1), mlp.Samples{X: []float32{1, 1, -1, -1, 2, 0}, Labels: []int32{1, 0, 1}}
	curves := testenv.Must(Faithfulness(n, rows, [][]float64{{2, 1}, {1, 2}, {0, 0}}))(t)
	zero, one := func(z float64) float64 { return 1 / (2 + math.Exp(z)) }, func(z float64) float64 { return 1 / (1 + 2*math.Exp(-z)) }
	for class, want := range [][]float64{{zero(-3) - zero(-2), zero(-3) - zero(0)}, {(one(3) - one(1)) / 2, (one(3)+one(2))/2 - one(0)}} {
		near(t, "drops and AOPC", append(curves[class].Drops, curves[class].AOPC), append(want, floats.Sum(want)/2), 1e-6)
	}
	if c := curves[2]; c.Rows != 0 || !math.IsNaN(c.AOPC) || curves[1].Rows != 2 || rows.X[0] != 1 {
		t.Errorf("got %v, and the rows are now %v", curves, rows.X)
	}
}

func TestStabilityAndDistance(t *testing.T) {
	of := func(values ...float64) *Attribution { return &Attribution{Local: [][][]float64{{values}}} }
	got := []float64{testenv.Must(Stability(of(1, 5), of(2, 5), of(6, 5)))(t), testenv.Must(Distance(of(3, 4), of(3, 3)))(t), testenv.Must(Distance(of(0), of(0)))(t)}
	near(t, "stability and distances", got, []float64{3.5, 0.2, 0}, 1e-12)
	for _, models := range [][]*Attribution{nil, {of(1)}, {of(1), of(1, 2)}, {of(1), {}}, {of(1), nil}} {
		if _, err := Stability(models...); err == nil {
			t.Errorf("%v were compared", models)
		}
	}
}

func TestIndirectSpreadsByTheLoadings(t *testing.T) {
	n := linear([]float32{0.6, 0.8, 0.8, -0.6}, []float32{2, -1}, 2)
	// The first component has mean 0 and deviation 5, and the second row's 0.03 is under 1% of that.
	s, rows := SHAP{Background: []float32{3, 4, -3, -4}}, mlp.Samples{X: []float32{1, 2, 0.85, -0.6}}
	in := testenv.Must(s.Indirect(t.Context(), n, rows))(t)
	near(t, "components", slices.Concat(in.Components.Local[0][0], in.Components.Local[1][0]), []float64{4.4, 0.4, 0.06, -1.04}, 1e-5)
	near(t, "spread", slices.Concat(in.Spread(0, 0)...), []float64{1.2, -0.8, 3.2, 1.2}, 1e-5)
	near(t, "spread near the mean", slices.Concat(in.Spread(1, 0)...), []float64{0.06 * 0.36, -0.68, 0.06 * 0.64, -0.36}, 1e-5)
	near(t, "summed", in.Features.Local[0][0], []float64{0.4, 4.4}, 1e-5)
	near(t, "map", slices.Concat(in.Map(0)...), []float64{0.6 * 2.23, 0.8 * 0.72, 0.8 * 2.23, 0.6 * 0.72}, 1e-5)
	n[0].Activation = mlp.ReLU
	if _, err := s.Indirect(t.Context(), n, rows); err == nil {
		t.Error("a first layer with ReLU passed for components")
	}
}

func TestEveryExplainerKeepsTheContract(t *testing.T) {
	rng, shape := rand.New(rand.NewPCG(1, 1)), Shape{Features: 3, Classes: 2, Width: 4, HiddenLayers: 2}
	n, diverged, huge := network(rng, shape), network(rng, shape), network(rng, shape)
	diverged[1].Weights[0] = float32(math.Inf(1))
	for _, l := range huge {
		copy(l.Weights, slices.Repeat([]float32{1e30}, len(l.Weights)))
	}
	rows := mlp.Samples{X: []float32{1, 2, 3, 0, 1, 0}, Labels: []int32{0, 1}}
	shap := SHAP{Background: gaussian(rng, 6, 1)}
	refuses := func(e Explainer, n mlp.Network, rows mlp.Samples, want string) {
		t.Helper()
		if _, err := e.Explain(t.Context(), n, rows); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%T: got %v, want %q", e, err, want)
		}
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for _, e := range []Explainer{shap, Saliency{}, Permutation{}} {
		refuses(e, nil, rows, "needs a layer")
		refuses(e, diverged, rows, "not finite")
		refuses(e, n, mlp.Samples{}, "whole rows of 3")
		refuses(e, n, mlp.Samples{X: rows.X[:4]}, "whole rows of 3")
		refuses(e, n, mlp.Samples{X: []float32{0, float32(math.NaN()), 0}}, "row 0, feature 1 is NaN")
		if _, err := e.Explain(cancelled, n, rows); !errors.Is(err, context.Canceled) {
			t.Errorf("%T after a cancellation: %v", e, err)
		}
		if few, many := e.Cost(shape, 1), e.Cost(shape, 1000); !(0 < few.Seconds && few.Seconds < many.Seconds && 0 < few.Bytes && few.Bytes < many.Bytes) {
			t.Errorf("%T costs %v for a row and %v for many", e, few, many)
		}
	}
	refuses(SHAP{}, n, rows, "background")
	refuses(SHAP{Background: rows.X, Coalitions: -1}, n, rows, "out of range")
	refuses(shap, huge, rows, "output is not finite")
	refuses(Permutation{}, huge, rows, "output is not finite")
	refuses(Permutation{Repeats: -1}, n, rows, "too few")
	refuses(Permutation{}, n, mlp.Samples{X: rows.X}, "0 labels")
	refuses(Permutation{}, n, mlp.Samples{X: rows.X, Labels: []int32{0, 2}}, "0 to 1")
}
