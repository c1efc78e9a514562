//go:build !race

package pcr

import (
	"cmp"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	. "github.com/pcsweep/pcsweep/internal/testenv"
)

func TestLimitOfDirect(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n, m := rapid.IntRange(1, 500).Draw(t, "rows"), rapid.IntRange(1, 100000).Draw(t, "features")
		got, ok := Must(Isotropic{m, 2, 0.5}.Model())(t).Limit(Sizes{Train: n}, Direct)
		if ok == (m == n) {
			t.Fatal("the limit's presence is", ok)
		}
		gamma := float64(m) / float64(n)
		want := 4*(1-1/gamma) + 0.25/(gamma-1) + 0.25
		if m < n {
			want = 0.25*gamma/(1-gamma) + 0.25
		}
		if ok {
			near(t, "the limit", got.Total(), want, 1e-6*want)
		}
	})
}

func TestWhereThereIsNoLimit(t *testing.T) {
	for _, c := range []struct {
		Latent
		Sizes
		k    int
		want bool
	}{
		{Latent{Features: 5, Dim: 5, SNR: 1}, Sizes{Train: 40}, 3, false},
		{Latent{Features: 40, Dim: 5, SNR: 1}, Sizes{Train: 40}, 40, false},
		{Latent{Features: 40, Dim: 5, SNR: 1}, Sizes{Train: 40}, Direct, false},
		{Latent{Features: 40, Dim: 5, SNR: 1}, Sizes{Train: 40}, 39, true},
		{Latent{Features: 40, Dim: 5, SNR: 1}, Sizes{Train: 40}, Zero, true},
		{Latent{Features: 40, Dim: 5, SNR: 1}, Sizes{Train: 40, Pretrain: 40}, 3, false},
		{Latent{Features: 40, Dim: 5, SNR: 1, Orthogonal: true}, Sizes{Train: 40}, 3, false},
	} {
		if got, ok := Must(c.Model())(t).Limit(c.Sizes, c.k); ok != c.want || (got.Total() > 0) != c.want {
			t.Errorf("%+v gave %v, %v", c, got, ok)
		}
	}
}

func TestDensityIntegratesToTheClosedForms(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		gamma, theta := rapid.Float64Range(0.01, 30).Draw(t, "gamma"), rapid.Float64Range(0.1, 2.8).Draw(t, "theta")
		low, high := Edges(gamma)
		integral := func(power float64) float64 {
			return quad.Fixed(func(s float64) float64 { return MarchenkoPastur(gamma, s) * math.Pow(s, power) },
				1+gamma+2*math.Sqrt(gamma)*math.Cos(theta), high, 400, nil, 0)
		}
		mass, moment := upperTail(gamma, theta)
		near(t, "the mass", mass, integral(0), 1e-7)
		near(t, "the moment", moment, integral(-1), 1e-7)
		near(t, "the density outside", MarchenkoPastur(gamma, low)+MarchenkoPastur(gamma, high+1), 0, 0)
	})
}

func TestIsotropicDrawsApproachTheLimit(t *testing.T) {
	for _, m := range []int{60, 200, 4000} {
		model, sizes := Must(Isotropic{m, 1, 1}.Model())(t), Sizes{200, 1, 0}
		var biases, variances []float64
		for seed := range uint64(20) {
			risk := Must(Must(model.Draw(sizes, seed))(t).Fit(25))(t).Risk
			biases, variances = append(biases, risk.Bias2), append(variances, risk.Variance)
		}
		limit, _ := model.Limit(sizes, 25)
		bias, spread := meanAndError(biases)
		variance, _ := meanAndError(variances)
		near(t, "bias²", bias, limit.Bias2, 4*spread)
		near(t, "variance", variance, limit.Variance, 0.02*limit.Variance)
	}
}

