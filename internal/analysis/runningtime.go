package analysis

import (
	"math"
	"slices"

	"github.com/pcsweep/pcsweep/internal/ledger"
	"github.com/pcsweep/pcsweep/internal/table"
)

// A trial has caught up with the baseline when it is within one point of accuracy.
const closeEnough = 0.01 + 1e-12

// machines says what a timing was taken on. Timings from different ones are never pooled.
type machines struct{ training, pca any }

// timing is what is kept of a trial's clock.
type timing struct {
	machines
	place int
	// A kind of epoch that the trial did not have is NaN.
	pca, train, frozenEpoch, unfrozenEpoch float64
	// records has the test accuracy and training time at each new best.
	records [][2]float64
}

func timingsOf(c *configuration) (timings []timing) {
	for i, e := range c.trials {
		if e.Result.Status() != ledger.OK {
			continue
		}
		clock := e.Result.Floats("epochs.train_seconds")
		t := timing{machines: machines{e.Result["hardware"], e.Result["pca_hardware"]}, place: c.places[i], train: clock[len(clock)-1]}
		t.pca, _ = e.Result.Number("pca_seconds")
		frozen, _ := e.Result.Number("frozen_epochs")
		var thaw float64
		if frozen > 0 {
			thaw = clock[int(frozen)-1]
		}
		t.frozenEpoch, t.unfrozenEpoch = thaw/frozen, (t.train-thaw)/(float64(len(clock))-frozen)
		for epoch, accuracy := range e.Result.Floats("epochs.test_accuracy") {
			if epoch == 0 || accuracy > t.records[len(t.records)-1][0] {
				t.records = append(t.records, [2]float64{accuracy, clock[epoch]})
			}
		}
		timings = append(timings, t)
	}
	return timings
}

// toBaseline is the time, with PCA, until the trial first came close to the
// baseline's final accuracy on the same seed, or NaN if it never did.
func (t timing) toBaseline(baseline *digest) float64 {
	for _, record := range t.records {
		if baseline != nil && record[0] >= baseline.accuracies[t.place]-closeEnough {
			return t.pca + record[1]
		}
	}
	return math.NaN()
}

func timeColumns(s *scope) []table.Column {
	return slices.Concat(s.configColumns(), table.Columns(table.Text, "hardware", "pca_hardware"), table.Columns(table.Int, "seeds", "seeds_reached"),
		table.Columns(table.Float, "pca_seconds", "train_seconds", "frozen_epoch_seconds", "unfrozen_epoch_seconds", "total_seconds", "seconds_to_baseline"))
}

func timeRows(s *scope, digests []*digest, emit sink) {
	for _, d := range digests {
		for left := slices.Clone(d.timings); len(left) > 0; {
			var sums, counts [6]float64
			group := left[0].machines
			left = slices.DeleteFunc(left, func(t timing) bool {
				for i, x := range [...]float64{t.pca, t.train, t.frozenEpoch, t.unfrozenEpoch, t.pca + t.train, t.toBaseline(d.baseline)} {
					if t.machines == group && !math.IsNaN(x) {
						sums[i], counts[i] = sums[i]+x, counts[i]+1
					}
				}
				return t.machines == group
			})
			row := append(s.configCells(d.id, d.params), group.training, group.pca, int64(counts[0]), int64(counts[len(counts)-1]))
			for i := range sums {
				row = append(row, sums[i]/counts[i])
			}
			emit(row)
		}
	}
}
