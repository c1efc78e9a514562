package runner

import (
	"context"
	"time"

	"github.com/pcsweep/pcsweep/internal/repo"
	"github.com/pcsweep/pcsweep/internal/trial"
)

// liveEvery is the time between the saves of a result so far. A shorter trial saves none. Tests change it.
var liveEvery = 2 * time.Second

// liveInterval grows with a long curve, since each save has all its epochs.
func liveInterval(epochs int) time.Duration {
	perEpoch := liveEvery / 2000
	return max(liveEvery, min(time.Duration(epochs)*perEpoch, repo.LiveInterval))
}

// saveLive stores the result so far, if that is due.
func (t *attempt) saveLive(ctx context.Context, c *history) {
	due := time.Since(t.started) >= liveEvery && time.Since(t.liveAt) >= liveInterval(c.epochs)
	if !due || c.over() || c.checkpoints.StateOnly {
		return
	}
	result := t.describe()
	result.Status = trial.Running
	t.recordEpochs(result, c)
	recordEpoch(result, c, c.epochs)
	t.dropUnshiftedScores(result)
	_ = t.repo.SaveLive(ctx, t.ID, t.started, result) // the next save makes up for a failure
	t.liveAt = time.Now()
}

func (t *attempt) dropLive(ctx context.Context) {
	if !t.liveAt.IsZero() {
		t.repo.DropLive(ctx, t.ID)
	}
}
