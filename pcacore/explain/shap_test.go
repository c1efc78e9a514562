package explain

import (
	"math"
	"math/rand/v2"
	"testing"

	"pgregory.net/rapid"

	"github.com/pcsweep/pcsweep/internal/testenv"
	"github.com/pcsweep/pcsweep/pcacore/mlp"
)

func flat(rows [][]float32) (x []float32) {
	for _, row := range rows {
		x = append(x, row...)
	}
	return x
}

func reference(t *testing.T) (n mlp.Network, background []float32, rows mlp.Samples, want *Attribution) {
	var file struct {
		Layers []struct {
			Weight [][]float32
			Bias   []float32
		}
		Background, Rows [][]float32
		Expected         struct {
			Base   []float64     `json:"base_logits"`
			Values [][][]float64 `json:"values_by_row_feature_class"`
		}
	}
	testenv.Reference(t, "shap.json", &file)
	for _, l := range file.Layers {
		n = append(n, mlp.Layer{In: len(l.Weight[0]), Out: len(l.Weight), Weights: flat(l.Weight), Bias: l.Bias, Activation: mlp.ReLU})
	}
	n[0].Activation, n[len(n)-1].Activation = mlp.Linear, mlp.Linear
	want = newAttribution(len(file.Rows), classesOf(n), n[0].In)
	want.Base = file.Expected.Base
	for i, row := range file.Expected.Values {
		for j, values := range row {
			for class, v := range values {
				want.Local[i][class][j] = v
			}
		}
	}
	return n, flat(file.Background), mlp.Samples{X: flat(file.Rows)}, testenv.Must(want.summarise())(t)
}

func near(t rapid.TB, what string, got, want []float64, tolerance float64) {
	if len(got) != len(want) {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
	for j := range want {
		if !(math.Abs(got[j]-want[j]) <= tolerance) {
			t.Fatalf("%s: entry %d is %v, want %v", what, j, got[j], want[j])
		}
	}
}

func sameLocal(t rapid.TB, got, want *Attribution, tolerance float64) {
	for i, row := range want.Local {
		for class, values := range row {
			near(t, "local values", got.Local[i][class], values, tolerance)
		}
	}
}

func TestSHAPMatchesTheReference(t *testing.T) {
	n, background, rows, want := reference(t)
	for _, budget := range []int{510, 0, MaxCoalitions} {
		got := testenv.Must(SHAP{Background: background, Coalitions: budget}.Explain(t.Context(), n, rows))(t)
		sameLocal(t, got, want, 1e-5)
		near(t, "base", got.Base, want.Base, 1e-5)
		near(t, "overall", got.Overall, want.Overall, 1e-5)
	}
}

func TestSampledSHAPConverges(t *testing.T) {
	const seeds = 20
	n, background, rows, want := reference(t)
	last := 1.0 // the distance of all zeros
	for _, budget := range []int{4, 16, 64, 128, 256, 500} {
		var mean float64
		for seed := range uint64(seeds) {
			got := testenv.Must(SHAP{background, budget, seed}.Explain(t.Context(), n, rows))(t)
			mean += testenv.Must(Distance(want, got))(t) / seeds
		}
		t.Logf("%d coalitions: %.4f", budget, mean)
		if mean >= last {
			t.Errorf("%d coalitions are off by %v, and fewer by %v", budget, mean, last)
		}
		last = mean
	}
	if last > 0.01 {
		t.Errorf("nearly all coalitions are off by %v", last)
	}
}

// A plain fit is at its worst with about as many pairs as features, and with fewer it misses most of the values.
func TestSmallBudgetsStayNearALargeOne(t *testing.T) {
	const p = 100
	rng := rand.New(rand.NewPCG(1, 1))
	n, background, rows := network(rng, Shape{Features: p, Classes: 2, Width: 16, HiddenLayers: 3}), gaussian(rng, 20*p, 1), mlp.Samples{X: gaussian(rng, 3*p, 1)}
	want := testenv.Must(SHAP{background, 200 * p, 1}.Explain(t.Context(), n, rows))(t)
	for _, budget := range []int{1, p / 2, 2*p - 2, 2 * p, 2*p + 10, 3 * p, 4 * p, 8 * p, 16*p - 2, 16 * p} {
		got := testenv.Must(SHAP{background, budget, 2}.Explain(t.Context(), n, rows))(t)
		off := testenv.Must(Distance(want, got))(t)
		if t.Logf("%d coalitions: %.3f", budget, off); off > 0.4 {
			t.Errorf("%d coalitions are off by %v", budget, off)
		}
	}
}
