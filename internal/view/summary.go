package view

import (
	"math"
	"slices"

	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/table"
	"github.com/pcsweep/pcsweep/internal/trial"
	"github.com/pcsweep/pcsweep/pcacore/stats"
)

// Summaries has a row for each configuration, with its rank and its means over seeds.
var Summaries = Table{Name: "summary", Columns: summaryColumns, NewBuilder: afterRanking(summaryRows).builder}

// SeedCounts says how a configuration's trials ended.
type SeedCounts struct{ OK, Diverged, Failed, Stopped int }

// Summary is what is kept of a configuration until its whole data set has been read.
type Summary struct {
	ID     string
	Params sweep.Config
	Seeds  SeedCounts
	// Rank counts from 1. Baseline is nil if there is nothing to compare with.
	// Both are set between a Builder's last Add and its Finish.
	Rank     int
	Baseline *Summary

	means []stats.Interval // of the layout's Means
	// score is the metric's mean, and scores its value at each seed's index.
	score  float64
	scores []float64
	// tested is like scores, of the sweep's TestedMetric.
	tested []float64
	// stoppedAt is +Inf unless a search stopped the configuration.
	stoppedAt float64
	heldOut   HeldOut
	// capped has what a parameter that the data's rank caps came to, at each seed's index.
	capped []float64
	// others has the losses on the further objectives, and missing the further metrics that no trial has.
	others           []float64
	missing          []string
	feasible, pareto bool
}

// Method is "" in a study that has no methods.
func (s *Summary) Method() string { return s.Params[sweep.MethodParam] }

func newSummary(s *Scope, t sweep.Trial) *Summary {
	return &Summary{ID: s.Spec.ConfigIDOf(s.Info.Name, t), Params: t.Params, stoppedAt: math.Inf(1)}
}

func newConfig(s *Scope, trials []Trial) *Config {
	metric := s.Spec.Metric
	c := &Config{Summary: newSummary(s, trials[0].Trial), Trials: trials}
	c.judge(s.Spec)
	c.scores = c.BySeed(metric, len(s.Spec.Seeds))
	c.tested = c.scores
	if tested := s.Spec.TestedMetric(); tested != metric {
		c.tested = c.BySeed(tested, len(s.Spec.Seeds))
	}
	c.heldOut = c.HeldOut()
	c.capped = c.cappedBySeed(s.Spec)

	for _, column := range s.Layout.Means {
		interval := stats.MeanInterval(c.Values(column.Name))
		c.means = append(c.means, interval)
		if column.Name == metric {
			c.score = interval.Mean
		}
	}

	var stoppedSum float64
	for _, t := range trials {
		switch t.Result.Status {
		case trial.OK:
			c.Seeds.OK++
		case trial.Diverged:
			c.Seeds.Diverged++
		case trial.Stopped:
			c.Seeds.Stopped++
			c.stoppedAt = float64(t.Result.StoppedAt)
			score, _ := t.Result.Number(metric)
			stoppedSum += score
		default:
			c.Seeds.Failed++
		}
	}
	if c.Seeds.Stopped > 0 {
		c.score = stoppedSum / float64(c.Seeds.Stopped)
	}
	return c
}

var standingColumns = []table.Column{
	table.Int.Column("rank", "The configuration's place by the sweep's metric, from 1, among those of its data set and problem"),
	table.Int.Column("seeds_ok", "The number of seeds whose trial is `ok`"),
	table.Int.Column("seeds_diverged", "The number of seeds whose trial diverged"),
	table.Int.Column("seeds_failed", "The number of seeds whose trial failed"),
	table.Int.Column("seeds_stopped", "The number of seeds whose trial a search stopped"),
}

var verdictHelp = map[string]string{
	sweep.ParetoColumn:   "With several metrics, whether no feasible configuration beats this one on all of them",
	sweep.FeasibleColumn: "With `constraints`, whether the configuration's means meet all of them",
}

func summaryColumns(s *Scope) []table.Column {
	columns := slices.Concat(s.ConfigColumns(), standingColumns)
	for _, c := range s.Layout.Means {
		columns = append(columns, intervalColumns(c.Name, "the seeds that are `ok`")...)
	}
	for _, name := range s.Spec.VerdictColumns() {
		columns = append(columns, table.Bool.Column(name, verdictHelp[name]))
	}
	return columns
}

// intervalColumns share one help, so that the reference lists them in one row.
func intervalColumns(metric, over string) []table.Column {
	help := "The mean of `" + metric + "` over " + over + ", and its 95% t interval"
	return []table.Column{
		table.Float.Column(metric+"_mean", help),
		table.Float.Column(metric+"_ci_low", help),
		table.Float.Column(metric+"_ci_high", help),
	}
}

func summaryRows(s *Scope, summaries []*Summary, emit Sink) {
	for _, c := range summaries {
		row := append(s.ConfigCells(c), int64(c.Rank))
		row = append(row, int64(c.Seeds.OK), int64(c.Seeds.Diverged), int64(c.Seeds.Failed), int64(c.Seeds.Stopped))
		for _, m := range c.means {
			row = append(row, m.Mean, m.Low, m.High)
		}
		for _, column := range s.Spec.VerdictColumns() {
			row = append(row, c.verdict(column))
		}
		emit(row)
	}
}
