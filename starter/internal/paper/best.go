package paper

import (
	"math"
	"slices"
	"strings"

	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/table"
	"github.com/pcsweep/pcsweep/internal/view"
)

// best says of each row whether no other of its data set and problem has a better mean in a column.
func (t *Table) best(column string) (marks []bool) {
	metric, isMean := strings.CutSuffix(column, meanSuffix)
	goal := t.goalOf(metric)
	if column == meanRank {
		isMean = true
		goal = sweep.Min
	}
	if !isMean || goal == "" {
		return make([]bool, len(t.rows))
	}
	for _, group := range t.groups {
		leader := leaderOf(group, column, goal)
		if metric == t.rankedBy() {
			leader = firstInRank(group, leader)
		}
		for _, row := range group {
			// A row that is alone has beaten nothing.
			competed := len(group) > 1 && leader != nil
			marks = append(marks, competed && row.Number(column) == leader.Number(column) && handicap(row) == handicap(*leader))
		}
	}
	return marks
}

// rankedBy names the metric that the table's rows are judged by. Tuned methods, which
// have differences beside their means, are chosen on validation rows and judged on test rows.
func (t *Table) rankedBy() string {
	if t.has(difference) {
		return t.spec.TestedMetric()
	}
	return t.spec.Metric
}

// leaderOf returns nil if no row has a mean.
func leaderOf(group []table.Record, column string, goal sweep.Goal) (leader *table.Record) {
	for i, row := range group {
		switch {
		case math.IsNaN(row.Number(column)):
		case leader == nil, handicap(row) < handicap(*leader):
			leader = &group[i]
		case handicap(row) == handicap(*leader) && view.CompareScores(goal, row.Number(column), leader.Number(column)) < 0:
			leader = &group[i]
		}
	}
	return leader
}

// firstInRank lets the sweep's own ranking decide, where the table has it.
func firstInRank(group []table.Record, otherwise *table.Record) *table.Record {
	first := slices.IndexFunc(group, func(row table.Record) bool { return row.Int("rank") == 1 })
	if first < 0 {
		return otherwise
	}
	return &group[first]
}

// handicap puts a row behind those with less of it, whatever its mean: one over the surviving seeds would flatter it.
func handicap(row table.Record) float64 {
	lost := row.Int("seeds_diverged") + row.Int("seeds_failed") + row.Int("seeds_stopped")
	share := float64(lost) / float64(max(lost+row.Int("seeds_ok"), 1))
	if row.Cell(sweep.FeasibleColumn) == false {
		return 2 + share
	}
	return share
}

// goalOf returns "" for a quantity of which neither end is known to be better.
func (t *Table) goalOf(metric string) sweep.Goal {
	known := []sweep.Metric{{Name: t.spec.Metric, Goal: t.spec.Goal}}
	for _, other := range t.spec.Others {
		known = append(known, sweep.Metric{Name: other.Metric, Goal: other.Goal})
	}
	for _, m := range append(known, t.metrics...) {
		if metric == m.Name || metric == sweep.TestTwin(m.Name) || sweep.TestTwin(metric) == m.Name {
			return m.Goal
		}
	}
	return ""
}
