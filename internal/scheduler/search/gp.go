package search

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/pcsweep/pcsweep/internal/scheduler/search/gp"
)

const (
	leastFinished = 5   // points before the first model
	mostModelled  = 112 // points, as a fit takes cubic time
	mostPending   = 256 // points that the models allow for; any further ones are Sobol's

	// The local model has localBase points, and localEach more for each dimension. It searches among the nearest localShare of them.
	localBase  = 10
	localEach  = 4
	localShare = 0.5

	// globalMargin keeps the global model from polishing the incumbent, which is the local one's job.
	globalMargin = 0.02
)

// gpSampler is Bayesian optimization: it models the losses by Gaussian processes, and proposes the point with the highest
// expected improvement. For one metric, two models take turns. The global one looks for better basins. The local one has
// only the points around the best, and so resolves detail that the global one's length scales are too coarse for.
type gpSampler struct {
	seed  int64
	batch int
}

func (x gpSampler) Batch(done, total int) int { return tpe(x).Batch(done, total) }

func (x gpSampler) Propose(s Space, history []Observation, n int) []Point {
	explore := sobol{x.seed}.chooser(s)
	whole := wholeRegion(s)
	finished, pending := bestFirst(history)
	if len(finished) < leastFinished || len(whole.dimensions) == 0 {
		return propose(s, history, n, x.seed, explore)
	}
	global := sync.OnceValue(func() *surrogate { return newSurrogate(whole, representatives(whole, finished)) })
	local := sync.OnceValue(func() *surrogate { return localSurrogate(global(), finished) })
	return propose(s, history, n, x.seed, func(index int, r *rand.Rand, t taken) Point {
		if index < tpe(x).start() || len(pending)+len(t.added) > mostPending || !global().informative() {
			return explore(index, r, t)
		}
		model := global()
		margin := globalMargin
		if index%2 == 1 && local() != nil {
			model = local()
			margin = 0
		}
		model.believe(slices.Concat(pending, t.added))
		return model.choose(margin, r, t)
	})
}

// bestFirst separates the finished observations, which it sorts, from the pending points.
func bestFirst(history []Observation) (finished []Observation, pending []Point) {
	for _, o := range history {
		if math.IsNaN(o.Loss) {
			pending = append(pending, o.Point)
		} else {
			finished = append(finished, o)
		}
	}
	ranked := byStanding(finished)
	order := sortedIndices(len(ranked), func(a, b int) int { return cmp.Compare(ranked[a].Loss, ranked[b].Loss) })
	return elementsAt(finished, order), pending
}

// modelSize is how many points each model may have, so that all of them together take about as long as one.
func modelSize(finished []Observation) int {
	metrics, constraints := outcomes(finished)
	return int(mostModelled / math.Pow(float64(metrics+constraints), 0.4))
}

// representatives cuts a long history down to its best points, and others that cover the space.
func representatives(whole region, finished []Observation) []Observation {
	n := modelSize(finished)
	return elementsAt(finished, spreadOut(whole.featuresOf(finished), whole.unordered, n/2, n))
}

// localSurrogate models the points nearest to the incumbent, by the global model's length scales. It returns nil
// if there is no single incumbent, or nothing to learn around it.
func localSurrogate(global *surrogate, finished []Observation) *surrogate {
	whole := global.region
	n := min(localBase+localEach*len(whole.dimensions), modelSize(finished)/2)
	if global.incumbent == nil || len(finished) < n {
		return nil
	}
	inputs := gp.NewInputs(whole.featuresOf(finished), whole.unordered)
	distances := make([]float64, len(finished))
	inputs.Distances(distances, whole.features(global.incumbent), global.metrics[0].Weights)
	order := sortedIndices(len(finished), func(a, b int) int { return cmp.Compare(distances[a], distances[b]) })
	near := elementsAt(finished, order[:n])
	local := newSurrogate(whole.around(global.incumbent, near[:int(localShare*float64(n))]), near)
	if !local.informative() {
		return nil
	}
	return local
}
