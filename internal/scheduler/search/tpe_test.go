package search

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

var mixed = Space{
	{Choices: 4},
	{Choices: 6, Ordered: true},
	{Min: 1e-5, Max: 1, Log: true},
	{Min: 1, Max: 50, Integer: true},
	{Max: 1, When: []Condition{{0, []int{1, 3}}}},
}

// mixedLoss has its minimum, 0, close to where training diverges.
func mixedLoss(p Point) float64 {
	if p[2] > 0.03 {
		return math.Inf(1)
	}
	loss := []float64{0.5, 0.3, 0.8, 0}[int(p[0])] + math.Abs(p[1]-4)/8 + math.Abs(math.Log10(p[2])+2)/2 + math.Abs(p[3]-35)/40
	if !math.IsNaN(p[4]) {
		loss += math.Abs(p[4]-0.2) / 2
	}
	return loss
}

func TestTPEHalvesRandomSearchsRegret(t *testing.T) {
	median := func(algorithm string) float64 {
		regrets := slices.Repeat([]float64{math.Inf(1)}, 15)
		for seed := range regrets {
			for _, o := range run(sampler(algorithm, int64(seed)), mixed, 80, mixedLoss) {
				regrets[seed] = min(regrets[seed], o.Loss)
			}
		}
		slices.Sort(regrets)
		return regrets[len(regrets)/2]
	}
	if tpe, random := median("tpe"), median("random"); tpe > random/2 {
		t.Errorf("median regret %v, and random search's %v", tpe, random)
	}
}

func TestDivergedPointsOnlyRankLast(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		x := sampler("tpe", rapid.Int64().Draw(t, "seed"))
		finite := func(p Point) float64 { return min(8*mixedLoss(p), 100) }
		if !slices.Equal(keys(run(x, mixed, 22, mixedLoss)), keys(run(x, mixed, 22, finite))) {
			t.Fatal("losses of the same ranks gave another search")
		}
	})
}

func TestAdaptiveSamplersExploreWhileLossesSayNothing(t *testing.T) {
	for _, algorithm := range []string{"tpe", "gp"} {
		for _, loss := range []float64{0.5, math.Inf(1), math.NaN()} {
			constant := func(Point) float64 { return loss }
			if !slices.Equal(keys(run(sampler(algorithm, 1), mixed, 50, constant)), keys(run(sampler("sobol", 1), mixed, 50, constant))) {
				t.Errorf("%s: a constant loss of %v left the Sobol sequence", algorithm, loss)
			}
		}
	}
}

func TestTiesAreGoodTogether(t *testing.T) {
	var history []Observation
	for i, loss := range []float64{2, 1, math.NaN(), 1, math.Inf(1), 1} {
		history = append(history, Observation{Point: Point{float64(i)}, Loss: loss})
	}
	good, weights, rest := split(history)
	if !slices.Equal(slices.Concat(good...), Point{1, 3, 5}) || !slices.Equal(weights, []float64{1, 1, 1}) || len(rest) != 3 {
		t.Errorf("good %v with weights %v, and the rest %v", good, weights, rest)
	}
}

func TestDensitiesIntegrateToOne(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := Space{{Choices: 3}, {Max: 1, When: []Condition{{0, []int{1}}}}}
		points := sampler("random", rapid.Int64().Draw(t, "seed")).Propose(s, nil, rapid.IntRange(0, 20).Draw(t, "points"))
		z := fit(s, points, slices.Repeat([]float64{2}, len(points)))
		const steps = 500
		sum := math.Exp(z.logDensity(Point{0, math.NaN()})) + math.Exp(z.logDensity(Point{2, math.NaN()}))
		for i := range steps {
			sum += math.Exp(z.logDensity(Point{1, (float64(i) + 0.5) / steps})) / steps
		}
		if math.Abs(sum/3-1) > 1e-3 {
			t.Fatalf("the integral is %v", sum/3)
		}
	})
}

func BenchmarkTPEBatchAfter1000(b *testing.B) {
	history := run(sampler("random", 1), mixed, 1000, mixedLoss)
	for b.Loop() {
		sampler("tpe", 1).Propose(mixed, history, defaultBatch)
	}
}
