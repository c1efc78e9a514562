//go:build !race

package pcr

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	. "github.com/pcsweep/pcsweep/internal/testenv"
)

func TestRidgeMatchesDenseComputation(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		model := anyModel(t)
		m := model.features
		n := rapid.IntRange(1, 24).Draw(t, "rows")
		penalty := rapid.Float64Range(0.001, 10).Draw(t, "penalty")
		d := Must(model.Draw(Sizes{Train: n, Test: 5}, rapid.Uint64().Draw(t, "seed")))(t)
		before := Must(d.Fit(Direct))(t)
		got := Must(d.Ridge(penalty))(t)

		x := padded(d.train.dense(min(n, m)), n, m)
		damped := mul(x.T(), x)
		for j := range m {
			damped.Set(j, j, damped.At(j, j)+float64(n)*penalty)
		}
		var a mat.Dense
		Check(t, a.Solve(damped, x.T()))
		want := denseRisk(model, x, &a)
		near(t, "bias²", got.Risk.Bias2, want.Bias2, 1e-6*(1+want.Bias2))
		near(t, "variance", got.Risk.Variance, want.Variance, 1e-6*(1+want.Variance))
		near(t, "the risk of least squares after ridge", Must(d.Fit(Direct))(t).Risk.Total(), before.Risk.Total(), 0)
	})
}

func TestRidgeApproachesItsLimit(t *testing.T) {
	const n = 200
	for _, model := range []*Model{
		Must(Isotropic{Features: 100, Signal: 1, Noise: 1}.Model())(t),
		Must(Isotropic{Features: n, Signal: 1, Noise: 1}.Model())(t),
		Must(Latent{Features: 600, Dim: 10, Alpha: 0.25, SNR: 0.1, Noise: 0.5}.Model())(t),
	} {
		for _, penalty := range []float64{0.1, 2} {
			var biases, variances []float64
			for seed := range uint64(20) {
				risk := Must(Must(model.Draw(Sizes{Train: n, Test: 1}, seed))(t).Ridge(penalty))(t).Risk
				biases = append(biases, risk.Bias2)
				variances = append(variances, risk.Variance)
			}
			limit, _ := model.RidgeLimit(n, penalty)
			// A limit is off by a few parts in n.
			bias, spread := meanAndError(biases)
			near(t, "bias²", bias, limit.Bias2, 4*spread+4*limit.Bias2/n)
			variance, spread := meanAndError(variances)
			near(t, "variance", variance, limit.Variance, 4*spread+4*limit.Variance/n)
		}
	}
}

func TestShiftedDrawsAreDistributedAsPlainRows(t *testing.T) {
	const draws, k = 1500, 3
	for _, c := range []struct {
		Latent
		Sizes
		shift float64
	}{
		{Latent{Features: 25, Dim: 2, Alpha: 0.5, SNR: 1, Noise: 0.3}, Sizes{15, 10, 6}, 0.6},
		{Latent{Features: 6, Dim: 3, Alpha: 0.25, SNR: 1}, Sizes{20, 10, 30}, 1},
		{Latent{Features: 9, Dim: 3, SNR: 0.5, Noise: 0.3, Orthogonal: true}, Sizes{15, 10, 4}, 0.5},
	} {
		model := Must(c.Model())(t)
		rng := rand.New(rand.NewPCG(3, 4))
		both, _ := components(gaussian(rng, 2*c.Dim, c.Features), 2*c.Dim)
		frame := mat.DenseCopyOf(both)
		q := frame.Slice(0, c.Features, 0, c.Dim)
		var turned, towards mat.Dense
		turned.Scale(math.Cos(c.shift*math.Pi/2), q)
		towards.Scale(math.Sin(c.shift*math.Pi/2), frame.Slice(0, c.Features, c.Dim, 2*c.Dim))
		turned.Add(&turned, &towards)

		var exact, plain []float64
		for seed := range uint64(draws) {
			exact = append(exact, Must(Must(model.Draw(c.Sizes, seed))(t).FitShifted(k, c.shift))(t).Risk.Total())

			from, _ := latentRows(c.Latent, &turned, c.Pretrain, rng)
			v, _ := components(from, k)
			x, y := latentRows(c.Latent, q, c.Train, rng)
			test, truth := latentRows(c.Latent, q, c.Test, rng)
			plain = append(plain, math.Pow(mat.Norm(minus(truth, mul(test, estimator(x, v), y)), 2), 2)/float64(c.Test))
		}
		got, spread := meanAndError(exact)
		want, other := meanAndError(plain)
		near(t, fmt.Sprintf("the risk of %+v", c), got, want, 4*math.Hypot(spread, other))
	}
}

