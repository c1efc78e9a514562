package views

import (
	"slices"
	"unique"

	"github.com/pcsweep/pcsweep/internal/dataset"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/table"
	"github.com/pcsweep/pcsweep/internal/view"
)

// runningTimeTable has a row for each configuration and hardware, since times on different machines are never pooled.
var runningTimeTable = view.Table{Name: "running_time", Columns: runningTimeColumns, NewBuilder: newRunningTimes}

// target says when a trial has caught up with the baseline.
type target struct {
	column string
	goal   sweep.Goal
	// limit is the worst score that is close enough to the baseline's.
	limit func(baseline float64) float64
	words string
}

func targetOf(info *dataset.Info) target {
	if info.Data.Regression {
		return target{"test_rmse", sweep.Min, func(rmse float64) float64 { return 1.01 * rmse }, "1% of the baseline's final test RMSE"}
	}
	const onePoint = 0.01 + 1e-12
	return target{"test_accuracy", sweep.Max, func(accuracy float64) float64 { return accuracy - onePoint }, "one point of the baseline's final test accuracy"}
}

// machines holds the cells that say what a trial and its PCA ran on.
type machines struct{ training, pca any }

// timing is what is kept of the clocks of a configuration's trials on the same machines, in seconds.
type timing struct {
	machines          machines
	pca, train, total view.Mean
	// These leave out a trial that did not have the kind of epoch.
	frozenEpoch, unfrozenEpoch view.Mean
	// milestones has each trial's in order, one trial after another.
	milestones []milestone
}

// milestone is a trial's new best test score, as a loss, with the time until then, which includes PCA.
type milestone struct {
	seedIndex     int
	loss, seconds float64
}

func (m *timing) add(t view.Trial, aim target) {
	result := t.Result
	clock := result.Epochs["train_seconds"]
	pca, _ := result.Number("pca_seconds")
	train := clock[len(clock)-1]
	m.pca.Add(pca)
	m.train.Add(train)
	m.total.Add(pca + train)

	frozenEpochs, _ := result.Number("frozen_epochs")
	var frozen float64
	if frozenEpochs > 0 {
		frozen = clock[int(frozenEpochs)-1]
	}
	m.frozenEpoch.Add(frozen / frozenEpochs)
	m.unfrozenEpoch.Add((train - frozen) / (float64(len(clock)) - frozenEpochs))

	for epoch, score := range result.Epochs[aim.column] {
		loss := aim.goal.Loss(score)
		if epoch == 0 || loss < m.milestones[len(m.milestones)-1].loss {
			m.milestones = append(m.milestones, milestone{t.SeedIndex, loss, pca + clock[epoch]})
		}
	}
}

// toBaseline is the time until a trial first came close to the baseline's final score on the same seed, over those that did.
func (m *timing) toBaseline(scores []float64, aim target) (seconds view.Mean) {
	if scores == nil {
		return seconds
	}
	reached := -1 // the seed of the last trial that did
	for _, best := range m.milestones {
		limit := aim.goal.Loss(aim.limit(scores[best.seedIndex]))
		if best.seedIndex != reached && best.loss <= limit {
			seconds.Add(best.seconds)
			reached = best.seedIndex
		}
	}
	return seconds
}

// runningTimes builds the table, whose rows must wait until the baselines are known.
type runningTimes struct {
	timings map[*view.Summary][]timing
	scores  map[*view.Summary][]float64 // on test rows, by seed
}

func newRunningTimes() view.Builder {
	return runningTimes{timings: map[*view.Summary][]timing{}, scores: map[*view.Summary][]float64{}}
}

var timingColumns = []table.Column{
	table.Text.Column("hardware", "The processor or GPU that trained these trials"),
	table.Text.Column("pca_hardware", "The processor that decomposed their data"),
	table.Int.Column("seeds", "The number of trials that are `ok` on this hardware. The times are means over these"),
	table.Int.Column("seeds_reached", "How many of them caught up with the baseline"),
	table.Float.Column("pca_seconds", "The time of the decomposition"),
	table.Float.Column("train_seconds", "The time of training"),
	table.Float.Column("frozen_epoch_seconds", "The time of one epoch while the first layer is frozen"),
	table.Float.Column("unfrozen_epoch_seconds", "The time of one epoch while it is trained"),
	table.Float.Column("total_seconds", "`pca_seconds` plus `train_seconds`"),
	table.Float.Column("seconds_to_baseline", "The time, with PCA, until test accuracy is within 0.01 of the baseline's final one on the same seed, or a regression's RMSE within 1%. It is a mean over the `seeds_reached`"),
}

func runningTimeColumns(s *view.Scope) []table.Column {
	return slices.Concat(s.ConfigColumns(), timingColumns)
}

func (r runningTimes) Add(s *view.Scope, c *view.Config, _ view.Sink) {
	aim := targetOf(s.Info)
	r.scores[c.Summary] = c.BySeed(aim.column, len(s.Spec.Seeds))
	var timings []timing
	for _, t := range c.Trials {
		if !t.OK() {
			continue
		}
		on := machines{t.Result.Values["hardware"], t.Result.Values["pca_hardware"]}
		i := slices.IndexFunc(timings, func(other timing) bool { return other.machines == on })
		if i < 0 {
			i = len(timings)
			timings = append(timings, timing{machines: unique.Make(on).Value()}) // thousands of configurations share them
		}
		timings[i].add(t, aim)
	}
	r.timings[c.Summary] = timings
}

func (r runningTimes) Finish(s *view.Scope, summaries []*view.Summary, emit view.Sink) {
	for _, c := range summaries {
		for _, m := range r.timings[c] {
			toBaseline := m.toBaseline(r.scores[c.Baseline], targetOf(s.Info))
			row := append(s.ConfigCells(c), m.machines.training, m.machines.pca, int64(m.pca.Count), int64(toBaseline.Count))
			row = append(row, m.pca.Value(), m.train.Value(), m.frozenEpoch.Value(), m.unfrozenEpoch.Value())
			emit(append(row, m.total.Value(), toBaseline.Value()))
		}
	}
}