func TestOverlapsApproachTheirLimits(t *testing.T) {
	// At γ = 2, eigenvalues near 13, 5, 2.3 and 1.4, and then three of 7.
	for _, g := range []Latent{{Features: 8000, Dim: 4, Alpha: 1.1, SNR: 0.0022}, {Features: 8000, Dim: 3, SNR: 0.00225}} {
		model := Must(g.Model())(t)
		limits, means := model.OverlapLimits(4000), make([]float64, 2)
		const draws = 5
		for seed := range uint64(draws) {
			for i, overlap := range Must(Must(model.Draw(Sizes{1, 1, 4000}, seed))(t).Fit(2))(t).Overlaps {
				means[i] += overlap / draws
			}
		}
		for i, mean := range means {
			near(t, "an overlap", mean, limits[i], 0.03)
		}
		if g.Alpha > 0 {
			near(t, "the limit of a spike under the edge", limits[3], 0, 0)
		}
	}
}

// sorted returns C's axes and eigenvalues, largest first.
func sorted(m *Model) (axes []int, s []float64) {
	axes = DrawColumns(m.features, m.features, 0)
	slices.SortStableFunc(axes, func(a, b int) int { return cmp.Compare(m.variance(b), m.variance(a)) })
	for _, j := range axes {
		s = append(s, m.variance(j))
	}
	return axes, s
}

func TestProjectionLossIdentity(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const d, rows = 4, 20
		m := rapid.IntRange(d+2, 30).Draw(t, "features")
		model := Must(Latent{
			m, d, rapid.SampledFrom([]float64{0, 0.25, 2}).Draw(t, "alpha"), rapid.Float64Range(0.05, 2).Draw(t, "snr"), 0,
			rapid.Bool().Draw(t, "orthogonal"),
		}.Model())(t)
		draw := Must(model.Draw(Sizes{5, 1, rows}, rapid.Uint64().Draw(t, "seed")))(t)
		axes, s := sorted(model)
		for _, k := range []int{d - 2, d, d + 2} {
			v, _ := components(padded(draw.pretrain.dense(min(rows, m)), rows, m), k)
			var want, floor, best, scale float64
			for i := range d {
				if best += s[i]; i >= k {
					floor += s[i]
				}
			}
			for i := range k {
				for j, axis := range axes {
					if o := v.At(axis, i) * v.At(axis, i); i < d {
						want += o * (s[i] - s[j])
					} else {
						want -= o * s[j]
					}
					if j > i {
						scale += 4.0 / rows * s[j] * (s[j] + mat.Trace(covariance(model))) / math.Abs(s[i]-s[j])
					}
				}
			}
			got := Must(draw.Fit(k))(t).ExcessLoss
			near(t, "the excess by its definition", got, best-mat.Trace(mul(v.T(), covariance(model), v)), 1e-8)
			near(t, "the excess by the identity", got, want+floor, 1e-8)
			near(t, "the floor", model.LossFloor(k), floor, 1e-12)
			c, ok := model.TailScale(k, rows)
			if ok == (k > d || math.IsInf(scale, 0)) {
				t.Fatal("the bound of", k, "components is", c, ok, "and its plain sum", scale)
			} else if ok {
				near(t, "the bound", c, scale, 1e-9*scale)
			}
		}
	})
}

func TestFrequenciesStayUnderTheTailBound(t *testing.T) {
	const draws, rows = 1000, 200
	model := Must(Latent{Features: 6, Dim: 2, Alpha: 1, SNR: 1}.Model())(t)
	for k := 1; k <= 2; k++ {
		c, ok := model.TailScale(k, rows)
		if !ok {
			t.Fatal("the bound is vacuous")
		}
		var excesses []float64
		for seed := range uint64(draws) {
			excesses = append(excesses, Must(Must(model.Draw(Sizes{1, 1, rows}, seed))(t).Fit(k))(t).ExcessLoss-model.LossFloor(k))
		}
		for _, bound := range []float64{0.9, 0.5, 0.1} {
			var frequency float64
			for _, excess := range excesses {
				if excess > c/bound {
					frequency += 1.0 / draws
				}
			}
			near(t, "the frequency", frequency, 0, bound)
		}
		// The bound is Markov's inequality, so it bounds the mean too.
		mean, _ := meanAndError(excesses)
		t.Logf("k = %d: c = %.3g, mean %.3g, largest %.3g", k, c, mean, slices.Max(excesses))
		if slices.Min(excesses) < 0 || mean > c {
			t.Errorf("excesses start at %g and have mean %g, with a scale of %g", slices.Min(excesses), mean, c)
		}
	}
}
