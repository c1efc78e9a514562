//go:build !race

package pcr

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	. "github.com/pcsweep/pcsweep/internal/testenv"
	"github.com/pcsweep/pcsweep/pcacore/internal/linalg"
)

func anyModel(t *rapid.T) *Model {
	m, noise := rapid.IntRange(1, 24).Draw(t, "features"), rapid.Float64Range(0, 2).Draw(t, "noise")
	if rapid.Bool().Draw(t, "isotropic") {
		return Must(Isotropic{m, rapid.Float64Range(0, 3).Draw(t, "signal"), noise}.Model())(t)
	}
	return Must(Latent{
		Features: m, Dim: rapid.IntRange(1, min(m, 6)).Draw(t, "dim"), Noise: noise,
		Alpha:      rapid.SampledFrom([]float64{0, 0.25, 1}).Draw(t, "alpha"),
		SNR:        rapid.Float64Range(0.05, 4).Draw(t, "snr"),
		Orthogonal: rapid.Bool().Draw(t, "orthogonal"),
	}.Model())(t)
}

func TestFitMatchesDenseComputation(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		model := anyModel(t)
		m, n := model.features, rapid.IntRange(1, 24).Draw(t, "rows")
		sizes := Sizes{n, 5, rapid.SampledFrom([]int{0, 0, 1, 7, 40}).Draw(t, "pretrain")}
		d := Must(model.Draw(sizes, rapid.Uint64().Draw(t, "seed")))(t)
		for _, k := range []int{rapid.IntRange(1, 30).Draw(t, "k"), Direct} {
			got := Must(d.Fit(k))(t)
			x, noise := mat.Matrix(padded(d.train.dense(min(n, m)), n, m)), d.noise
			from := x
			if sizes.Pretrain > 0 && k != Direct {
				from = padded(d.pretrain.dense(min(sizes.Pretrain, m)), sizes.Pretrain, m)
				x, noise = padded(d.labelled.transposed(m), m, n).T(), d.labelled.noise
			}
			v, values := components(from, k)
			if used := min(k, len(values)); got.Components != used || got.Capped != (k != Direct && k > used) {
				t.Fatalf("%d components at rank %d gave %+v", k, len(values), got)
			}
			a := estimator(x, v)
			want := denseRisk(model, x, a)
			near(t, "bias²", got.Risk.Bias2, want.Bias2, 1e-6*(1+want.Bias2))
			near(t, "variance", got.Risk.Variance, want.Variance, 1e-6*(1+want.Variance))

			beta, test := column(model.beta, m), padded(d.test.transposed(m), m, sizes.Test).T()
			y, truth := mul(x, beta), mul(test, beta)
			y.Add(y, column(noise, n))
			truth.Add(truth, column(d.test.noise, sizes.Test))
			mse := math.Pow(mat.Norm(minus(truth, mul(test, a, y)), 2), 2) / float64(sizes.Test)
			near(t, "the test error", got.TestMSE, mse, 1e-6*(1+mse))
		}
		zero := Must(d.Fit(Zero))(t)
		near(t, "the risk of predicting 0", zero.Risk.Total(), model.energy(model.beta)+model.noise, 1e-12)
	})
}

// This checks the reduced rows and the linear model against the definition,
// and the exact risk against Monte Carlo test error.
func TestDrawsAreDistributedAsPlainRows(t *testing.T) {
	const draws, k = 1500, 3
	for _, c := range []struct {
		Latent
		Sizes
	}{
		{Latent{Features: 25, Dim: 2, Alpha: 0.5, SNR: 0.3, Noise: 0.5}, Sizes{8, 10, 0}},
		{Latent{Features: 6, Dim: 4, Alpha: 0.25, SNR: 1}, Sizes{20, 10, 0}},
		{Latent{Features: 20, Dim: 2, SNR: 0.5, Noise: 1}, Sizes{15, 10, 6}},
		{Latent{Features: 9, Dim: 4, Alpha: 1, SNR: 0.5, Noise: 0.3, Orthogonal: true}, Sizes{15, 10, 30}},
	} {
		model, rng := Must(c.Model())(t), rand.New(rand.NewPCG(3, 4))
		q, _ := components(gaussian(rng, c.Dim, c.Features), c.Dim)
		var exact, gaps, plain, largest, plainLargest []float64
		for seed := range uint64(draws) {
			d := Must(model.Draw(c.Sizes, seed))(t)
			fit := Must(d.Fit(k))(t)
			exact, gaps = append(exact, fit.Risk.Total()), append(gaps, fit.TestMSE-fit.Risk.Total())
			largest = append(largest, Must(d.Spectrum())(t)[0])

			x, y := latentRows(c.Latent, q, c.Train, rng)
			v, values := components(x, k)
			if c.Pretrain > 0 {
				from, _ := latentRows(c.Latent, q, c.Pretrain, rng)
				v, _ = components(from, k)
			}
			test, truth := latentRows(c.Latent, q, c.Test, rng)
			plain = append(plain, math.Pow(mat.Norm(minus(truth, mul(test, estimator(x, v), y)), 2), 2)/float64(c.Test))
			plainLargest = append(plainLargest, values[0]*values[0]/float64(c.Train))
		}
		agree := func(what string, a, b []float64) {
			got, spread := meanAndError(a)
			want, other := meanAndError(b)
			near(t, fmt.Sprintf("%s of %+v", what, c), got, want, 4*math.Hypot(spread, other))
		}
		agree("the exact risk", exact, plain)
		agree("the largest eigenvalue", largest, plainLargest)
		agree("test error less the exact risk", gaps, []float64{0, 0})
	}
}

