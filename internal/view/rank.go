package view

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pcsweep/pcsweep/internal/sweep"
)

// rank gives each configuration its rank and its baseline, within its problem.
// Those that diverge or fail come behind those that do not, since a mean over the
// surviving seeds would flatter them. Those that a search stopped come behind
// those that went further, and those that lost a race behind those with more
// seeds. Only then does the metric decide. One that breaks a constraint is behind all that do not.
func rank(spec *sweep.Spec, summaries []*Summary) {
	order := slices.Clone(summaries)
	sortByRank(spec, order)
	byProblem := map[string][]*Summary{}
	for _, c := range order {
		problem := spec.Problem(c.Params)
		byProblem[problem] = append(byProblem[problem], c)
		c.Rank = len(byProblem[problem])
	}
	for _, ranked := range byProblem {
		setBaselines(spec, ranked)
		markFront(spec, ranked)
	}
}

func sortByRank(spec *sweep.Spec, summaries []*Summary) {
	slices.SortStableFunc(summaries, func(a, b *Summary) int {
		return cmp.Or(compareStanding(spec, a, b), CompareScores(spec.Goal, a.score, b.score))
	})
}

// compareStanding orders two configurations by all that counts before their scores.
func compareStanding(spec *sweep.Spec, a, b *Summary) int {
	return cmp.Or(
		cmp.Compare(infeasibility(a), infeasibility(b)),
		cmp.Compare(lostShare(a.Seeds), lostShare(b.Seeds)),
		cmp.Compare(b.stoppedAt, a.stoppedAt),
		cmp.Compare(racedSeeds(spec, b), racedSeeds(spec, a)),
	)
}

func infeasibility(c *Summary) int {
	if c.feasible {
		return 0
	}
	return 1
}

// racedSeeds is 0 unless the search gives some configurations more seeds than others.
func racedSeeds(spec *sweep.Spec, c *Summary) int {
	if spec.Search != nil && (spec.Search.Race || spec.Stopping().Live()) {
		return c.Seeds.OK
	}
	return 0
}

// lostShare is the share of seeds that count against a configuration.
func lostShare(seeds SeedCounts) float64 {
	scored := seeds.OK + seeds.Stopped
	if scored == 0 {
		return 1
	}
	lost := seeds.Diverged + seeds.Failed
	return float64(lost) / float64(scored+lost)
}

// BaselineRule says what a configuration is compared with.
type BaselineRule int

const (
	// SameParams takes the baseline method at the parameters that both have; of several, the best.
	SameParams BaselineRule = iota
	// BestOfMethod takes the baseline method's best, since a search leaves no grid to match in.
	BestOfMethod
	// FirstInRank takes the leader, since the baseline method was not swept.
	FirstInRank
)

// BaselineRuleOf returns the rule of a sweep, as it is on one data set.
func BaselineRuleOf(spec *sweep.Spec) BaselineRule {
	switch {
	case !slices.Contains(spec.Axis(sweep.MethodParam).Values, spec.Baseline):
		return FirstInRank
	case spec.Scattered():
		return BestOfMethod
	}
	return SameParams
}

func setBaselines(spec *sweep.Spec, ranked []*Summary) {
	baseline := ranked[0]
	switch BaselineRuleOf(spec) {
	case SameParams:
		matchBaselines(spec, ranked)
		return
	case BestOfMethod:
		best := slices.IndexFunc(ranked, func(c *Summary) bool { return c.Seeds.OK > 0 && c.Method() == spec.Baseline })
		if best >= 0 {
			baseline = ranked[best]
		}
	}
	for _, c := range ranked {
		c.Baseline = baseline
	}
}

func matchBaselines(spec *sweep.Spec, ranked []*Summary) {
	candidates := slices.DeleteFunc(slices.Clone(ranked), func(c *Summary) bool { return c.Method() != spec.Baseline })
	if len(candidates) == 0 {
		return
	}
	// All of a method's configurations have the same parameters, so one index serves them.
	indexByMethod := map[string]map[string]*Summary{}
	for _, c := range ranked {
		index := indexByMethod[c.Method()]
		if index == nil {
			index = map[string]*Summary{}
			for _, candidate := range slices.Backward(candidates) { // so that the best is written last
				index[sharedValues(spec, candidate.Params, c.Params)] = candidate
			}
			indexByMethod[c.Method()] = index
		}
		c.Baseline = index[sharedValues(spec, c.Params, candidates[0].Params)]
	}
}

// sharedValues lists c's values of the parameters that other has too, but for the method.
func sharedValues(spec *sweep.Spec, c, other sweep.Config) string {
	var values []string
	for _, axis := range spec.Axes {
		if c[axis.Name] != "" && other[axis.Name] != "" && axis.Name != sweep.MethodParam {
			values = append(values, c[axis.Name])
		}
	}
	return strings.Join(values, " ")
}
