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

func summaryColumns(s *Scope) []table.Column {
	columns := slices.Concat(s.ConfigColumns(), table.Columns(table.Int, "rank", "seeds_ok", "seeds_diverged", "seeds_failed", "seeds_stopped"))
	for _, c := range s.Layout.Means {
		columns = append(columns, table.Columns(table.Float, c.Name+"_mean", c.Name+"_ci_low", c.Name+"_ci_high")...)
	}
	return append(columns, table.Columns(table.Bool, s.Spec.VerdictColumns()...)...)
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
