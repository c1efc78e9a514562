package search

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
)

func leastLoss(history []Observation) float64 {
	least := math.Inf(1)
	for _, o := range history {
		least = min(least, o.Loss)
	}
	return least
}

func TestGPHalvesTPEsRegret(t *testing.T) {
	regret := func(x Sampler) float64 { return leastLoss(run(x, mixed, 80, mixedLoss)) }
	if gp, tpe := medianOverSeeds("gp", regret), medianOverSeeds("tpe", regret); gp > tpe/2 {
		t.Errorf("median regret %v, and tpe's %v", gp, tpe)
	}
}

func TestGPFindsAMinimumBesideHugeLosses(t *testing.T) {
	for _, huge := range []float64{1e6, 1e300, math.Inf(1)} {
		regret := medianOverSeeds("gp", func(x Sampler) float64 {
			return leastLoss(run(x, unitCube(2), 40, func(p Point) float64 {
				if p[0] > 0.6 {
					return huge
				}
				return bowl(p, 0.3)
			}))
		})
		if regret > 1e-3 { // 40 random points would reach about 5e-3
			t.Errorf("beside losses of %v, the median regret is %v", huge, regret)
		}
	}
}

func TestDimensionsWithOneValueChangeNothing(t *testing.T) {
	s := unitCube(2)
	history := run(sampler("sobol", 1), s, 30, func(p Point) float64 { return bowl(p, 0.3) })
	want := sampler("gp", 1).Propose(s, history, 4)
	for i, o := range history {
		history[i].Point = slices.Concat(Point{0, 2}, o.Point)
	}
	for i, got := range sampler("gp", 1).Propose(slices.Concat(Space{{Choices: 1}, {Min: 2, Max: 2}}, s), history, 4) {
		if !slices.Equal(got[2:], want[i]) {
			t.Errorf("point %d is %v, want %v", i, got[2:], want[i])
		}
	}
}

func TestGPKeepsAwayFromPendingPoints(t *testing.T) {
	s := unitCube(3)
	for seed := range int64(7) {
		x := sampler("gp", seed)
		history := run(x, s, 10, func(p Point) float64 { return math.Sin(9*p[0]) + bowl(p, 0.5) })
		points := x.Propose(s, history, 8)
		for i, p := range points {
			for _, q := range points[:i] {
				if distance := floats.Distance(p, q, 2); distance < 0.01 {
					t.Errorf("seed %d: %v is %v from the pending %v", seed, p, distance, q)
				}
			}
		}
	}
}

func TestGPProposesBeyondThePendingPointsThatItModels(t *testing.T) {
	history := run(sampler("gp", 1), mixed, 10, mixedLoss)
	for _, p := range sampler("random", 1).Propose(mixed, history, mostPending-2) {
		history = append(history, Observation{Point: p, Loss: math.NaN()})
	}
	if got := sampler("gp", 1).Propose(mixed, history, 6); len(got) != 6 {
		t.Errorf("got %d points, want 6", len(got))
	}
}

// One loss lies far below the curve that the others follow. Only its noise says whether that is luck.
func TestNoiseDecidesWhetherALuckyLossIsTheIncumbent(t *testing.T) {
	incumbent := func(noise float64) float64 {
		var history []Observation
		for i := range 11 {
			p := Point{float64(i) / 10}
			history = append(history, Observation{Point: p, Loss: bowl(p, 0.3), Noise: noise})
		}
		history[7].Loss = -0.02
		return newSurrogate(wholeRegion(unitCube(1)), history).incumbent[0]
	}
	if got := incumbent(0.1); math.Abs(got-0.3) > 0.15 {
		t.Errorf("with much noise the incumbent is at %v", got)
	}
	if got := incumbent(1e-4); got != 0.7 {
		t.Errorf("with little noise the incumbent is at %v", got)
	}
}

func TestALongHistoryIsCutToItsBestAndACover(t *testing.T) {
	s := unitCube(2)
	finished, _ := bestFirst(run(sampler("random", 1), s, 1000, func(p Point) float64 { return bowl(p, 0) }))
	kept := representatives(wholeRegion(s), finished)
	if len(kept) != mostModelled || !slices.Equal(keys(kept[:20]), keys(finished[:20])) {
		t.Fatalf("%d points are kept, or not the best", len(kept))
	}
	for _, o := range finished {
		near := func(k Observation) bool { return math.Hypot(k.Point[0]-o.Point[0], k.Point[1]-o.Point[1]) < 0.15 }
		if !slices.ContainsFunc(kept, near) {
			t.Errorf("nothing is kept near %v", o.Point)
		}
	}
}

// BenchmarkProposeAfter1000 times one proposal, in turn by gp's global and by its local model.
func BenchmarkProposeAfter1000(b *testing.B) {
	for _, c := range []struct{ dimensions, metrics, constraints, pending int }{
		{5, 1, 0, 0}, {10, 1, 0, 0}, {32, 1, 0, 0}, {64, 1, 0, 0}, {10, 1, 0, 255}, {10, 1, 2, 0}, {10, 2, 0, 0}, {10, 4, 0, 0}, {10, 4, 2, 255},
	} {
		s := slices.Concat(mixed, unitCube(c.dimensions-len(mixed)))
		history := observeAll(sampler("random", 1), s, 1001+c.pending, func(p Point) Observation {
			rest := p[len(mixed):]
			o := Observation{Loss: mixedLoss(p) + bowl(rest, 0.3), Noise: 0.01}
			o.Others = []float64{bowl(rest, 0.8), p[3], p[3] * p[1]}[:c.metrics-1]
			o.Excess = []float64{p[3] - 45, bowl(rest, 0.5) - 0.6}[:c.constraints]
			return o
		})
		for i := range c.pending {
			history[i] = Observation{Point: history[i].Point, Loss: math.NaN()}
		}
		for _, algorithm := range []string{"gp", "tpe"} {
			name := fmt.Sprintf("%s/dimensions=%d,metrics=%d,constraints=%d,pending=%d", algorithm, c.dimensions, c.metrics, c.constraints, c.pending)
			b.Run(name, func(b *testing.B) {
				for turn := 0; b.Loop(); turn++ {
					sampler(algorithm, 1).Propose(s, history[:len(history)-turn%2], 1)
				}
			})
		}
	}
}
