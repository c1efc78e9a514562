package view

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/pcacore/stats"
)

// Tuned is a method on one problem, with the parameters under `tune` chosen on validation rows.
//
// Each seed makes its own choice. One seed's validation rows are another's test rows,
// so a choice by the mean over seeds would have seen the rows that it is then scored on.
type Tuned struct {
	// Params are those that are not tuned.
	Params sweep.Config
	// Choices has every candidate, the most often chosen first.
	Choices []Choice
	// Validation and Tested have the scores of each seed's choice, or NaN where no candidate has any.
	Validation, Tested []float64
	Seeds              SeedCounts
	// Rank counts from 1, by the mean of Tested.
	Rank int
	// Baseline is nil if there is nothing to compare with. Unless it is nil or the method itself, Test has the difference in Tested.
	Baseline *Tuned
	Test     Test
}

// Choice is a candidate, with the number of seeds that chose it.
type Choice struct {
	Contender
	Times int
}

// Tune takes a data set's configurations in the grid's order, and returns each problem's tuned methods in order of rank.
// rowRatio is as for stats.Compare, on test rows.
func Tune(spec *sweep.Spec, contenders []Contender, rowRatio float64) [][]*Tuned {
	if spec.Tune == nil {
		return nil
	}
	methods := candidatesByMethod(spec, contenders)
	for _, m := range methods {
		m.choose(spec)
	}
	problems := sweep.ByProblem(spec.ProblemAxes(), methods, func(m *Tuned) sweep.Config { return m.Params })
	for _, rivals := range problems {
		setTunedBaselines(spec, rivals)
		slices.SortStableFunc(rivals, func(a, b *Tuned) int {
			return cmp.Or(cmp.Compare(lostShare(a.Seeds), lostShare(b.Seeds)), CompareScores(spec.Goal, meanOver(a.Tested).Mean, meanOver(b.Tested).Mean))
		})
		for i, m := range rivals {
			m.Rank = i + 1
		}
	}

	compared := slices.DeleteFunc(methods, func(m *Tuned) bool { return !m.Compared() })
	comparisons := make([]stats.Comparison, len(compared))
	for i, m := range compared {
		comparisons[i] = stats.Compare(m.Tested, m.Baseline.Tested, rowRatio)
	}
	for i, test := range asFamily(comparisons) {
		compared[i].Test = test
	}
	return problems
}

func candidatesByMethod(spec *sweep.Spec, contenders []Contender) (methods []*Tuned) {
	byParams := map[string]*Tuned{}
	for _, c := range contenders {
		params := spec.Untuned(c.Params)
		key := fmt.Sprintf("%q", params)
		if byParams[key] == nil {
			byParams[key] = &Tuned{Params: params}
			methods = append(methods, byParams[key])
		}
		byParams[key].Choices = append(byParams[key].Choices, Choice{Contender: c})
	}
	return methods
}

// choose gives a tie to the first in the grid, which owes nothing to any score.
func (m *Tuned) choose(spec *sweep.Spec) {
	m.Validation = NaNs(len(spec.Seeds))
	m.Tested = NaNs(len(spec.Seeds))
	for seed := range spec.Seeds {
		var best *Choice
		for i := range m.Choices {
			c := &m.Choices[i]
			if c.Infeasible || math.IsNaN(c.Scores[seed]) {
				continue
			}
			if best == nil || CompareScores(spec.Goal, c.Scores[seed], best.Scores[seed]) < 0 {
				best = c
			}
		}
		if best != nil {
			best.Times++
			m.Seeds.OK++
			m.Validation[seed] = best.Scores[seed]
			m.Tested[seed] = best.Tested[seed]
		}
	}
	// A seed without a choice may also be unfinished. It is lost only if every candidate has lost some.
	m.Seeds.Failed = len(spec.Seeds) - m.Seeds.OK
	for _, c := range m.Choices {
		m.Seeds.Failed = min(m.Seeds.Failed, c.Seeds.Diverged+c.Seeds.Failed)
	}
	slices.SortStableFunc(m.Choices, func(a, b Choice) int { return b.Times - a.Times })
}

// setTunedBaselines follows the rules for configurations, and so goes by validation rows where it takes the best.
func setTunedBaselines(spec *sweep.Spec, rivals []*Tuned) {
	methodOf := map[*Summary]*Tuned{}
	var ranked []*Summary
	for _, m := range rivals {
		summary := &Summary{Params: m.Params, Seeds: m.Seeds, score: meanOver(m.Validation).Mean}
		methodOf[summary] = m
		ranked = append(ranked, summary)
	}
	sortByRank(spec, ranked)
	setBaselines(spec, ranked)
	for _, summary := range ranked {
		methodOf[summary].Baseline = methodOf[summary.Baseline]
	}
}

// Compared reports whether the method has a Test.
func (m *Tuned) Compared() bool { return m.Baseline != nil && m.Baseline != m }

// Score is the mean on test rows, with its interval.
func (m *Tuned) Score() stats.Interval { return meanOver(m.Tested) }

// DescribeChoices says what the seeds chose, as in "learning_rate 0.01 (5); learning_rate 0.1 (3)".
func (m *Tuned) DescribeChoices(spec *sweep.Spec) string {
	var texts []string
	for _, c := range m.Choices {
		if c.Times == 0 {
			break
		}
		tuned := sweep.Config{}
		for _, name := range spec.Tune {
			if value, applies := c.Params[name]; applies {
				tuned[name] = value
			}
		}
		texts = append(texts, fmt.Sprintf("%s (%d)", spec.Describe(tuned), c.Times))
	}
	return strings.Join(texts, "; ")
}

// meanOver takes scores by seed, and leaves out the seeds that have none.
func meanOver(scores []float64) stats.Interval {
	return stats.MeanInterval(slices.DeleteFunc(slices.Clone(scores), math.IsNaN))
}