func TestLeadingRowsOfALongBandAreEnough(t *testing.T) {
	for _, g := range []Latent{
		{Features: 900, Dim: 20, Alpha: 0.25, SNR: 1},
		{Features: 800, Dim: 5, Alpha: 2, SNR: 0.001, Orthogonal: true},
	} {
		model := Must(g.Model())(t)
		b := model.band(800, stream(1, 0))
		whole, first := Must(b.block(800))(t), Must(b.block(firstBlock))(t)
		if first.settled == 0 {
			t.Fatalf("no component of %+v settles in the first block", g)
		}
		for _, k := range []int{1, first.settled, first.settled + 1} {
			got := Must(b.leading(k))(t)
			for i := range k {
				near(t, "an eigenvalue", got.squares[i], whole.squares[i], 1e-11*whole.squares[0])
				near(t, "a cosine", math.Abs(linalg.Dot(got.right.Row(i), whole.right.Row(i))), 1, 1e-11)
			}
		}
		for _, share := range []float64{0.001, 0.3, 0.95, 1} {
			near(t, "the count", float64(Must(b.count(share))(t)), float64(count(whole.squares, share)), 0)
		}
	}
}

func TestFitsDoNotDependOnEarlierOnes(t *testing.T) {
	model := Must(Latent{Features: 720, Dim: 8, SNR: 1, Noise: 1}.Model())(t)
	sizes := Sizes{30, 20, 700}
	used := Must(model.Draw(sizes, 7))(t)
	Must(used.Fit(600))(t)
	for _, k := range []int{Zero, 4, Direct} {
		got, want := Must(used.Fit(k))(t), Must(Must(model.Draw(sizes, 7))(t).Fit(k))(t)
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%d components gave %+v, and on a fresh draw %+v", k, got, want)
		}
	}
}

func TestCountReachesTheShare(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d := Must(anyModel(t).Draw(Sizes{rapid.IntRange(1, 24).Draw(t, "rows"), 1, 0}, 1))(t)
		share := rapid.Float64Range(0.01, 1).Draw(t, "share")
		values, r := Must(d.Spectrum())(t), Must(d.Count(share))(t)
		if goal := share * linalg.Sum(values); linalg.Sum(values[:r]) < goal*(1-1e-9) || linalg.Sum(values[:r-1]) >= goal {
			t.Fatalf("%d of %v for a share of %g", r, values, share)
		}
	})
}

func TestExtremeModelsGiveFiniteResults(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		extreme := rapid.SampledFrom([]float64{0, 1e-300, 1 / largest, 1, 800, largest})
		g := Latent{
			rapid.SampledFrom([]int{3, 4, 1e9}).Draw(t, "features"), 3,
			extreme.Draw(t, "alpha"), extreme.Draw(t, "snr"), extreme.Draw(t, "noise"), rapid.Bool().Draw(t, "orthogonal"),
		}
		model, err := g.Model()
		if err != nil && g.Orthogonal && g.SNR < 1/largest {
			return
		}
		Check(t, err)
		sizes := Sizes{rapid.IntRange(1, 5).Draw(t, "rows"), 2, rapid.IntRange(0, 5).Draw(t, "pretrain")}
		d := Must(model.Draw(sizes, 1))(t)
		for _, k := range []int{Zero, 1, 3, Direct} {
			limit, _ := model.Limit(sizes, k)
			scale, _ := model.TailScale(k, sizes.Pretrain)
			all := fmt.Sprint(Must(d.Fit(k))(t), limit, scale, model.LossFloor(k), model.OverlapLimits(sizes.Train))
			if strings.Contains(all, "NaN") || strings.Contains(all, "Inf") {
				t.Fatal(k, all)
			}
		}
	})
}

func errorOf[T any](_ T, err error) error { return err }

func TestBadModelsAndDrawsAreRefused(t *testing.T) {
	model := Must(Isotropic{3, 1, 1}.Model())(t)
	for want, err := range map[string]error{
		"0 features":           errorOf(Isotropic{}.Model()),
		"label noise is NaN":   errorOf(Isotropic{3, 1, math.NaN()}.Model()),
		"0 latent dimensions":  errorOf(Latent{Features: 3}.Model()),
		"cannot hold 4 latent": errorOf(Latent{Features: 3, Dim: 4}.Model()),
		"alpha is -1":          errorOf(Latent{Features: 3, Dim: 1, Alpha: -1}.Model()),
		"no signal":            errorOf(Latent{Features: 3, Dim: 1, Orthogonal: true}.Model()),
		"0 test":               errorOf(model.Draw(Sizes{Train: 3}, 0)),
		"on -1 components":     errorOf(Must(model.Draw(Sizes{3, 1, 0}, 0))(t).Fit(-1)),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}
