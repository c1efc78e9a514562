package search

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// observeAll is run for outcomes that have more than a loss.
func observeAll(x Sampler, s Space, total int, observe func(Point) Observation) []Observation {
	var history []Observation
	for len(history) < total {
		points := x.Propose(s, history, x.Batch(len(history), total))
		if len(points) == 0 {
			break
		}
		for _, p := range points {
			o := observe(p)
			if !o.succeeded() {
				o = Observation{Loss: o.Loss}
			}
			o.Point = p
			history = append(history, o)
		}
	}
	return history
}

// medianOverSeeds is the median of a score of searches.
func medianOverSeeds(algorithm string, score func(Sampler) float64) float64 {
	scores := make([]float64, 7)
	for seed := range scores {
		scores[seed] = score(sampler(algorithm, int64(seed)))
	}
	slices.Sort(scores)
	return scores[len(scores)/2]
}

func unitCube(dimensions int) Space { return slices.Repeat(Space{{Max: 1}}, dimensions) }

// bowl is the squared distance from the point whose coordinates all equal centre.
func bowl(p Point, centre float64) float64 {
	sum := 0.0
	for _, v := range p {
		sum += (v - centre) * (v - centre)
	}
	return sum
}

// drawOutcomes gives noise, further metrics and constraints, which are as wild as drawLoss's losses.
func drawOutcomes(t *rapid.T) func(Point) Observation {
	loss := drawLoss(t)
	noise := drawLoss(t)
	others := rapid.SliceOfN(rapid.Custom(drawLoss), 0, 3).Draw(t, "others")
	excess := rapid.SliceOfN(rapid.Custom(drawLoss), 0, 2).Draw(t, "excess")
	return func(p Point) Observation {
		o := Observation{Loss: loss(p), Noise: math.Abs(noise(p))}
		for _, f := range others {
			o.Others = append(o.Others, f(p))
		}
		for _, f := range excess {
			o.Excess = append(o.Excess, f(p))
		}
		return o
	}
}

func TestAnyOutcomesGiveValidPointsHoweverTheyAreAskedFor(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		x := sampler(rapid.SampledFrom([]string{"tpe", "gp"}).Draw(t, "algorithm"), rapid.Int64().Draw(t, "seed"))
		s := append(drawSpace(t, true), Dimension{Max: 1})
		history := observeAll(x, s, rapid.IntRange(10, 24).Draw(t, "done"), drawOutcomes(t))
		for _, want := range x.Propose(s, history, 4) {
			if got := x.Propose(s, history, 1); len(got) != 1 || got[0].Key() != want.Key() {
				t.Fatalf("point %d is %v, want %v", len(history), got, want)
			}
			history = append(history, Observation{Point: want, Loss: math.NaN()})
		}
		checkPoints(t, s, history)
	})
}

// The feasible points are a ball, 0.4% of the cube, far from the lowest loss. The best of them is on its surface.
func TestAConstrainedOptimumIsFound(t *testing.T) {
	const radius = 0.1
	optimum := math.Pow(0.6*math.Sqrt(3)-radius, 2)
	for algorithm, most := range map[string]float64{"gp": 0.01, "tpe": 0.15} {
		regret := medianOverSeeds(algorithm, func(x Sampler) float64 {
			least := math.Inf(1)
			for _, o := range observeAll(x, unitCube(3), 60, func(p Point) Observation {
				return Observation{Loss: bowl(p, 0.2), Excess: []float64{bowl(p, 0.8) - radius*radius}}
			}) {
				if o.feasible() {
					least = min(least, o.Loss)
				}
			}
			return least - optimum
		})
		if regret > most {
			t.Errorf("%s has a median regret of %v", algorithm, regret)
		}
	}
}

// The best trade-offs between two bowls lie on the line between their centres.
func TestTheWholeFrontIsApproached(t *testing.T) {
	widestGap := func(x Sampler) float64 {
		history := observeAll(x, unitCube(4), 60, func(p Point) Observation {
			return Observation{Loss: bowl(p, 0.2), Others: []float64{bowl(p, 0.8)}}
		})
		widest := 0.0
		for _, centre := range []float64{0.3, 0.4, 0.5, 0.6, 0.7} {
			nearest := math.Inf(1)
			for _, o := range history {
				nearest = min(nearest, math.Sqrt(bowl(o.Point, centre)))
			}
			widest = max(widest, nearest)
		}
		return widest
	}
	blind := medianOverSeeds("sobol", widestGap)
	for algorithm, share := range map[string]float64{"gp": 0.3, "tpe": 0.9} {
		if gap := medianOverSeeds(algorithm, widestGap); gap > share*blind {
			t.Errorf("%s stays %v from a part of the front, and sobol %v", algorithm, gap, blind)
		}
	}
}
