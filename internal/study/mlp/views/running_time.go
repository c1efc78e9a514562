package views

import (
	"math"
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

// timing is what is kept of a trial's clock, in seconds.
type timing struct {
	machines   unique.Handle[machines] // thousands of trials share them
	seedIndex  int
	pca, train float64
	// A kind of epoch that the trial did not have is NaN.
	frozenEpoch, unfrozenEpoch float64
	// bests has each new best test score, as a loss, with the training time until then.
	bests []milestone
}

type milestone struct{ loss, seconds float64 }

func newTiming(t view.Trial, aim target) timing {
	result := t.Result
	clock := result.Epochs["train_seconds"]
	pca, _ := result.Number("pca_seconds")
	train := clock[len(clock)-1]

	frozenEpochs, _ := result.Number("frozen_epochs")
	var frozen float64
	if frozenEpochs > 0 {
		frozen = clock[int(frozenEpochs)-1]
	}

	var bests []milestone
	for epoch, score := range result.Epochs[aim.column] {
		loss := aim.goal.Loss(score)
		if epoch == 0 || loss < bests[len(bests)-1].loss {
			bests = append(bests, milestone{loss, clock[epoch]})
		}
	}
	return timing{
		machines:      unique.Make(machines{result.Values["hardware"], result.Values["pca_hardware"]}),
		seedIndex:     t.SeedIndex,
		pca:           pca,
		train:         train,
		frozenEpoch:   frozen / frozenEpochs,
		unfrozenEpoch: (train - frozen) / (float64(len(clock)) - frozenEpochs),
		bests:         bests,
	}
}

// toBaseline is the time, with PCA, until the trial first came close to the
// baseline's final score on the same seed, or NaN if it never did.
func (t timing) toBaseline(scores []float64, aim target) float64 {
	if scores == nil {
		return math.NaN()
	}
	limit := aim.goal.Loss(aim.limit(scores[t.seedIndex]))
	for _, best := range t.bests {
		if best.loss <= limit {
			return t.pca + best.seconds
		}
	}
	return math.NaN()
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
	timings := make([]timing, 0, len(c.Trials))
	for _, t := range c.Trials {
		if t.OK() {
			timings = append(timings, newTiming(t, aim))
		}
	}
	r.timings[c.Summary] = timings
}

func (r runningTimes) Finish(s *view.Scope, summaries []*view.Summary, emit view.Sink) {
	for _, c := range summaries {
		var done []unique.Handle[machines]
		for _, t := range r.timings[c] {
			if !slices.Contains(done, t.machines) {
				done = append(done, t.machines)
				emit(r.row(s, c, t.machines.Value()))
			}
		}
	}
}

func (r runningTimes) row(s *view.Scope, c *view.Summary, on machines) table.Row {
	var pca, train, frozenEpoch, unfrozenEpoch, total, toBaseline view.Mean
	for _, t := range r.timings[c] {
		if t.machines.Value() != on {
			continue
		}
		pca.Add(t.pca)
		train.Add(t.train)
		frozenEpoch.Add(t.frozenEpoch)
		unfrozenEpoch.Add(t.unfrozenEpoch)
		total.Add(t.pca + t.train)
		toBaseline.Add(t.toBaseline(r.scores[c.Baseline], targetOf(s.Info)))
	}
	row := append(s.ConfigCells(c), on.training, on.pca, int64(pca.Count), int64(toBaseline.Count))
	return append(row, pca.Value(), train.Value(), frozenEpoch.Value(), unfrozenEpoch.Value(), total.Value(), toBaseline.Value())
}
