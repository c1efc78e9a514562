package view

import (
	"cmp"
	"math"
	"slices"

	"github.com/pcsweep/pcsweep/internal/sweep"
)

// Contest is how the methods did on one problem of one data set.
type Contest struct {
	// problem has only the parameters that vary on the data set, so that one with its own level of noise still meets the others.
	problem  sweep.Config
	entrants []entrant
}

type entrant struct {
	name string
	// handicap is above 0 for one that has lost seeds or breaks a constraint, and counts before the loss.
	handicap, loss float64
}

// Contests returns one for each problem of a data set, whose ranked configurations it takes in the grid's order.
// With `tune`, the tuned methods enter. Otherwise each method enters with its first in rank, and if there is
// only one method, every configuration does. All are scored on the sweep's TestedMetric.
func Contests(spec *sweep.Spec, contenders []Contender) (contests []Contest) {
	axes := spec.ProblemAxes()
	within := spec.WithinProblem()
	if spec.Tune != nil {
		for _, methods := range Tune(spec, contenders, 0) {
			contest := Contest{problem: axes.Of(methods[0].Params)}
			for _, m := range methods {
				contest.enter(spec, within.Describe(m.Params), lostShare(m.Seeds), m.Tested)
			}
			contests = append(contests, contest)
		}
		return contests
	}

	byMethod := spec.Varies(spec.Axis(sweep.MethodParam))
	if !byMethod && spec.Scattered() { // each data set's search tries other configurations
		return nil
	}
	for _, rivals := range sweep.ByProblem(axes, contenders, func(c Contender) sweep.Config { return c.Params }) {
		slices.SortStableFunc(rivals, func(a, b Contender) int { return a.Rank - b.Rank })
		contest := Contest{problem: axes.Of(rivals[0].Params)}
		entered := map[string]bool{}
		for _, c := range rivals {
			name := c.Params[sweep.MethodParam]
			if !byMethod {
				name = within.Describe(c.Params)
			}
			if entered[name] {
				continue
			}
			entered[name] = true
			handicap := lostShare(c.Seeds)
			if c.Infeasible {
				handicap += 2 // which is more than any share
			}
			contest.enter(spec, name, handicap, c.Tested)
		}
		contests = append(contests, contest)
	}
	return contests
}

func (c *Contest) enter(spec *sweep.Spec, name string, handicap float64, scores []float64) {
	loss := math.Inf(1)
	if mean := meanOver(scores).Mean; !math.IsNaN(mean) {
		loss = spec.Loss(mean)
	}
	c.entrants = append(c.entrants, entrant{name, handicap, loss})
}

// places returns a number for each of some entrants, which is lower for the better one and equal for a tie.
func (c *Contest) places(names []string) []float64 {
	ranked := slices.SortedFunc(slices.Values(c.entrants), func(a, b entrant) int {
		return cmp.Or(cmp.Compare(a.handicap, b.handicap), cmp.Compare(a.loss, b.loss))
	})
	placeOf := map[string]float64{}
	for i, e := range ranked {
		placeOf[e.name] = float64(i)
		if i > 0 && e.ties(ranked[i-1]) {
			placeOf[e.name] = placeOf[ranked[i-1].name]
		}
	}
	places := make([]float64, len(names))
	for i, name := range names {
		places[i] = placeOf[name]
	}
	return places
}

// ties allows for rounding, since equal accuracies in another order have another sum.
func (e entrant) ties(other entrant) bool {
	const rounding = 1e-12
	return e.handicap == other.handicap && (e.loss == other.loss || math.Abs(e.loss-other.loss) <= rounding*min(math.Abs(e.loss), math.Abs(other.loss)))
}
