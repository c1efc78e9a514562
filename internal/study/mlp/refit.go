package mlp

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/pcsweep/pcsweep/internal/study"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/trial"
)

var refit = &study.Refit{Metric: sweep.Metric{Name: "train_loss", Goal: sweep.Min}, Adapt: withoutEarlyStopping}

// withoutEarlyStopping trains for as long as early stopping usually found best.
func withoutEarlyStopping(c sweep.Config, results []*trial.Result) (note string) {
	if c.Int(Patience) == 0 {
		return ""
	}
	delete(c, Patience)
	var best []int
	for _, result := range results {
		if epoch, has := result.Number("best_epoch"); has && result.Is(trial.OK) {
			best = append(best, int(epoch))
		}
	}
	if best == nil {
		return ""
	}
	// The learning rate must fall as it did in the winner's trials.
	if scheduleFollowsEpochs(c) {
		c[ScheduleEpochs] = c[Epochs]
	}
	slices.Sort(best)
	c[Epochs] = strconv.Itoa(max(best[len(best)/2], 1))
	return fmt.Sprintf("no validation rows are left for patience, so it trains for %s epochs, the median of the winner's best_epoch", c[Epochs])
}