func TestKernelRiskIsTheMeanTestError(t *testing.T) {
	model := Must(Latent{Features: 6, Dim: 2, SNR: 1, Noise: 1}.Model())(t)
	for _, k := range []int{Zero, 3, 12} {
		var gaps []float64
		for seed := range uint64(600) {
			d := Must(model.Draw(Sizes{Train: 20, Test: 30}, seed))(t)
			fit := Must(d.Kernel(t.Context(), Kernel{Gamma: 0.25, Landmarks: 15}))(t).Fit(k)
			gaps = append(gaps, fit.TestMSE-fit.Risk.Total())
		}
		gap, spread := meanAndError(gaps)
		near(t, fmt.Sprintf("with %d components, test error less the risk", k), gap, 0, 4*spread)
	}
}

// A kernel that is far wider than the rows are apart is linear in them.
func TestAWideKernelHasTheRiskOfOrdinaryComponents(t *testing.T) {
	model := Must(Latent{Features: 30, Dim: 3, SNR: 0.5, Noise: 0.5}.Model())(t)
	const n = 150
	var gaps []float64
	for seed := range uint64(20) {
		d := Must(model.Draw(Sizes{Train: n, Test: 500}, seed))(t)
		kernel := Must(d.Kernel(t.Context(), Kernel{Gamma: 1e-4, Landmarks: n}))(t).Fit(3)
		intercept := kernel.Risk.Noise / n
		gaps = append(gaps, kernel.Risk.Total()-intercept-Must(d.Fit(3))(t).Risk.Total())
	}
	gap, spread := meanAndError(gaps)
	near(t, "the difference in risk", gap, 0, 4*spread)
}

func TestVariantsOnOddTables(t *testing.T) {
	x := mat.NewDense(7, 3, nil)
	table := tableOf(x, []float64{1, 2, 3, 4, 5, math.NaN(), math.NaN()})
	s := Split{[]int{0, 1, 2}, []int{3, 4}, []int{0, 1, 2}}
	kernel := Kernel{Gamma: 1, Landmarks: 9}
	from := Pretraining{Rows: []int{5, 6}, Shift: 0.5}
	plain := Must(FitTable(t.Context(), table, s))(t)
	for name, p := range map[string]Prediction{
		"ridge":      Must(plain.Ridge(1))(t),
		"kernel":     Must(FitKernel(t.Context(), table, s, kernel))(t).Predict(1),
		"pretrained": Must(Must(FitPretrained(t.Context(), table, s, from))(t).Predict(1))(t),
	} {
		if p.Components != 0 || p.TestMSE != 6.5 {
			t.Errorf("on constant columns %s gave %+v", name, p)
		}
	}

	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	narrow := Must(Must(Latent{Features: 5, Dim: 3, SNR: 1}.Model())(t).Draw(Sizes{4, 1, 4}, 0))(t)
	refusals := map[string]error{
		"penalty is 0":      errorOf(plain.Ridge(0)),
		"penalty is NaN":    errorOf(narrow.Ridge(math.NaN())),
		"the gamma 0":       errorOf(FitKernel(t.Context(), table, s, Kernel{Landmarks: 2})),
		"canceled":          errorOf(FitKernel(cancelled, table, s, kernel)),
		"from 0 to 6":       errorOf(FitPretrained(t.Context(), table, s, Pretraining{Rows: []int{5, 7}})),
		"shift is 2":        errorOf(FitPretrained(t.Context(), table, s, Pretraining{from.Rows, 2})),
		"no room to turn 3": errorOf(narrow.FitShifted(1, 0.5)),
	}
	x.Set(4, 1, math.Inf(1))
	refusals["row 4, column 1 is +Inf"] = errorOf(FitKernel(t.Context(), table, s, kernel))
	for want, err := range refusals {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}
