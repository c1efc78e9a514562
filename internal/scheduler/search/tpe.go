package search

import (
	"math"
	"math/rand/v2"
	"slices"
)

const (
	defaultBatch = 4
	startPoints  = 10  // Sobol points before the first model
	candidates   = 24  // drawn for each proposal
	goodShare    = 0.1 // of the finished points count as the best,
	mostGood     = 25  // up to this many, and their ties
)

// tpe is a multivariate tree-structured Parzen estimator (Bergstra et al., 2011). It fits one density to the best points and
// another to the rest, draws candidates from the first, and proposes the one where their ratio is highest.
// Pending points count among the rest, which spreads a batch out. Several metrics and constraints become one ranking: see byStanding.
type tpe struct {
	seed  int64
	batch int
}

func (x tpe) start() int { return max(startPoints, x.batch) }

func (x tpe) Batch(done, total int) int {
	return max(min(max(x.start()-done, x.batch), total-done), 0)
}

func (x tpe) Propose(s Space, history []Observation, n int) []Point {
	explore := sobol{x.seed}.chooser(s)
	good, weights, rest := split(byStanding(history))
	if len(good) == 0 {
		return propose(s, history, n, x.seed, explore)
	}
	promising := fit(s, good, weights)
	return propose(s, history, n, x.seed, func(index int, r *rand.Rand, t taken) Point {
		if index < x.start() {
			return explore(index, r, t)
		}
		others := slices.Concat(rest, t.added)
		return best(promising, fit(s, others, slices.Repeat([]float64{1}, len(others))), r, t)
	})
}

// best returns the most promising of some candidates, or nil if they are all taken.
func best(good, rest parzen, r *rand.Rand, t taken) Point {
	var winner Point
	highest := math.Inf(-1)
	for range candidates {
		p := good.draw(r)
		if t.has(p) {
			continue
		}
		if score := good.logDensity(p) - rest.logDensity(p); score > highest {
			winner, highest = p, score
		}
	}
	return winner
}

// split returns the best points, with weights that fall with rank, and the rest in their order. Only ranks count, so no loss is
// too large. Ties stay together, and a point is good only if it beats another: diverged points never are, nor any of a constant loss.
func split(history []Observation) (good []Point, weights []float64, rest []Point) {
	var losses []float64
	for _, o := range history {
		if !math.IsNaN(o.Loss) {
			losses = append(losses, o.Loss)
		}
	}
	slices.Sort(losses)
	share := min(int(math.Ceil(goodShare*float64(len(losses)))), mostGood)
	for _, o := range history {
		rank, _ := slices.BinarySearch(losses, o.Loss)
		if !math.IsNaN(o.Loss) && rank < share && o.Loss < losses[len(losses)-1] {
			good = append(good, o.Point)
			weights = append(weights, float64(share-rank))
		} else {
			rest = append(rest, o.Point)
		}
	}
	return good, weights, rest
}
